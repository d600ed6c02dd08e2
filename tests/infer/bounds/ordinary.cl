// Kernels of the usual kinds, for their indices alone. Every array has elements of four bytes.
#define GX get_global_id(0)
#define GY get_global_id(1)
#define GZ get_global_id(2)
#define LX get_local_id(0)
#define LY get_local_id(1)
#define BX get_group_id(0)
#define BY get_group_id(1)
#define F global float*
#define I global int*

kernel void saxpy(float a, F x, F y) { y[GX] += a * x[GX]; }
kernel void guarded_size(F x, ulong n) { size_t i = GX; if (i < n) x[i] = 0; }
kernel void guarded_uint(F x, uint n) { uint i = GX; if (i >= n) return; x[n - 1 - i] = 0; }
kernel void unsigned_trick(F x, F y, uint n) { uint i = GX; if (i - 1 < n - 2) y[i] = x[i - 1] + x[i + 1]; }
kernel void by_group(F x, int n) { int i = BX * get_local_size(0) + LX; if (i < n) x[i] = 0; }
kernel void mixed_ids(F x, int n) { if (GX < n) x[BX * 64 + LX] = 0; }
kernel void vectors(F x, F y, int n) { int i = GX; if (4 * i + 3 < n) vstore4(vload4(i, x), i, y); }
kernel void flat_guard(F x, int w, int n) { int i = GY * w + GX; if (i < n) x[i] = 0; }
kernel void with_mad24(F x, int w, int h) { int c = GX, r = GY; if (c < w && r < h) x[mad24(r, w, c)] = 0; }

