kernel void stream(global const float* a, global float* b) {
    const size_t i = get_global_id(0);
    b[i] = 2.0f * a[i] + 1.0f;
}
