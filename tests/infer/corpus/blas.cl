// Dense and sparse linear algebra. Matrices are row-major unless a kernel says otherwise.

kernel void saxpy(float a, global const float* x, global float* y) {
    const size_t i = get_global_id(0);
    y[i] = a * x[i] + y[i];
}

kernel void vector_add(global float* a, global float* b, global float* sum, unsigned n) {
    const int i = get_group_id(0) * get_local_size(0) + get_local_id(0);
    if (i < n) sum[i] = a[i] + b[i];
}

kernel void scale_strided(int n, float a, global float* x, int first, int step) {
    const int i = get_global_id(0);
    if (i >= n) return;
    x[first + i * step] *= a;
}

kernel void rotate_plane(global float* x, global float* y, float c, float s) {
    const uint i = get_global_id(0);
    const float old = x[i];
    x[i] = c * old + s * y[i];
    y[i] = c * y[i] - s * old;
}

kernel void gemv(global const float* a, global const float* x, global float* y, int rows, int cols) {
    const int row = get_global_id(0);
    if (row < rows) {
        y[row] = 0;
        for (int k = 0; k < cols; k++) y[row] += a[row * cols + k] * x[k];
    }
}

kernel void gemv_transposed(global const float* a, global const float* x, global float* y,
                            int rows, int cols) {
    const int col = get_global_id(0);
    if (col >= cols) return;
    float sum = 0;
    for (int k = 0; k < rows; k++) sum += a[k * cols + col] * x[k];
    y[col] = sum;
}

kernel void rank_one_update(global float* a, global const float* x, global const float* y,
                            int rows, int cols, int pitch) {
    const int col = get_global_id(0), row = get_global_id(1);
    if (row < rows && col < cols) a[row * pitch + col] += x[row] * y[col];
}

kernel void gemm(int m, int n, int k, float alpha, global const float* a, global const float* b,
                 float beta, global float* c) {
    const int col = get_global_id(0), row = get_global_id(1);
    if (row >= m || col >= n) return;
    float sum = 0;
    for (int i = 0; i < k; ++i) sum += a[row * k + i] * b[i * n + col];
    c[row * n + col] = alpha * sum + beta * c[row * n + col];
}

kernel void gemm_column_major(int m, int k, global const float* a, global const float* b,
                              global float* c) {
    const int row = get_global_id(0), col = get_global_id(1);
    float sum = 0;
    for (int i = 0; i < k; ++i) sum += a[i * m + row] * b[col * k + i];
    c[col * m + row] = sum;
}

kernel void lower_triangle(global const float* a, global float* c, int n, int k) {
    const int col = get_global_id(0), row = get_global_id(1);
    if (col > row) return;
    float sum = 0;
    for (int i = 0; i < k; ++i) sum += a[row * k + i] * a[col * k + i];
    c[row * n + col] = sum;
}

// One step of Gaussian elimination: the pivot's row and column are read, and the rest is written.
kernel void eliminate(global float* a, int n, int pivot) {
    const int col = get_global_id(0), row = get_global_id(1);
    if (row > pivot && col > pivot && row < n && col < n) {
        a[row * n + col] -= a[row * n + pivot] * a[pivot * n + col];
    }
}

kernel void csr_multiply(global const int* starts, global const int* columns,
                         global const float* values, global const float* x, global float* y) {
    const int row = get_global_id(0);
    float sum = 0;
    for (int j = starts[row]; j < starts[row + 1]; j++) sum += values[j] * x[columns[j]];
    y[row] = sum;
}

kernel void csr_scale_rows(global const int* starts, global float* values, global const float* by) {
    const int row = get_global_id(0);
    for (int j = starts[row]; j < starts[row + 1]; j++) values[j] *= by[row];
}

kernel void ell_multiply(global const int* columns, global const float* values,
                         global const float* x, global float* y, int rows, int per_row) {
    const int row = get_global_id(0);
    float sum = 0;
    for (int j = 0; j < per_row; j++) sum += values[j * rows + row] * x[columns[j * rows + row]];
    y[row] = sum;
}
