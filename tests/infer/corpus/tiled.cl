// Kernels that stage their data in local memory.

#define TILE 8

kernel void gemm_tiled(global const float* a, global const float* b, global float* c, int n) {
    local float a_tile[TILE][TILE], b_tile[TILE][TILE];
    const int tx = get_local_id(0), ty = get_local_id(1);
    const int col = get_group_id(0) * TILE + tx, row = get_group_id(1) * TILE + ty;
    float sum = 0;
    for (int t = 0; t < n; t += TILE) {
        a_tile[ty][tx] = a[row * n + t + tx];
        b_tile[ty][tx] = b[(t + ty) * n + col];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++) sum += a_tile[ty][k] * b_tile[k][tx];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * n + col] = sum;
}

// Each item makes four rows of the result, a tile apart.
kernel void gemm_blocked(global const float* a, global const float* b, global float* c, int n) {
    const int first_row = get_group_id(1) * 4 * TILE + get_local_id(1);
    float sums[4] = {0};
    a += first_row * n;
    b += get_global_id(0);
    c += first_row * n + get_global_id(0);
    for (int k = 0; k < n; k++, a++, b += n) {
        for (int r = 0; r < 4; r++) sums[r] += a[r * TILE * n] * *b;
    }
    for (int r = 0; r < 4; r++) c[r * TILE * n] = sums[r];
}

kernel void transpose_tiled(global const float* in, global float* out, int w, int h) {
    local float tile[TILE][TILE + 1];
    const int tx = get_local_id(0), ty = get_local_id(1);
    int x = get_global_id(0), y = get_global_id(1);
    if (x < w && y < h) tile[ty][tx] = in[y * w + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    x = get_group_id(1) * TILE + tx;
    y = get_group_id(0) * TILE + ty;
    if (x < h && y < w) out[y * h + x] = tile[tx][ty];
}

kernel void convolve_tiled(global const float* in, global float* out, constant float* taps,
                           int radius, int n, local float* window) {
    const int lid = get_local_id(0), size = get_local_size(0);
    const int start = get_group_id(0) * size - radius;
    for (int j = lid; j < size + 2 * radius; j += size) {
        const int at = start + j;
        window[j] = at >= 0 && at < n ? in[at] : 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = 0;
    for (int j = 0; j <= 2 * radius; j++) sum += taps[j] * window[lid + j];
    out[get_global_id(0)] = sum;
}

// Groups overlap: each loads a tile, and stores only its inside.
kernel void heat_overlapped(global const float* in, global float* out, int w, int h) {
    local float tile[TILE][TILE];
    const int tx = get_local_id(0), ty = get_local_id(1);
    const int x = get_group_id(0) * (TILE - 2) + tx - 1, y = get_group_id(1) * (TILE - 2) + ty - 1;
    const bool in_image = x >= 0 && x < w && y >= 0 && y < h;
    tile[ty][tx] = in_image ? in[y * w + x] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (in_image && tx > 0 && tx < TILE - 1 && ty > 0 && ty < TILE - 1) {
        out[y * w + x] = tile[ty - 1][tx] + tile[ty + 1][tx] + tile[ty][tx - 1] + tile[ty][tx + 1];
    }
}

kernel void square_async(global const float* in, global float* out, local float* stage) {
    const size_t size = get_local_size(0), first = get_group_id(0) * size;
    event_t copied = async_work_group_copy(stage, in + first, size, 0);
    wait_group_events(1, &copied);
    stage[get_local_id(0)] *= stage[get_local_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    copied = async_work_group_copy(out + first, stage, size, 0);
    wait_group_events(1, &copied);
}

kernel void reverse_blocks(global uint* data, local uint* block) {
    const uint lid = get_local_id(0);
    block[lid] = data[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[get_global_id(0)] = block[get_local_size(0) - 1 - lid];
}
