// In this order, these map [0, 1] into itself chaotically. `complement` follows a product, so a
// fold that contracts across steps changes the answer.

kernel void centre(global float* x) {
    const size_t i = get_global_id(0);
    x[i] -= 0.5f;
}

kernel void reflect(global float* x) {
    const size_t i = get_global_id(0);
    x[i] = fabs(x[i]);
}

kernel void stretch(global float* x) {
    const size_t i = get_global_id(0);
    x[i] *= 1.9f;
}

kernel void complement(global float* x) {
    const size_t i = get_global_id(0);
    x[i] = 1.0f - x[i];
}

kernel void square(global float* x) {
    const size_t i = get_global_id(0);
    x[i] *= x[i];
}

kernel void narrow(global float* x) {
    const size_t i = get_global_id(0);
    x[i] = 0.9f * x[i] + 0.05f;
}

kernel void arch(global float* x) {
    const size_t i = get_global_id(0);
    x[i] = 3.9f * x[i] * (1.0f - x[i]);
}

kernel void cap(global float* x) {
    const size_t i = get_global_id(0);
    x[i] = fmin(x[i], 0.97f);
}
