// Stencils in one to three dimensions, with every usual treatment of the edges.

kernel void smooth_guarded(global const float* in, global float* out, int n) {
    const int i = get_global_id(0);
    if (i > 0 && i < n - 1) out[i] = (in[i - 1] + in[i] + in[i + 1]) / 3;
}

kernel void smooth_periodic(global const float* in, global float* out, int n) {
    const int i = get_global_id(0);
    out[i] = in[(i + n - 1) % n] - 2 * in[i] + in[(i + 1) % n];
}

kernel void fir(global const float* in, constant float* taps, global float* out, uint count) {
    const size_t i = get_global_id(0);
    float sum = 0;
    for (uint t = 0; t < count; t++) sum += taps[t] * in[i + t];
    out[i] = sum;
}

kernel void jacobi_clamped(global const float* in, global float* out, int w, int h) {
    const int x = get_global_id(0), y = get_global_id(1);
    const int west = max(x - 1, 0), east = min(x + 1, w - 1);
    const int north = y == 0 ? 0 : y - 1, south = y == h - 1 ? y : y + 1;
    out[y * w + x] = in[y * w + west] + in[y * w + east] + in[north * w + x] + in[south * w + x];
}

// Launched with an offset, on the inside of the grid.
kernel void jacobi_inside(global float* in, global float* out, int w) {
    const size_t at = get_global_id(1) * w + get_global_id(0);
    out[at] = 0.25f * (in[at - 1] + in[at + 1] + in[at - w] + in[at + w]);
}

#define CELL(x, y) (((y) + 1) * (w + 2) + (x) + 1)

kernel void wave_ghost_cells(global const float* now, global float* other, int w) {
    const int x = get_global_id(0), y = get_global_id(1);
    const float around =
        now[CELL(x - 1, y)] + now[CELL(x + 1, y)] + now[CELL(x, y - 1)] + now[CELL(x, y + 1)];
    other[CELL(x, y)] = 1.6f * now[CELL(x, y)] - other[CELL(x, y)] + 0.1f * around;
}

kernel void life(global const uchar* now, global uchar* next, uint w, uint h) {
    const uint x = get_global_id(0), y = get_global_id(1);
    int alive = 0;
    for (int dy = -1; dy <= 1; dy++) {
        for (int dx = -1; dx <= 1; dx++) {
            if (dx == 0 && dy == 0) continue;
            alive += now[(y + h + dy) % h * w + (x + w + dx) % w] & 1;
        }
    }
    next[y * w + x] = alive == 3 || (alive == 2 && (now[y * w + x] & 1));
}

kernel void field_update(global float* e, global const float* magnetic, global const float* source,
                         int w, int step) {
    const int x = get_global_id(0), y = get_global_id(1);
    if (y == 0) {
        e[x] = source[step];
    } else {
        e[y * w + x] -= 0.5f * (magnetic[y * w + x] - magnetic[(y - 1) * w + x]);
    }
}

kernel void diffuse_flat(global const float* in, global float* out, int w, int h) {
    const int id = get_global_id(0);
    const int x = id % w, y = id / w;
    if (y >= h) return;
    float sum = in[y * w + x];
    if (x > 0) sum += in[y * w + x - 1];
    if (y > 0) sum += in[(y - 1) * w + x];
    if (y + 1 < h) sum += in[(y + 1) * w + x];
    out[y * w + x] = sum;
}

static int voxel(int x, int y, int z, int nx, int ny) {
    return x + nx * (y + ny * z);
}

kernel void laplace_3d(global const float* in, global float* out, int nx, int ny, int nz) {
    const int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    if (x < 1 || y < 1 || z < 1 || x > nx - 2 || y > ny - 2 || z > nz - 2) return;
    const int at = voxel(x, y, z, nx, ny);
    out[at] = in[at - 1] + in[at + 1] + in[at - nx] + in[at + nx] +
              in[voxel(x, y, z - 1, nx, ny)] + in[voxel(x, y, z + 1, nx, ny)] - 6 * in[at];
}

// Each item walks up a pillar of the volume.
kernel void march_3d(global const float* in, global float* out, int nx, int ny, int nz) {
    const int plane = nx * ny;
    int at = get_global_id(1) * nx + get_global_id(0);
    float below = 0, here = in[at];
    for (int z = 0; z < nz - 1; z++) {
        const float above = in[at + plane];
        out[at] = below - 2 * here + above;
        below = here;
        here = above;
        at += plane;
    }
}

// Red cells read only black ones, so no item reads what another writes.
kernel void red_black(global float* grid, int w, int h) {
    const int x = get_global_id(0), y = get_global_id(1);
    if (x == 0 || y == 0 || x == w - 1 || y == h - 1 || (x + y) % 2 != 0) return;
    const int at = y * w + x;
    grid[at] = 0.25f * (grid[at - 1] + grid[at + 1] + grid[at - w] + grid[at + w]);
}
