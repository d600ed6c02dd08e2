#define TILE 16

// c = a * b for n-by-n matrices, in work-groups of TILE by TILE. n is a multiple of TILE.
kernel void matrix_product(global const float* a, global const float* b, global float* c, int n) {
    local float a_tile[TILE][TILE];
    local float b_tile[TILE][TILE];
    const int column = get_global_id(0);
    const int row = get_global_id(1);
    const int x = get_local_id(0);
    const int y = get_local_id(1);

    float sum = 0.0f;
    for (int start = 0; start < n; start += TILE) {
        a_tile[y][x] = a[row * n + start + x];
        b_tile[y][x] = b[(start + y) * n + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; ++k) sum += a_tile[y][k] * b_tile[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * n + column] = sum;
}
