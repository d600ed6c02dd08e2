kernel void accumulate(global const float* x, global float* sum) {
    const size_t i = get_global_id(0);
    sum[i] += x[i];
}
