#define I get_global_id(0)

kernel void scatter(global const int* to, global const int* in, global int* out) {
    out[to[I]] = in[I];
}

kernel void gather(global const int* from, global const int* in, global int* out) {
    out[I] = in[from[I]];
}

kernel void smooth(global const float* in, global float* out, int radius) {
    const int x = I, y = get_global_id(1), width = get_global_size(0);
    const int last = get_global_size(1) - 1;
    out[y * width + x] = in[max(y - radius, 0) * width + x] + in[min(y + radius, last) * width + x];
}

kernel void set_most(global int* out, int skipped, int added) {
    if (I != skipped) out[I] = I == added ? out[I] + 7 : 7;
}

kernel void count(global const int* in, global int* bins) {
    atomic_inc(&bins[in[I] % 4]);
}

kernel void largest(global const int* in, global int* most) {
    atomic_max(&most[2], in[I]);
}

kernel void peek(global int* total, global int* out) {
    out[I] = total[0];
}

kernel void cast_away(global const int* in, int at) {
    if (I == at) ((global int*)in)[I] = -1;
}

kernel void append(global const float* in, global int* length, global float* list,
                   global float* sum) {
    list[atomic_inc(length)] = in[I];
    for (float old = *sum;; old = *sum) {
        if (atomic_cmpxchg((global int*)sum, as_int(old), as_int(old + 1 / in[I])) == as_int(old)) {
            break;
        }
    }
}

typedef struct {
    char tag;
    int value;
} Padded;

kernel void set_padded(global Padded* records, global float3* points, constant int* value) {
    records[I].tag = 1;
    records[I].value = *value;
    vstore3((float3)(1), 0, (global float*)&points[I]);
}
