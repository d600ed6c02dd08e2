kernel void add(global int* a, int k) { a[get_global_id(0)] += k; }

kernel void scale(global int* a, int k) { a[get_global_id(0)] *= k; }

// Each item takes from both neighbours, so devices must see each other's results.
kernel void mix_ring(global const uint* in, global uint* out, int n) {
    const int i = get_global_id(0);
    out[i] = 3 * in[i] + in[i == 0 ? n - 1 : i - 1] + 5 * in[i == n - 1 ? 0 : i + 1];
}

kernel void add_clock(global int* a, global const int* clock) { a[get_global_id(0)] += clock[0]; }

kernel void tick(global int* clock) { ++clock[0]; }
