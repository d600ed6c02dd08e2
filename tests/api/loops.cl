// Kernels for loops whose scalars and ranges change, and for guards that leave work-groups idle.

kernel void eliminate(global uint* m, uint width, uint step) {
    const uint x = get_global_id(0);
    const uint y = get_global_id(1);
    if (x > step && y > step) m[y * width + x] += 3 * m[step * width + x] + m[y * width + step];
}

kernel void add_shifted(global const uint* x, global uint* y, uint by) {
    y[get_global_id(0)] += x[get_global_id(0) + by];
}

kernel void write_group_ids(global uint* y, uint first, uint last) {
    const uint i = get_global_id(0);
    if (i >= first && i < last) y[i] = 1000 * get_group_id(0) + get_global_offset(0);
}

kernel void write_sizes(global uint* y, uint first, uint last) {
    const uint i = get_global_id(0);
    if (i >= first && i < last) y[i] = 1000 * get_global_size(0) + get_num_groups(0);
}

kernel void count_all(global uint* y, global uint* count, uint last) {
    atomic_inc(count);
    if (get_global_id(0) < last) y[get_global_id(0)] = 1;
}

kernel void print_from_far_item(global uint* y, uint last) {
    if (get_global_id(0) == 200) printf("item 200\n");
    if (get_global_id(0) < last) y[get_global_id(0)] = 1;
}
