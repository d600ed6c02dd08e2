kernel void scatter(global const uint* places, global uint* y) {
    y[places[get_global_id(0)]] = 1;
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
