// Addresses and guards that a loop carries, or that data bounds. Each kernel is divided with its
// usual arguments, and with others its groups really do meet.

// Tiles overlap, and only the cells that were valid in the last step are changed.
kernel void shrinking_tiles(global uint* out, int n, int steps, int stride) {
    const int t = get_local_id(0), x = get_group_id(0) * stride - steps + t;
    const bool inside = x >= 0 && x < n;
    bool valid = false;
    for (int s = 1; s <= steps; s++) {
        valid = false;
        if (inside && t >= s && t < 64 - s) valid = true;
        if (s == steps) break;
    }
    if (valid) out[x] += t;
}

kernel void pack_odd(global uint* rows, int width, int step) {
    const int begin = get_global_id(0) * width;
    for (int from = begin, to = begin; from < begin + width; from++) {
        if (rows[from] % 2) {
            rows[to] = rows[from];
            to += step;
        }
    }
}

kernel void pack_block(global const uint* in, global uint* out, int side, int room) {
    global uint* to = out + get_global_id(0) * room;
    for (int y = 0; y < side; y++) {
        for (int x = 0; x < side; x++) {
            if (in[get_global_id(0) + y + x] & 1) *to++ += x;
        }
    }
}

// As OpenCV writes its kernels.
kernel void rows_per_item(global uchar* image, int step, int rows, int columns, int each) {
    const int x = get_global_id(0);
    int y = get_global_id(1) * 4, index = mad24(y, step, x);
    if (x >= columns) return;
    for (int done = 0; done < each; ++done) {
        if (y < rows) {
            image[index] += y;
            ++y;
            index += step;
        }
    }
}

kernel void sum_to_zero(global uint* rows, int width, int limit) {
    const int begin = get_global_id(0) * width;
    uint sum = 0;
    int k = 0;
    while (k < limit && rows[begin + k++] % 5 != 0) rows[begin + k - 1] = sum += rows[begin + k - 1];
}

kernel void bump_largest(global uint* rows, int width, int searched) {
    const int begin = get_global_id(0) * width;
    int best = -1;
    uint largest = 1u << 31;
    for (int k = begin; k < begin + searched; k++) {
        if (rows[k] > largest) largest = rows[best = k];
    }
    if (best >= 0) rows[best] = 0;
}

kernel void fold_in_halves(global uint* data, int first_step) {
    const size_t begin = get_group_id(0) * 128, t = get_local_id(0);
    for (uint step = first_step; step > 0; step >>= 1) {
        if (t < step) data[begin + t] += data[begin + t + step];
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
}

kernel void bin_in_own_row(global const float* in, global uint* counts, int pitch) {
    const size_t i = get_global_id(0);
    counts[i * pitch + (int)clamp(in[i] * 4, 0.0f, 7.0f)] += 1;
}

constant int lanes[4] = {3, 0, 2, 5};

kernel void slots_from_tables(global uint* out, int pitch) {
    const int own[3] = {1, 4, 6};
    const size_t i = get_global_id(0);
    for (int k = 0; k < 3; k++) out[i * pitch + lanes[out[i * pitch] & 3]] += out[i * pitch + own[k]];
}

kernel void slots_from_built_ins(global const uchar* in, global uint* out, int pitch) {
    const size_t i = get_group_id(0) * get_local_size(0) + get_local_id(0);
    out[i * pitch + popcount(in[i])] += 1;
    out[i * pitch + sub_sat((uchar)4, in[i])] += 2;
}

#define MIX(a, b) a = (a ^ b >> 7) * 2654435761u + b;
#define MIX8 MIX(a, b) MIX(b, a) MIX(a, b) MIX(b, a) MIX(a, b) MIX(b, a) MIX(a, b) MIX(b, a)
#define MIX64 MIX8 MIX8 MIX8 MIX8 MIX8 MIX8 MIX8 MIX8

kernel void slot_from_hash(global uint* out, uint mask) {
    uint a = get_global_id(0), b = 1;
    MIX64 MIX64 MIX64
    if (b % 3 == 0) out[get_global_id(0) * 4 + (a & mask)] += b;
}

// The last group also takes what is left over.
kernel void leftovers(global uint* data, uint each, uint n, uint taker) {
    const uint group = get_group_id(0);
    for (uint k = get_local_id(0); k < each; k += get_local_size(0)) data[group * each + k] += group;
    if (group != taker) return;
    for (uint k = get_num_groups(0) * 100 + get_local_id(0); k < n; k += get_local_size(0)) data[k] += 7;
}

kernel void flat_tiles(global uint* image, int w, int across) {
    volatile int tile = get_group_id(0), lane = get_local_id(0);
    image[(tile / across * 4 + lane / 16) * w + tile % across * 16 + lane % 16] += tile;
}

#define PLANE(k) data[(k) * pitch + i] += (k);
#define PLANE10(k) \
    PLANE(k) PLANE(k + 1) PLANE(k + 2) PLANE(k + 3) PLANE(k + 4) PLANE(k + 5) PLANE(k + 6) \
        PLANE(k + 7) PLANE(k + 8) PLANE(k + 9)
#define PLANE50(k) PLANE10(k) PLANE10(k + 10) PLANE10(k + 20) PLANE10(k + 30) PLANE10(k + 40)

kernel void many_planes(global uint* data, int pitch) {
    const int i = get_global_id(0);
    PLANE50(0) PLANE50(50) PLANE50(100)
}

kernel void narrow_columns(global uint* data, int pitch, int rows) {
    for (int row = 1; row < rows; row++)
        data[row * pitch + get_global_id(0)] += data[(row - 1) * pitch + get_global_id(0)];
}

kernel void around_the_ring(global const uint* in, global uint* out, int n, int period) {
    const int i = get_global_id(0);
    out[(i + 1) % period] += in[(i + n - 1) % n] + in[(i + 3) & 2047];
}

kernel void sort_rows(global uint* rows, int pitch, int lowest) {
    global uint* row = rows + get_global_id(0) * pitch + 1;
    for (int next = 1; next < 7; next++) {
        const uint value = row[next];
        int k = next - 1;
        for (; k >= lowest && row[k] > value; k--) row[k + 1] = row[k];
        row[k + 1] = value;
    }
}

kernel void probe_own_table(global const uint* keys, global uint* tables, uint pitch) {
    const uint key = keys[get_global_id(0)];
    global uint* table = tables + get_global_id(0) * pitch;
    uint slot = key & 7;
    for (int tries = 0; tries < 8 && table[slot] % 2 == 1; tries++) slot = (slot + 1) & 7;
    table[slot] = key;
}

// Its two ends are too costly to follow, which must not hide the store that comes after.
kernel void search_sorted(global const uint* sorted, global uint* keys, int count) {
    for (int pass = 0; pass < 4; pass++) {
        int low = 0, high = count - 1;
        while (low < high) {
            const int middle = (low + high) / 2;
            if (sorted[middle] < keys[get_global_id(0)]) low = middle + 1;
            else high = middle;
        }
        keys[get_global_id(0)] ^= sorted[low];
    }
}