// Dense linear algebra.
kernel void lu_row(F a, int k, int n) { int j = GX + k + 1; if (j < n) a[k * n + j] /= a[k * n + k]; }
kernel void lu_update(F a, int k, int n) {
    int j = GX, i = GY;
    if (i > k && j > k && i < n && j < n) a[i * n + j] -= a[i * n + k] * a[k * n + j];
}
kernel void lu_tiles(F m, int n, int offset) {
    int row = offset + (BY + 1) * 16, column = offset + (BX + 1) * 16;
    m[(row + LY) * n + column + LX] -= m[(offset + LY) * n + column + LX] * m[(row + LY) * n + offset + LX];
}
kernel void lu_diagonal(F m, int n, int offset) {
    int at = offset * n + offset;
    for (int i = 0; i < 16; ++i) { m[at + LX] += 1; at += n; }
}
kernel void floyd(I d, uint n, uint k) {
    int x = GX, y = GY, through = d[y * n + k] + d[k * n + x];
    if (through < d[y * n + x]) d[y * n + x] = through;
}
kernel void lower_triangle(F a, F c, int n) {
    int j = GX, i = GY;
    if (j > i || i >= n) return;
    for (int k = 0; k <= j; ++k) c[i * n + j] += a[i * n + k] * a[j * n + k];
}
kernel void covariance(F s, F data, int m, int n) {
    int a = GX;
    if (a < m)
        for (int b = a; b < m; ++b) {
            for (int i = 0; i < n; ++i) s[a * m + b] += data[i * m + a] * data[i * m + b];
            s[b * m + a] = s[a * m + b];
        }
}
kernel void packed_lower(F p, int n) { int j = GX, i = GY; if (i < n && j <= i) p[i * (i + 1) / 2 + j] = 0; }
kernel void packed_upper(F p, int n) { int j = GX, i = GY; if (j < n && i <= j) p[i * n - i * (i + 1) / 2 + j] = 0; }
kernel void backwards(F a, F x, uint n) { uint i = GX; if (i < n) for (uint k = i; k > 0; --k) x[i] += a[i * n + k - 1]; }
kernel void down_to_zero(F a, int n) { for (int k = n - 1; k >= 0; --k) a[GX * n + k] = k; }
kernel void tiled_product(F a, F b, F c, int n) {
    int begin = n * 16 * BY, end = begin + n - 1;
    float sum = 0;
    for (int i = begin, j = 16 * BX; i <= end; i += 16, j += 16 * n) {
        sum += a[i + n * LY + LX] * b[j + n * LY + LX];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[GY * n + GX] = sum;
}
kernel void ragged_tiles(F a, F c, int n) {
    int row = BY * 16 + LY, column = BX * 16 + LX;
    float sum = 0;
    for (int t = 0; t < (n + 15) / 16; ++t) {
        sum += row < n && t * 16 + LX < n ? a[row * n + t * 16 + LX] : 0;
        sum += column < n && t * 16 + LY < n ? a[(t * 16 + LY) * n + column] : 0;
    }
    if (row < n && column < n) c[row * n + column] = sum;
}
kernel void walking_pointer(F a, F y, int n) {
    if (GX >= n) return;
    F p = a + GX;
    for (int k = 0; k < n; ++k, p += n) y[GX] += *p;
}
kernel void pointer_to_end(F a, int n) { for (F p = a + GX * n; p < a + (GX + 1) * n; ++p) *p = 0; }

// Wavefronts.
kernel void alignment_tiles(I score, int columns, int wave) {
    int bx = BX, by = wave - 1 - bx, tx = LX, corner = columns * 16 * by + 16 * bx;
    if (tx == 0) score[corner + columns + 1] = score[corner];
    for (int ty = 0; ty < 16; ++ty)
        score[corner + tx + columns + 1 + columns * ty] = score[corner + columns * (tx + 1)] + score[corner + tx + 1];
}
kernel void anti_diagonal(I s, int n, int d) {
    int i = GX, j = d - i;
    if (i >= 1 && i < n && j >= 1 && j < n) s[i * n + j] = s[(i - 1) * n + j - 1];
}
kernel void path_row(I wall, I from, I to, int n, int t) {
    int x = GX;
    if (x < n) to[x] = wall[t * n + x] + min(from[max(x - 1, 0)], from[min(x + 1, n - 1)]);
}
kernel void overlapping_tiles(I from, I to, int n, int border) {
    int x = (64 - 2 * border) * (int)BX - border + (int)LX;
    if (x >= 0 && x <= n - 1) to[x] = from[x];
}

// Passes with shifts and masks.
kernel void stockham(F x, F y, int p) {
    int i = GX, t = get_global_size(0), k = i & (p - 1), j = ((i - k) << 1) + k;
    y[j] = x[i] + x[i + t];
    y[j + p] = x[i] - x[i + t];
}
kernel void butterfly(F x, F twiddles, uint n, uint stage) {
    uint i = GX, half_size = 1u << stage, k = i & (half_size - 1), a = ((i >> stage) << (stage + 1)) | k;
    x[a] += x[a + half_size] * twiddles[k * (n >> (stage + 1))];
}
kernel void by_division(F x, int s) { int i = GX, a = i / s * 2 * s + i % s; x[a] += x[a + s]; }
kernel void bitonic_pairs(I x, uint s) { uint a = 2 * GX - (GX & (s - 1)); x[a] = min(x[a], x[a + s]); }
kernel void with_bit_clear(F x, int s) { int i = GX; if ((i & s) == 0) x[i] += x[i + s]; }
kernel void with_bit_set(F x, int s) { int i = GX; if (i & s) x[i] += x[i - s]; }
kernel void scan_step(I x, I y, int n, int d) { int i = GX; if (i < n) y[i] = i >= 1 << d ? x[i] + x[i - (1 << d)] : x[i]; }
kernel void up_sweep(I x, int n, int s) { int i = (GX + 1) * 2 * s - 1; if (i < n) x[i] += x[i - s]; }
kernel void by_halves(F x, int s) { if (GX < s) x[GX] += x[GX + s]; }
kernel void interleaved(F x, int s) { int i = GX; if (i % (2 * s) == 0) x[i] += x[i + s]; }
kernel void odd_even(I x, int n, int phase) { int i = 2 * GX + (phase & 1); if (i + 1 < n) x[i] = min(x[i], x[i + 1]); }
kernel void bit_reverse(F x, F y, int bits) {
    uint r = 0;
    for (int b = 0; b < bits; ++b) r = r << 1 | (GX >> b & 1);
    y[r] = x[GX];
}
kernel void stages(F x, int n) { for (int k = 0; (1 << k) < n; ++k) if (GX + (1 << k) < n) x[GX] += x[GX + (1 << k)]; }

// Reductions and strides.
kernel void two_at_a_time(F x, F sums, uint n) {
    uint size = get_local_size(0), i = BX * size * 2 + LX;
    float sum = 0;
    while (i < n) { sum += x[i] + x[i + size]; i += get_num_groups(0) * size * 2; }
    if (LX == 0) sums[BX] = sum;
}
kernel void grid_stride(F x, ulong n) { for (size_t i = GX; i < n; i += get_global_size(0)) x[i] = 0; }
kernel void chunks(F x, int n) {
    int each = (n + get_global_size(0) - 1) / get_global_size(0), start = GX * each, end = min(start + each, n);
    for (int i = start; i < end; ++i) x[i] = 0;
}
kernel void row_per_group(F a, F y, int n) { for (int k = LX; k < n; k += get_local_size(0)) y[BX] += a[BX * n + k]; }
kernel void sieve(I marks, int n) { int p = GX + 2; if (p < n) for (int k = 2 * p; k < n; k += p) marks[k] = 1; }
kernel void divisors(I counts, int n) { for (int k = 1; k * k < n; ++k) counts[k] = GX; }
kernel void in_group(F x) { if (LX > 0) x[GX] += x[GX - 1]; if (LX < get_local_size(0) - 1) x[GX] += x[GX + 1]; }

// Stencils.
kernel void clamped(F x, F y, int w, int h, int r) {
    int c = GX, row = GY;
    if (c >= w || row >= h) return;
    for (int j = -r; j <= r; ++j)
        for (int i = -r; i <= r; ++i) y[row * w + c] += x[clamp(row + j, 0, h - 1) * w + clamp(c + i, 0, w - 1)];
}
kernel void skipping(F x, F y, F weights, int w, int h, int r) {
    int c = GX, row = GY;
    if (c >= w || row >= h) return;
    for (int j = -r; j <= r; ++j)
        for (int i = -r; i <= r; ++i) {
            int u = c + i, v = row + j;
            if (u < 0 || u >= w || v < 0 || v >= h) continue;
            y[row * w + c] += x[v * w + u] * weights[(j + r) * (2 * r + 1) + i + r];
        }
}
kernel void periodic(F x, F y, int w, int h) {
    int c = GX, r = GY;
    if (c < w && r < h) y[r * w + c] = x[(r + h - 1) % h * w + (c + 1) % w] + x[(r ? r - 1 : h - 1) * w + (c == w - 1 ? 0 : c + 1)];
}
kernel void masked(F x, F y, uint n) { y[GX] = x[(GX - 1) & (n - 1)] + x[(GX + 1) & (n - 1)]; }
kernel void mirrored(F x, F y, int n) {
    int i = GX;
    if (i >= n) return;
    for (int k = -3; k <= 3; ++k) { int j = abs(i + k); y[i] += x[j >= n ? 2 * n - 2 - j : j]; }
}
kernel void edges_apart(F x, F y, int n) {
    int c = GX, r = GY, i = r * n + c;
    if (c >= n || r >= n) return;
    if (c == 0 || r == 0 || c == n - 1 || r == n - 1) y[i] = x[i];
    else y[i] = x[i - n - 1] + x[i + n + 1];
}
kernel void own_at_edges(F x, F y, int nx, int ny, int nz) {
    int i = GX, j = GY, c = i + j * nx, plane = nx * ny;
    int west = i == 0 ? c : c - 1, east = i == nx - 1 ? c : c + 1, north = j == 0 ? c : c - nx, south = j == ny - 1 ? c : c + nx;
    for (int k = 0; k < nz; ++k, c += plane, west += plane, east += plane, north += plane, south += plane)
        y[c] = x[west] + x[east] + x[north] + x[south] + x[k == 0 ? c : c - plane] + x[k == nz - 1 ? c : c + plane];
}
kernel void flat_stencil(F x, F y, int w, int h) {
    int i = GX, c = i % w, r = i / w;
    if (r >= h) return;
    y[i] = (c > 0 ? x[i - 1] : 0) + (c < w - 1 ? x[i + 1] : 0) + (r > 0 ? x[i - w] : 0) + (r < h - 1 ? x[i + w] : 0);
}
kernel void flat_volume(F x, F y, int n) {
    int i = GX;
    if (i >= n * n * n) return;
    int z = i / (n * n), rest = i - z * n * n, r = rest / n, c = rest % n;
    y[(c * n + r) * n + z] = x[i];
}
kernel void volume(F x, F y, ulong nx, ulong ny, ulong nz) {
    size_t i = GX, j = GY, k = GZ, c = (k * ny + j) * nx + i;
    if (i > 0 && j > 0 && k > 0 && i < nx - 1 && j < ny - 1 && k < nz - 1)
        y[c] = x[c - 1] + x[c + 1] + x[c - nx] + x[c + nx] + x[c - nx * ny] + x[c + nx * ny];
}
kernel void red_black(F x, int n, int colour) {
    int r = GY + 1, c = 2 * GX + 1 + (r + colour) % 2;
    if (r < n - 1 && c < n - 1) x[r * n + c] = x[(r + 1) * n + c] + x[r * n + c + 1] + x[(r - 1) * n + c - 1];
}
kernel void halved(F x, F y, int n) { int c = GX, r = GY; if (c < n && r < n) y[r * n + c] = x[r / 2 * (n / 2) + c / 2]; }
kernel void convolve(F x, F y, int n, int taps) {
    int i = GX;
    if (i < n) for (int k = max(0, i - taps + 1); k <= i; ++k) y[i] += x[k];
}
kernel void causal(F x, F y, int n, int taps) {
    int i = GX;
    if (i < n) for (int k = 0; k < taps; ++k) if (i >= k) y[i] += x[i - k];
}

// Indices that are taken apart, or chosen among.
kernel void by_columns(F x, I north, int rows, int n) {
    int i = BX * 64 + LX, row = (i + 1) % rows - 1, column = (i + 1) / rows;
    if ((i + 1) % rows == 0) { row = rows - 1; column -= 1; }
    if (i < n) x[row + rows * column] += x[north[row] + rows * column];
}
kernel void by_subtraction(F x, F y, int w, int h) { int i = GX, r = i / w, c = i - r * w; if (i < w * h) y[c * h + r] = x[r * w + c]; }
kernel void regions(F x, F sums, int n) {
    int size = n / 4 / get_num_groups(0) * 4, start = BX * size, stop = BX == get_num_groups(0) - 1 ? n : start + size;
    for (int i = start + LX; i < stop; i += get_local_size(0)) sums[BX] += x[i];
}
kernel void perimeter(F m, int n, int offset) {
    int tx = LX;
    if (tx < 16) for (int i = 0; i < 16; ++i) m[(offset + i) * n + offset + (BX + 1) * 16 + tx] += 1;
    else for (int i = 0; i < 16; ++i) m[(offset + (BX + 1) * 16 + i) * n + offset + tx - 16] += 1;
}
kernel void body_tiles(F p, int n) { for (int tile = 0; tile * get_local_size(0) < n; ++tile) p[GX] += p[tile * get_local_size(0) + LX]; }
kernel void skewed_tiles(F x, F y, int n) {
    int bx = (BX + BY) % get_num_groups(0), by = BX;
    y[(bx * 16 + LY) * n + by * 16 + LX] = x[(by * 16 + LY) * n + bx * 16 + LX];
}
kernel void symmetric(F a, F t, int n) {
    int i = GY, j = GX, low = min(i, j), high = max(i, j);
    if (i < n && j < n) a[high * (high + 1) / 2 + low] = t[abs(i - j)];
}
kernel void off_diagonal(F a, int n) { int i = GY, j = GX; if (i < n && j < n && i != j) a[i * (n - 1) + (j < i ? j : j - 1)] = 0; }
kernel void banded(F a, F x, int n, int b) {
    int i = GX;
    if (i < n) for (int j = max(0, i - b); j <= min(n - 1, i + b); ++j) x[i] += a[i * (2 * b + 1) + j - i + b] * x[j];
}
kernel void run_heads(I x, I heads, int n) { int i = GX; if (i < n && (i == 0 || x[i] != x[i - 1])) heads[i] = 1; }
kernel void merge_runs(I x, I y, int n, int w) {
    int start = GX * 2 * w, middle = min(start + w, n), end = min(start + 2 * w, n);
    for (int k = start; k < end; ++k) y[k] = k < middle ? x[k] : x[end - 1 - k + middle];
}
kernel void cut_diagonal(I s, int n, int d) {
    int length = d < n ? d + 1 : 2 * n - 1 - d, i = GX + max(0, d - n + 1);
    if (GX < length) s[i * n + d - i] = 0;
}
kernel void row_per_warp(F a, F y, int rows, int n) {
    int lane = LX & 31, row = BX * (get_local_size(0) / 32) + LX / 32;
    if (row >= rows) return;
    for (int k = lane; k < n; k += 32) y[row] += a[row * n + k];
}
kernel void halo_loads(F x, F y, int n) {
    int i = GX, l = LX;
    if (i >= n) return;
    y[i] = x[i];
    if (l < 3) y[i] += (i >= 3 ? x[i - 3] : 0) + (i + 64 < n ? x[i + 64] : 0);
    if (l == 0 && BX > 0) y[i] += x[i - 1];
    if (l == 63 && i != n - 1) y[i] += x[i + 1];
}
kernel void either_edge(F x, int n) {
    int c = GX, r = GY;
    bool is_inner = c > 0 && r > 0 && c < n - 1 && r < n - 1;
    int is_inside = (c < n) & (r < n);
    if (is_inside) x[r * n + c] = is_inner ? x[(r + 1) * n + c + 1] + x[(r - 1) * n + c - 1] : 0;
}
kernel void wrapped_by_tests(F x, F y, int n) {
    int i = GX;
    if (i >= n) return;
    for (int k = -2; k <= 2; ++k) { int j = i + k; if (j < 0) j += n; if (j >= n) j -= n; y[i] += x[j]; }
}
kernel void pooled(F x, F y, int w, int channels) {
    int i = GX, v = w / 2;
    if (i >= v * v * channels) return;
    int c = i % v, r = i / v % v, plane = i / v / v;
    for (int a = 0; a < 2; ++a) for (int b = 0; b < 2; ++b) y[i] += x[(plane * w + 2 * r + a) * w + 2 * c + b];
}
kernel void tails(F x, int n) { int i = GX * 4; if (i + 4 <= n) vstore4(0, 0, x + i); else for (; i < n; ++i) x[i] = 0; }
kernel void cyclic_reduction(F x, int n, int s) { int i = 2 * s * (GX + 1) - 1; if (i < n) x[i] += x[i - s] + x[i + s >= n ? n - 1 : i + s]; }
kernel void paired_off(I x, uint n, uint s) { uint i = GX, j = i ^ s; if (i < n && j < n && j > i) x[j] = x[i]; }
kernel void flipped(I x, int size) { int i = GX, h = size / 2, base = i / h * size; x[base + i % h] = x[base + size - 1 - i % h]; }
kernel void short_counter(F x, ushort n) { for (ushort k = 0; k < n; ++k) x[GX * n + k] = 0; }
kernel void two_strides(F x, int w, int h) {
    for (int r = GY; r < h; r += get_global_size(1)) for (int c = GX; c < w; c += get_global_size(0)) x[r * w + c] = 0;
}
kernel void mixed_signs(F x, int n, uint m) { int i = GX; if (i < m) for (size_t k = 0; k < n; k += 2) x[i * n + k] = x[i * n + k + 1]; }

// Indices and guards from data.
kernel void gather(I at, F x, F y) { y[GX] = x[at[GX] - 1]; }
kernel void histogram(I x, I bins, int low, int width) { atomic_inc(&bins[(x[GX] - low) / width]); }
kernel void radix(global uint* x, I bins, int shift) { atomic_inc(&bins[(x[GX] >> shift & 15) * get_num_groups(0) + BX]); }
kernel void flagged(I flags, F x) { if (flags[GX] & 4) x[GX] += x[GX - 1]; }
kernel void append(F x, I count, F kept) { if (x[GX] > 0) kept[atomic_inc(count)] = x[GX]; }
kernel void ell(I lengths, F values, F y, int n) { int r = GX; if (r < n) for (int k = 0; k < lengths[r]; ++k) y[r] += values[k * n + r]; }
kernel void hashed(I table, uint n) { table[((uint)GX * 2654435761u >> 7) % n] = 1; }

// Effects that no access stands for.
kernel void prints(F x, int n) { if (GX < n) x[GX] = 0; else printf("idle\n"); }
kernel void paints(F x, int n, write_only image2d_t image) { if (GX < n) x[GX] = 0; write_imagef(image, (int2)(GX, 0), 1); }
kernel void traps(F x, int n) { if (GX < n) x[GX] = 0; else __builtin_trap(); }
kernel void untraced(F x, int n, ulong address) { if (GX < n) x[GX] = 0; *(F)((ulong)x + address) = 1; }
kernel void shares(F x, int n) {
    local float part[64];
    local int count;
    float own[4], whole;
    own[GX % 4] = sqrt(fract(x[0], &whole));
    part[LX] = own[n % 4];
    atomic_inc(&count);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (GX < n) x[GX] = part[63 - LX];
}
