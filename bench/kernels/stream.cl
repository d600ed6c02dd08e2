kernel void stream(global const float* a, global float* b) {
    const size_t i = get_global_id(0);
    b[i] = 2.0f * a[i] + 1.0f;
}

kernel void grid_stride(global const float* a, global float* b, int n) {
    for (int i = get_global_id(0); i < n; i += get_global_size(0)) b[i] = 2.0f * a[i] + 1.0f;
}
