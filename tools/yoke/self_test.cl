kernel void add(global const int* a, global const int* b, global int* sum) {
    const size_t i = get_global_id(0);
    sum[i] = a[i] + b[i];
}
