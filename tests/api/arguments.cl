typedef float real;
typedef struct {
    float x, y, z;
} Point;
typedef Point Place;
struct Mixed {
    char tag;
    int4 values;
};

kernel void numbers(char c, uint u, long l, float f, real r, global long* out) {
    out[0] = c;
    out[1] = u;
    out[2] = l;
    out[3] = f * 4;
    out[4] = r * 4;
}

kernel void values(Place p, struct Mixed m, float2 v, global real* out) {
    out[0] = p.x + p.y + p.z + m.tag + m.values.w + v.y;
}

kernel void move(global Place* places, constant float* step) {
    places[get_global_id(0)].z += step[1];
}

kernel void invert(global uchar4* pixels) {
    pixels[get_global_id(0)].xyz = (uchar3)255 - pixels[get_global_id(0)].xyz;
}

kernel void triples(global float3* v) {
    v[0].x = 1;
}

kernel void reverse(global uint* y, local uint* scratch) {
    scratch[get_local_id(0)] = y[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    y[get_global_id(0)] = scratch[get_local_size(0) - 1 - get_local_id(0)];
}

kernel __attribute__((reqd_work_group_size(4, 1, 1))) void fours(global uint* y) {
    y[get_global_id(0)] = get_local_id(0);
}
