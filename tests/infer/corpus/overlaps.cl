// Footprints that overlap, though with the usual arguments no group reads what another writes.

// Tiles of 8 x 8 on a diagonal of a matrix, each from the row above it and the column to its left.
kernel void diagonal_tiles(global uint* m, int pitch, int diagonal, int lean) {
    const int g = get_group_id(0), t = get_local_id(0);
    global uint* corner = m + (diagonal - lean * g) * 8 * pitch + g * 8;
    for (int row = 1; row <= 8; row++) corner[row * pitch + t + 1] += corner[t + 1] + corner[row * pitch];
}

// Each group changes a tile of the first row and one of the first column, by the tile at the corner.
kernel void beside_the_corner(global uint* m, int pitch, int first) {
    const int at = (get_group_id(0) + first) * 8, t = get_local_id(0);
    for (int k = 0; k < 8; k++) {
        m[k * pitch + at + t] += m[k * pitch + t];
        m[(at + k) * pitch + t] += m[t * pitch + k];
    }
}

kernel void beside_the_pivot(global uint* m, int pitch, int pivot, int skipped) {
    const int x = get_global_id(0), y = get_global_id(1);
    if (x != skipped && y != skipped) m[y * pitch + x] += m[y * pitch + pivot] * m[pivot * pitch + x];
}

kernel void transpose_in_place(global uint* m, int pitch, int past) {
    const int x = get_global_id(0), y = get_global_id(1);
    if (x >= y + past) return;
    const uint own = m[y * pitch + x];
    m[y * pitch + x] = m[x * pitch + y];
    m[x * pitch + y] = own;
}

// Structs of four fields.
kernel void from_neighbours(global uint* bodies, int n, int read, int written) {
    const int i = get_global_id(0);
    bodies[4 * i + written] = bodies[4 * max(i - 1, 0) + read] + bodies[4 * ((i + 1) % n) + read];
}

kernel void scatter_bytes(global const int* places, global uchar* out) {
    out[places[get_global_id(0)]] = get_global_id(0) / 3;
}

typedef struct {
    float weight;
    ushort count;
    uchar flag, unused;
} Entry;

kernel void scatter_fields(global const int* places, global Entry* out) {
    global Entry* const own = out + places[get_global_id(0)];
    own->weight = get_global_id(0);
    own->count = get_global_id(0);
    if (get_global_id(0) % 2) own->flag = 1;
}

// Two stores that race could leave a part of each.
kernel void scatter_unlike(global const int* places, global uint* out) {
    out[places[get_global_id(0)]] = 0x01010101;
    ((global uchar*)out)[places[get_global_id(0) ^ 1]] = 2;
}

kernel void scatter_and_add(global const int* places, global uint* out) {
    out[places[get_global_id(0)]] += 1;
}

// The flag follows the values in one array.
kernel void clip_and_flag(global uint* values, uint flag, uint limit) {
    if (values[get_global_id(0)] <= limit) return;
    values[get_global_id(0)] = limit;
    atomic_xchg(&values[flag], 1);
}

kernel void counts_and_extremes(global const int* values, global int* out, int sums, int peaks,
                                int pitch) {
    const int value = values[get_global_id(0)], bin = (value & 15) * pitch;
    atomic_add(&out[sums + bin], value);
    atomic_inc((global uint*)&out[sums + bin]);
    atomic_max(&out[peaks + bin], -value);
    atomic_xor(&out[100], value);
    atomic_min(&out[101], value);
    if (value == 12345) out[102] = 1;
}

// Rows by their starts and their lengths, which only the tables keep apart.
kernel void scale_segments(global const int* starts, global uint* values, int extra) {
    const int row = get_global_id(0), begin = starts[row];
    const int length = (starts[row + 1] - begin + extra) & 7;
    for (int k = 0; k < length; k++) values[begin + k] *= row;
}

// The group's items are dealt again, 16 to a row, to read a matrix that ends where the result starts.
kernel void after_its_input(global uint* all, int result) {
    const int lane = get_local_id(0) + 8 * get_local_id(1);
    uint sum = 0;
    for (int k = 0; k < 96; k += 8) sum += all[(k + lane / 16) * 64 + lane % 16 + get_group_id(1) * 16];
    all[result + get_global_id(1) * 40 + get_global_id(0)] = sum;
}
