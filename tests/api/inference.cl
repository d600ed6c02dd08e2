kernel void scatter(global const uint* places, global uint* y) {
    y[places[get_global_id(0)]] += 1;
}

kernel void running_sums(global const uint* x, global uint* y, int w, int h) {
    const int column = get_global_id(0);
    uint sum = 0;
    for (int row = 0; row < h; ++row) y[row * w + column] = sum += x[row * w + column];
}

kernel void backwards(global const uint* x, global uint* y, int n) {
    y[n - 1 - get_global_id(0)] = x[get_global_id(0)];
}

kernel void smear(global uint* y, int by) {
    const int i = get_global_id(0);
    y[i] = y[i + by] + 1;
}

kernel void sneaky(global const uint* x) {
    ((global uint*)x)[get_global_id(0)] = 0;
}

kernel void masks(global const uint* x, global uint* any, global uint* all, global int* least) {
    const uint value = x[get_global_id(0)];
    atomic_or(any, value);
    atomic_and(all, value);
    atomic_min(least, -(int)value);
}

kernel void shuffle_by(global const uint* x, global uint* y, uint by) {
    y[get_global_id(0)] = x[get_global_id(0) * by % 251];
}

kernel void window(global const uint* x, global uint* y, int from) {
    y[get_global_id(0)] = x[get_global_id(0) + from];
}

kernel void slot_in_own_row(global const uint* slots, global uint* y) {
    y[4 * get_global_id(0) + slots[get_global_id(0)]] += 1;
}

kernel void slot_in_planes(global const uint* slots, global uint* y, uint n) {
    y[slots[get_global_id(0)] * n + get_global_id(0)] += 1;
}

kernel void clamped_shift(global const uint* shifts, global const uint* x, global uint* y, int n) {
    const int i = get_global_id(0);
    y[i] = x[clamp(4 * i + (int)shifts[i], 0, n - 1)];
}

kernel void swap_with_next(global const uint* flags, global uint* y, uint n) {
    const uint i = get_global_id(0);
    const uint next = (i + 1) % n;
    if (!flags[i]) return;
    const uint own = y[2 * i];
    y[2 * i] = y[2 * next + 1];
    y[2 * next + 1] = own;
}

kernel void swap_one_with_last(global const uint* flags, global uint* y, uint which) {
    const size_t i = get_global_id(0);
    const size_t other = i == which ? get_global_size(0) - 1 : i;
    if (!flags[i] || i == get_global_size(0) - 1) return;
    const uint own = y[i];
    y[i] = y[other];
    y[other] = own;
}

kernel void planes_while_set(global const uint* counts, global uint* y, uint n) {
    const size_t i = get_global_id(0);
    for (uint k = 0; k < counts[i]; ++k) y[k * n + i] = 1;
}

kernel void look_up(global const uint* table, global const uint* places, global uint* y, uint from) {
    y[get_global_id(0)] = table[from + (size_t)places[get_global_id(0)]];
}

kernel void optional(global const uint* bias, global uint* y) {
    y[get_global_id(0)] = bias ? bias[0] : 0;
}
