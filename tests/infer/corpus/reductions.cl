// Reductions, scans and histograms.

static float group_sum(float value, local float* scratch) {
    const uint lid = get_local_id(0);
    scratch[lid] = value;
    for (uint reach = get_local_size(0) / 2; reach > 0; reach >>= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lid < reach) scratch[lid] += scratch[lid + reach];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return scratch[0];
}

kernel void partial_sums(global const float* in, global float* sums, uint n, local float* scratch) {
    const uint i = get_global_id(0);
    const float sum = group_sum(i < n ? in[i] : 0, scratch);
    if (get_local_id(0) == 0) sums[get_group_id(0)] = sum;
}

kernel void partial_dots(global const float* x, global const float* y, global float* sums, int n,
                         local float* scratch) {
    float sum = 0;
    for (int i = get_global_id(0); i < n; i += get_global_size(0)) sum += x[i] * y[i];
    sum = group_sum(sum, scratch);
    if (!get_local_id(0)) sums[get_group_id(0)] = sum;
}

// One group for each row.
kernel void normalise_rows(global float* matrix, int cols, local float* scratch) {
    global float* row = matrix + get_group_id(0) * cols;
    float sum = 0;
    for (int c = get_local_id(0); c < cols; c += get_local_size(0)) sum += row[c];
    sum = group_sum(sum, scratch);
    for (int c = get_local_id(0); c < cols; c += get_local_size(0)) row[c] /= sum;
}

kernel void tile_maxima(global const uint* image, global uint* maxima) {
    local uint largest;
    const bool leads = get_local_id(0) == 0 && get_local_id(1) == 0;
    if (leads) largest = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_max(&largest, image[get_global_id(1) * get_global_size(0) + get_global_id(0)]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (leads) maxima[get_group_id(1) * get_num_groups(0) + get_group_id(0)] = largest;
}

kernel void scan_groups(global uint* data, global uint* totals, local uint* scratch) {
    const uint lid = get_local_id(0), size = get_local_size(0);
    scratch[lid] = data[get_global_id(0)];
    for (uint reach = 1; reach < size; reach *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        const uint before = lid >= reach ? scratch[lid - reach] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        scratch[lid] += before;
    }
    data[get_global_id(0)] = scratch[lid];
    if (lid == size - 1) totals[get_group_id(0)] = scratch[lid];
}

// Each group has twice as many elements as items.
kernel void add_totals(global uint* data, global const uint* totals) {
    const uint group = get_group_id(0), size = get_local_size(0);
    if (group == 0) return;
    const uint at = 2 * group * size + get_local_id(0);
    data[at] += totals[group - 1];
    data[at + size] += totals[group - 1];
}

kernel void histogram(global const uchar* in, global uint* bins) {
    atomic_inc(&bins[in[get_global_id(0)]]);
}

static void count_locally(global const uchar* in, int n, local uint* bins) {
    for (int b = get_local_id(0); b < 256; b += get_local_size(0)) bins[b] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = get_global_id(0); i < n; i += get_global_size(0)) atomic_inc(bins + in[i]);
    barrier(CLK_LOCAL_MEM_FENCE);
}

kernel void histogram_local(global const uchar* in, int n, global uint* bins) {
    local uint mine[256];
    count_locally(in, n, mine);
    for (int b = get_local_id(0); b < 256; b += get_local_size(0)) atomic_add(bins + b, mine[b]);
}

kernel void histogram_per_group(global const uchar* in, int n, global uint* bins) {
    local uint mine[256];
    count_locally(in, n, mine);
    for (int b = get_local_id(0); b < 256; b += get_local_size(0)) {
        bins[get_group_id(0) * 256 + b] = mine[b];
    }
}

kernel void extremes(global const int* in, volatile global int* least, volatile global int* most) {
    const int value = in[get_global_id(0)] - 500;
    atomic_min(least, value);
    atomic_max(most, value);
}

kernel void mark_seen(global const int* ids, global uint* bitmap) {
    const int id = ids[get_global_id(0)];
    atomic_or(&bitmap[id >> 5], 1u << (id & 31));
}

kernel void compact(global const uint* in, global uint* out, global uint* count) {
    const uint value = in[get_global_id(0)];
    if (value & 1) out[atomic_inc(count)] = value;
}

kernel void float_total(global const float* in, volatile global uint* total) {
    uint seen, next;
    do {
        seen = *total;
        next = as_uint(as_float(seen) + in[get_global_id(0)]);
    } while (atomic_cmpxchg(total, seen, next) != seen);
}
