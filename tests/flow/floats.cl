// Steps that tempt a compiler to fuse a product with a sum across them, or to part the two within
// one. They have one signature, so that any can follow any, and keep their values moderate.
#define STEP(name) \
    kernel void name(global float* out, global const float* a, global const float* b, float k, int n)

STEP(product) {
    const size_t i = get_global_id(0);
    out[i] = a[i] * k;
}

STEP(sum) {
    const uint i = get_global_id(0);
    out[i] = a[i] + (0.3f - b[i]);
}

STEP(product_of_scalars) {
    const int i = get_global_id(0);
    if (i < n) out[i] = k * 0.37f - a[i];
}

STEP(product_of_count) {
    const int i = get_global_id(0);
    if (i >= n) return;
    out[i] = n * 0.00037f - a[i];
}

STEP(product_of_input) {
    const int i = get_global_id(0);
    const float product = b[i] * 0.37f;
    out[i] = product - a[i] * 0.5f;
}

STEP(difference_of_products) {
    const int i = get_global_id(0);
    out[i] = a[i] * 0.61f - b[i] * 0.61f + 0.1f;
}

STEP(reload) {
    const int i = get_global_id(0);
    out[i] = a[i] * k;
    out[i] += b[i] * 0.1f - a[i] * 0.2f;
}

STEP(branch) {
    const int i = get_global_id(0);
    float product = a[i] * k;
    if (b[i] > 0.4f) product -= 0.3f;
    if (product > 1) return;
    out[i] = product;
}

STEP(set_constant) {
    out[get_global_id(0)] = 0.7312f;
}

STEP(wave) {
    const int i = get_global_id(0);
    out[i] = native_sin(a[i]) * k + exp(-fabs(b[i])) / 3;
}

STEP(series) {
    const int i = get_global_id(0);
    float total = 0;
    for (int term = 0; term < 3; ++term) total = total * 0.3f + a[i] * k;
    out[i] = total * 0.7f;
}
