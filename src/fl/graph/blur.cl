// Sums over a window from `low` up to `high` beside each pixel. An item slides it along RUN pixels.
// Only CPUs, which have a span, are given items past the end of a row.

kernel void blur_rows(global const uchar4* in, global uint4* sums, int w, int low, int high) {
    const int first = get_global_id(0) * RUN, row = get_global_id(1) * w;
    if (FL_SPAN > 1 && first >= w) return;
    uint4 sum = 0;
    for (int x = max(first + low, 0); x < min(first + high, w); ++x) sum += convert_uint4(in[row + x]);
    for (int x = first; x < min(first + RUN, w); ++x) {
        sums[row + x] = sum;
        if (x + high < w) sum += convert_uint4(in[row + x + high]);
        if (x + low >= 0) sum -= convert_uint4(in[row + x + low]);
    }
}

kernel void blur_columns(global const uint4* sums, global uchar4* out, int w, int h, int low,
                         int high, global const uint* words, int top) {
    const float divisor = as_float(words[0]);
    const int x = get_global_id(0), first = top + get_global_id(1) * RUN;
    if (FL_SPAN > 1 && x >= w) return;
    ulong4 sum = 0;
    for (int y = max(first + low, 0); y < min(first + high, h); ++y) sum += convert_ulong4(sums[y * w + x]);
    for (int y = first; y < min(first + RUN, h); ++y) {
        const float4 mean = convert_float4(sum) / divisor;
        out[y * w + x] = (uchar4)(fl_wrap(mean.x), fl_wrap(mean.y), fl_wrap(mean.z), fl_wrap(mean.w));
        if (y + high < h) sum += convert_ulong4(sums[(y + high) * w + x]);
        if (y + low >= 0) sum -= convert_ulong4(sums[(y + low) * w + x]);
    }
}
