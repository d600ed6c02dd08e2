kernel void logistic(global float* x, float rate) {
    const size_t i = get_global_id(0);
    x[i] = rate * x[i] * (1.0f - x[i]);
}

kernel void iterate_logistic(global float* x, float rate, int iterations) {
    const size_t i = get_global_id(0);
    float value = x[i];
    for (int k = 0; k < iterations; ++k) value = rate * value * (1.0f - value);
    x[i] = value;
}
