// Steps for round counters and for parts of arrays. The host can follow each exactly.

kernel void stamp(global uint* to, global const uint* from, int t) {
    const size_t i = get_global_id(0);
    to[i] = 3 * to[i] + from[i] + t;
}

// The counter chooses which of an item's two elements it writes.
kernel void alternate(global uint* a, uchar parity, float time) {
    const size_t i = get_global_id(0);
    a[2 * i + (parity & 1)] = 3 * a[2 * i + 1 - (parity & 1)] + (uint)time;
}

// One phase of an odd-even transposition sort.
kernel void order_pairs(global uint* a, int n, int phase) {
    const int i = 2 * get_global_id(0) + phase;
    if (i + 1 >= n) return;
    const uint left = a[i], right = a[i + 1];
    a[i] = min(left, right);
    a[i + 1] = max(left, right);
}

kernel void write_row(global uint* rows, uint t) {
    rows[t * get_global_size(0) + get_global_id(0)] = t + 1;
}

kernel void add_to_quads(global uint4* a, uint4 amount) { a[get_global_id(0)] += amount; }
