// All in one file, so that the tests share one build.

#define I get_global_id(0)

kernel void axpy(float a, global const float* x, global float* y) {
    y[I] += a * x[I];
}

kernel void twice(global float* x) {
    x[I] *= 2;
}

kernel void count_up(global float4* out) {
    out[I] = 4 * I + (float4)(0, 1, 2, 3);
}

kernel void numbers(long s, ulong u, int i, float f, global long* out) {
    out[0] = s;
    out[1] = u;
    out[2] = i;
    out[3] = f * 1000;
}

kernel void smooth(global const float* x, global float* y) {
    y[I] = I == 0 || I == get_global_size(0) - 1 ? x[I] : (x[I - 1] + x[I + 1]) / 2;
}

kernel void statistics(global const float* x, global int* sum, global int* least,
                       global int* most) {
    atomic_add(sum, (int)x[I]);
    atomic_min(least, -(int)x[I]);
    atomic_max(most, (int)x[I]);
}

kernel void bits(global const float* x, global int* all, global int* any, global int* odd) {
    atomic_and(all, (int)x[I] | 64);
    atomic_or(any, (int)x[I]);
    atomic_xor(odd, (int)x[I] + 1);
}

kernel void scatter(global const float* to, global float* out) {
    out[(int)to[I]] = I;
}

kernel void mirror(global const float* x, global float* y) {
    y[get_global_size(0) - 1 - I] = x[I];
}

kernel void twice_columns(global float* x, int height) {
    for (int y = 0; y < height; ++y) x[y * get_global_size(0) + I] *= 2;
}

kernel void group_sums(global const float* x, local float* scratch, global float* sums) {
    scratch[get_local_id(0)] = x[I];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) != 0) return;
    float sum = 0;
    for (size_t k = 0; k < get_local_size(0); ++k) sum += scratch[k];
    sums[get_group_id(0)] = sum;
}

kernel void mark(global int* out, int end) {
    if (I < end) out[I] = get_global_size(0);
}

kernel void invert(global const uchar4* in, global uchar4* out) {
    const size_t i = get_global_id(1) * get_global_size(0) + I;
    out[i] = (uchar4)(255) - in[i];
}

typedef struct {
    uchar id;
    float size[2];
} Record;

kernel void weigh(global const Record* records, global float* out) {
    out[I] = records[I].id * records[I].size[1];
}

kernel void touch(global float2* pairs, global uchar* flags, global half* halves,
                  global float3* points) {
    flags[0] += 1;
}

kernel void pick(global const uchar* in, global uchar* out, int step) {
    out[I] = in[step * I];
}

kernel void halve(global ushort* x) {
    x[I] /= 2;
}

kernel void vectors(float3 point, uchar2 pair, global const int* unused, global float* out) {
    out[0] = point.z;
    out[1] = pair.x;
    out[2] = unused == 0;
}
