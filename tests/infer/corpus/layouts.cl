// Ways to map items to elements.

kernel void grid_stride(global const float* in, global float* out, ulong n) {
    for (size_t i = get_global_id(0); i < n; i += get_global_size(0)) out[i] = 2 * in[i];
}

kernel void grid_stride_2d(global float* image, int w, int h) {
    for (int y = get_global_id(1); y < h; y += get_global_size(1)) {
        for (int x = get_global_id(0); x < w; x += get_global_size(0)) image[y * w + x] += x - y;
    }
}

kernel void chunks(global float* data, int n) {
    const int each = (n + get_global_size(0) - 1) / get_global_size(0);
    const int begin = get_global_id(0) * each, end = min(begin + each, n);
    for (int i = begin; i < end; i++) data[i] *= data[i];
}

kernel void four_at_a_time(global const float* in, global float* out, int n) {
    const int first = get_global_id(0) * 4;
    if (first + 4 <= n) {
        vstore4(vload4(0, in + first) + 1, 0, out + first);
    } else {
        for (int i = first; i < n; i++) out[i] = in[i] + 1;
    }
}

kernel void to_half(global const float4* in, global ushort* out) {
    vstore_half4(in[get_global_id(0)], get_global_id(0), (global half*)out);
}

kernel void reverse(global const uint* in, global uint* out, uint n) {
    const uint i = get_global_id(0);
    out[n - 1 - i] = in[i];
}

kernel void transpose(global const float* in, global float* out, int w, int h) {
    const int x = get_global_id(0), y = get_global_id(1);
    out[x * h + y] = in[y * w + x];
}

kernel void pad_rows(global const float* in, global float* out, uint w, uint pitch) {
    const uint i = get_global_id(0);
    out[i / w * pitch + i % w] = in[i];
}

kernel void add_bias(global float* tensor, global const float* bias, int channels, int area) {
    const int i = get_global_id(0);
    tensor[i] += bias[i / area % channels];
}

kernel void sum_down_columns(global float* matrix, int w, int h) {
    const int x = get_global_id(0);
    for (int y = 1; y < h; y++) matrix[y * w + x] += matrix[(y - 1) * w + x];
}

kernel void sum_back_along_rows(global float* matrix, int w) {
    global float* row = matrix + get_global_id(0) * w;
    for (int x = w - 2; x >= 0; x--) row[x] += row[x + 1];
}

kernel void to_planes(global const float4* pixels, global float* planes, int n) {
    const int i = get_global_id(0);
    planes[i] = pixels[i].x;
    planes[n + i] = pixels[i].y;
    planes[2 * n + i] = pixels[i].z;
}

kernel void gather(global const float* in, global const int* from, global float* out) {
    out[get_global_id(0)] = in[from[get_global_id(0)]];
}

kernel void scatter(global const float* in, global const int* to, global float* out) {
    out[to[get_global_id(0)]] = in[get_global_id(0)];
}

// One pass of a bitonic sort. The distance is a power of two.
kernel void compare_and_swap(global uint* keys, uint distance) {
    const uint i = get_global_id(0);
    const uint low = 2 * i - (i & (distance - 1)), high = low + distance;
    const uint a = keys[low], b = keys[high];
    keys[low] = min(a, b);
    keys[high] = max(a, b);
}

// One level of a breadth-first search.
kernel void visit_neighbours(global const int* starts, global const int* edges,
                             global const uchar* frontier, global uchar* reached) {
    const int node = get_global_id(0);
    if (!(frontier[node] & 1)) return;
    for (int e = starts[node]; e < starts[node + 1]; e++) reached[edges[e]] = 1;
}
