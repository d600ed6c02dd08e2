// Six stages that turn pictures into frames of a film. Pixels are RGBA bytes, and the arithmetic is
// on integers, so every device gives the same bytes.

// x and y are in 256ths of a pixel.
uint4 bilinear(global const uchar4* picture, int w, int h, int x, int y) {
    const int left = clamp(x >> 8, 0, w - 1), right = clamp((x >> 8) + 1, 0, w - 1);
    const int top = clamp(y >> 8, 0, h - 1), bottom = clamp((y >> 8) + 1, 0, h - 1);
    const uint fx = x & 255, fy = y & 255;
    const uint4 upper = convert_uint4(picture[top * w + left]) * (256 - fx) +
                        convert_uint4(picture[top * w + right]) * fx;
    const uint4 lower = convert_uint4(picture[bottom * w + left]) * (256 - fx) +
                        convert_uint4(picture[bottom * w + right]) * fx;
    return (upper * (256 - fy) + lower * fy) >> 16;
}

kernel void resize(global const uchar4* in, int in_w, int in_h, global uchar4* out, int w, int h) {
    const int x = get_global_id(0), y = get_global_id(1);
    const int step_x = ((long)in_w << 16) / w, step_y = ((long)in_h << 16) / h;
    out[y * w + x] = convert_uchar4(bilinear(in, in_w, in_h, (long)x * step_x >> 8, (long)y * step_y >> 8));
}

kernel void grey_out(global ushort4* trail) {
    trail[get_global_id(0)] = (ushort4)(128 << 8, 128 << 8, 128 << 8, 255 << 8);
}

// Each frame keeps a quarter of those before it. A gain of 256 changes nothing.
kernel void expose(global const uchar4* in, int gain, global ushort4* trail, global uchar4* out, int w) {
    const int i = get_global_id(1) * w + get_global_id(0);
    const uint4 lit = min(convert_uint4(in[i]) * (uint4)(gain, gain, gain, 256), 65535u);
    const uint4 mixed = (3 * lit + convert_uint4(trail[i])) >> 2;
    trail[i] = convert_ushort4(mixed);
    out[i] = convert_uchar4(mixed >> 8);
}

constant uint bell[7] = {1, 6, 15, 20, 15, 6, 1};

kernel void blur_rows(global const uchar4* in, global uchar4* out, int w) {
    const int x = get_global_id(0), y = get_global_id(1);
    uint4 sum = 32;
    for (int k = 0; k < 7; ++k) sum += bell[k] * convert_uint4(in[y * w + clamp(x + k - 3, 0, w - 1)]);
    out[y * w + x] = convert_uchar4(sum >> 6);
}

kernel void blur_columns(global const uchar4* in, global uchar4* out, int w, int h) {
    const int x = get_global_id(0), y = get_global_id(1);
    uint4 sum = 32;
    for (int k = 0; k < 7; ++k) sum += bell[k] * convert_uint4(in[clamp(y + k - 3, 0, h - 1) * w + x]);
    out[y * w + x] = convert_uchar4(sum >> 6);
}

// `turn` is the angle's cosine and sine, in 4096ths.
kernel void rotate_about_centre(global const uchar4* in, int2 turn, global uchar4* out, int w, int h) {
    const int x = get_global_id(0), y = get_global_id(1);
    const int dx = x - w / 2, dy = y - h / 2;
    const int from_x = (w / 2 << 8) + ((dx * turn.x + dy * turn.y) >> 4);
    const int from_y = (h / 2 << 8) + ((dy * turn.x - dx * turn.y) >> 4);
    out[y * w + x] = convert_uchar4(bilinear(in, w, h, from_x, from_y));
}

kernel void blend(global const uchar4* in, global const uchar4* overlay, global uchar4* out, int w) {
    const int i = get_global_id(1) * w + get_global_id(0);
    const uint4 over = convert_uint4(overlay[i]);
    out[i] = convert_uchar4((convert_uint4(in[i]) * (255 - over.w) + over * over.w) / 255);
}

// Raises the contrast, and darkens the corners.
kernel void finish(global const uchar4* in, global uchar4* out, int w, int h) {
    const int x = get_global_id(0), y = get_global_id(1);
    const int u = (2 * x - w) * 256 / w, v = (2 * y - h) * 256 / h;
    const uint4 flat = convert_uint4(in[y * w + x]);
    const uint4 steep = (flat + flat * flat * (765 - 2 * flat) / 65025) / 2;
    const uint4 shaded = steep * (uint)(256 - (u * u + v * v) / 1024) >> 8;
    out[y * w + x] = (uchar4)(convert_uchar3(shaded.xyz), 255);
}
