// Unsigned arithmetic throughout, so that every device and the host agree to the bit.

kernel void axpy(uint a, global const uint* x, global uint* y) {
    const size_t i = get_global_id(0);
    y[i] += a * x[i];
}

kernel void scale(uint a, global const uint* x, global uint* y, uint n) {
    const size_t i = get_global_id(0);
    if (i < n) y[i] = a * x[i] + 1;
}

// Leaves holes in what it may write.
kernel void mark_odd(global uint* y, uint mark) {
    const size_t i = get_global_id(0);
    if (y[i] & 1) y[i] = mark;
}

kernel void add_between(global uint* y, uint first, uint last, uint amount) {
    const uint i = get_global_id(0);
    if (i >= first && i < last) y[i] = 3 * y[i] + amount;
}

kernel void blur(global const uint* in, global uint* out, int n, int radius) {
    const int i = get_global_id(0);
    uint sum = 0;
    for (int j = max(i - radius, 0); j <= min(i + radius, n - 1); ++j) sum = 3 * sum + in[j];
    out[i] = sum;
}

kernel void cross2d(global const uint* in, global uint* out, int w, int h) {
    const int x = get_global_id(0);
    const int y = get_global_id(1);
    if (x >= w || y >= h) return;
    out[y * w + x] = in[y * w + max(x - 1, 0)] + 3 * in[y * w + min(x + 1, w - 1)] +
                     5 * in[max(y - 1, 0) * w + x] + 7 * in[min(y + 1, h - 1) * w + x];
}

kernel void gather(global const uint* table, uint n, global uint* y) {
    const size_t i = get_global_id(0);
    y[i] = table[y[i] % n] + (uint)i;
}

kernel void histogram(global const uint* x, global uint* bins, uint count) {
    atomic_inc(bins + x[get_global_id(0)] % count);
}

kernel void scatter(global const uint* indices, global uint* y) {
    y[2 * indices[get_global_id(0)]] += 0x10001 * (uint)get_global_id(0);
}

kernel void shift(global const uint* from, global uint* to) {
    to[get_global_id(0)] = from[get_global_id(0)] + 1;
}

kernel void churn(global uint* y, uint rounds) {
    uint value = y[get_global_id(0)];
    for (uint i = 0; i < rounds; ++i) value = (value ^ (value >> 7)) * 1664525u + 1;
    y[get_global_id(0)] = value;
}
