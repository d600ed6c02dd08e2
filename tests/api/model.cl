// Kernels that are right in C, but do not do what their parameters or their callers suggest.

kernel void add_through_const(global const uint* y, uint amount) {
    ((global uint*)y)[get_global_id(0)] += amount;
}

kernel void count_left_neighbours(global const uint* untouched, global uint* y) {
    const size_t i = get_global_id(0);
    if (!(untouched + i - 1 < untouched)) ++y[i];
}

// Of a range that is `2 * apart` long. Callers declare split(y), which is false.
kernel void swap_if_odd(global const uint* flags, global uint* y, uint apart) {
    const size_t i = get_global_id(0);
    if (i >= apart || flags[i] % 2 == 0) return;
    const uint own = y[i];
    y[i] = y[i + apart];
    y[i + apart] = own;
}
