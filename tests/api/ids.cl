// Each item records every id and size built-in, read through a helper and a macro.
#define GROUP_OF(d) get_group_id(d)

void record(global ulong* out, uint d) {
    out[0] = get_global_id(d);
    out[1] = get_local_id(d);
    out[2] = GROUP_OF(d);
    out[3] = get_global_size(d);
    out[4] = get_local_size(d);
    out[5] = get_num_groups(d);
    out[6] = get_global_offset(d);
    out[7] = get_work_dim();
}

// Rows are as long as the range, and numbered by the last dimension's id, offset included.
kernel void ids(global ulong* out) {
    const uint last = get_work_dim() - 1;
    size_t index = get_global_id(last);
    for (uint d = last; d-- > 0;) {
        index = index * get_global_size(d) + get_global_id(d) - get_global_offset(d);
    }
    record(out + 24 * index, 0);
    record(out + 24 * index + 8, 1);
    record(out + 24 * index + 16, 2);
}

kernel void group_sums(global const uint* x, global uint* sums, local uint* scratch) {
    local uint total;
    const size_t lane = get_local_id(0);
    scratch[lane] = x[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane == 0) {
        total = 0;
        for (size_t i = 0; i < get_local_size(0); ++i) total += scratch[i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane == get_local_size(0) - 1) sums[get_group_id(0)] = total;
}

kernel void number_groups(global uint* out) {
    if (get_local_id(0) + get_local_id(1) > 0) return;
    out[get_group_id(1) * get_num_groups(0) + get_group_id(0)] = 100 * get_group_id(1) + get_group_id(0);
}

kernel void extremes(global const int* x, global int* least, global int* most, global uchar* flag) {
    const int value = x[get_global_id(0)];
    atomic_min(least, value);
    atomic_max(most, value);
    if (value == 77) *flag = 1;
}

// A float sum, by compare and swap.
kernel void add_halves(global float* sum) {
    global volatile int* bits = (global volatile int*)sum;
    int seen;
    do {
        seen = *bits;
    } while (atomic_cmpxchg(bits, seen, as_int(as_float(seen) + 0.5f)) != seen);
}
