// Mixes an item's value with its parameter and with the stage's state, which it moves on.
kernel void stir(global const uint* in, uint k, global uint* state, global uint* out) {
    const size_t i = get_global_id(0);
    state[i] = 3 * state[i] + in[i];
    out[i] = in[i] * 5 + state[i] + k;
}

kernel void seed(global uint* state, uint first) { state[get_global_id(0)] += first + get_global_id(0); }

// Each item needs a neighbour, so a stage's devices must see each other's results.
kernel void join(global const uint* a, global const uint* b, global uint* out, int n) {
    const int i = get_global_id(0);
    out[i] = a[min(i + 1, n - 1)] ^ 7 * b[i];
}

kernel void plus(global const uint* in, uchar k, global uint* out) {
    out[get_global_id(0)] = in[get_global_id(0)] + k;
}

kernel void keep_odd(global const uint* in, global uint* out) {
    if (in[get_global_id(0)] & 1) out[get_global_id(0)] = in[get_global_id(0)];
}

kernel void double_up(global uint* a) { a[get_global_id(0)] *= 2; }

kernel void shifted(global uint* in, int by, global uint* out) {
    out[get_global_id(0)] = in[get_global_id(0) + by];
}

kernel void spoil(global const uint* in, global uint* out) {
    out[get_global_id(0)] = ++((global uint*)in)[get_global_id(0)];
}
