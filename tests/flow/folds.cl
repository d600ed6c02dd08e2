// Integer steps, which the host can follow exactly.

kernel void churn(global uint* a, uint k, int n) {
    const int i = get_global_id(0);
    if (i >= n) return;
    a[i] = a[i] * k + 1;
}

kernel void spread(global uint4* to, global const uint4* from, constant uint* table) {
    const size_t i = get_global_id(0);
    to[i] = from[i].yzwx * table[i % 3] + (uint)i;
}

kernel void churn_cell(global uint* a, int pitch) {
    const int x = get_global_id(0), y = get_global_id(1);
    a[y * pitch + x] = a[y * pitch + x] * 3 + x - y + get_global_size(1);
}

typedef struct {
    float place;
    int steps;
} Walker;

typedef struct {
    float decay;
    float push;
} Gait;

kernel void walk(global Walker* walkers, Gait gait, float4 wind) {
    const size_t i = get_global_id(0);
    walkers[i].place = walkers[i].place * gait.decay + gait.push * wind.z;
    ++walkers[i].steps;
}

// Steps that do not fold.

kernel void from_next(global uint* to, global const uint* from) {
    const size_t i = get_global_id(0);
    to[i] = from[(i + 1) % get_global_size(0)] + 1;
}

kernel void add_local_id(global uint* a) { a[get_global_id(0)] += get_local_id(0); }

kernel void count(global uint* a) { atomic_inc(a); }

kernel void as_floats(global uint* a) { ((global float*)a)[get_global_id(0)] = 1; }

kernel void ramp(global uint* a) {
    const size_t i = get_global_id(0);
    a[i] = i * 0.1f + a[i];
}

kernel void talk(global uint* a) {
    if (++a[get_global_id(0)] == 0) printf("it wrapped\n");
}
