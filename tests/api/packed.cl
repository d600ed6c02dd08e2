#define AT(array, i) (array)[i]

typedef struct {
    uint head, unused[6], tail;
} Wide;

uint twice(global const uint* from) {
    return 2 * *from;
}

kernel void grid_stride(global const uint* restrict x, global uint* const y, global uint* total,
                        uint n) {
    uint sum = 0;
    for (uint i = get_global_id(0); i < n; i += get_global_size(0)) sum += AT(y, i) += twice(x + i) + i;
    atomic_add(total, sum);
}

// Each way to reach memory, in eight planes of n elements, which each item has 8 of.
kernel void planes(global uint* all, int n) {
    global uint* own = all + 8 * get_global_id(0);
    const Wide wide = *(global Wide*)(own + 7 * n);
    vstore4(vload4(1, own + n) + wide.tail, 1, own);
    ((global uint4*)(own + 2 * n))->y = as_uint(as_float(own[n]));
    ((global uint4*)own)[3 * n / 4].zw += (uint2)(own[n + own[n] % 8], sizeof own[0]);
    for (global uint* p = own + 4 * n; p != own + 4 * n + 8;) ++*p++;
    atomic_max(&own[5 * n], wide.tail);
    (n > 0 ? own + 6 * n : own)[1]--;
}

kernel void column_sums(global const uint* x, global uint* y, int w, int h) {
    uint sum = 0;
    for (int row = 0; row < h; ++row) sum += x[row * w + get_global_id(0)];
    y[get_global_id(0)] = sum;
}

kernel void reverse(global uint* y, uint n) {
    const uint i = get_global_id(0), own = y[i];
    y[i] = y[n - 1 - i];
    y[n - 1 - i] = own;
}

kernel void add_next(global const uint* x, global uint* y, uint n) {
    y[get_global_id(0)] += x[get_global_id(0)] + x[(get_global_id(0) + 1) % n];
}

typedef struct __attribute__((packed)) {
    uint first;
    uint4 rest;
} Odd;

kernel void odd_members(global uint* y, global const uint* maybe_y, uint count) {
    for (uint i = get_global_id(0); i < count; i += get_global_size(0))
        ((global Odd*)y)[i].rest += maybe_y[5 * i] + (y == maybe_y);
}

kernel void unnamed_type(global uint* y) {
    global struct { enum { off, on } state; }* switches = (global void*)y;
    for (uint k = 0; k < 4; ++k) switches[get_global_id(0) + (k << 16)].state = on;
}

kernel void strided_copy(global uint* y, local uint* stage) {
    event_t done = async_work_group_strided_copy(stage, y + get_group_id(0), 4, 1 << 16, 0);
    wait_group_events(1, &done);
}
