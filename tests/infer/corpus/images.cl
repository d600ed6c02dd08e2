// Image filters, on buffers.

#define XY ((int2)(get_global_id(0), get_global_id(1)))

static float4 sample_clamped(global const float4* image, int2 at, int2 size) {
    at = clamp(at, (int2)(0), size - 1);
    return image[at.y * size.x + at.x];
}

kernel void to_grey(global const uchar4* in, global uchar* out, int w, int h) {
    const int2 at = XY;
    if (at.x >= w || at.y >= h) return;
    const float4 pixel = convert_float4(in[mad24(at.y, w, at.x)]);
    out[mad24(at.y, w, at.x)] = convert_uchar_sat(dot(pixel.xyz, (float3)(0.3f, 0.6f, 0.1f)));
}

kernel void box_blur(global const float4* in, global float4* out, int2 size, int radius) {
    const int2 at = XY;
    if (any(at >= size)) return;
    float4 sum = 0;
    for (int dy = -radius; dy <= radius; dy++) {
        for (int dx = -radius; dx <= radius; dx++) {
            sum += sample_clamped(in, at + (int2)(dx, dy), size);
        }
    }
    out[at.y * size.x + at.x] = sum;
}

kernel void sobel_pitched(global const uchar* in, int in_pitch, global uchar* out, int out_pitch) {
    const int x = get_global_id(0) + 1, y = get_global_id(1) + 1;
    global const uchar* up = in + (y - 1) * in_pitch + x;
    global const uchar* row = up + in_pitch;
    global const uchar* down = row + in_pitch;
    const int gx = up[1] - up[-1] + 2 * (row[1] - row[-1]) + down[1] - down[-1];
    const int gy = down[-1] - up[-1] + 2 * (down[0] - up[0]) + down[1] - up[1];
    out[y * out_pitch + x] = min(abs(gx) + abs(gy), 255u);
}

// The pitch and the start of the region are in bytes.
kernel void gain_in_region(global uchar* bytes, int pitch, int start, float gain) {
    global float* row = (global float*)(bytes + mad24((int)get_global_id(1), pitch, start));
    row[get_global_id(0)] = gain * (as_uint(row[get_global_id(0)]) & 0xff);
}

kernel void swap_red_and_blue(global uchar* rgb) {
    const size_t i = get_global_id(0);
    vstore3(vload3(i, rgb).zyx, i, rgb);
}

kernel void halve(global const float4* in, global float4* out, int2 size) {
    const int2 at = XY;
    out[at.y * (size.x / 2) + at.x] =
        sample_clamped(in, 2 * at, size) + sample_clamped(in, 2 * at + 1, size);
}

kernel void enlarge(global const float* in, global float* out, int w) {
    const int x = get_global_id(0), y = get_global_id(1);
    const float value = in[y * w + x];
    const int corner = 2 * y * 2 * w + 2 * x;
    out[corner] = out[corner + 1] = value;
    out[corner + 2 * w] = out[corner + 2 * w + 1] = value;
}

kernel void flip_vertically(global const uchar4* in, global uchar4* out) {
    const size_t w = get_global_size(0), h = get_global_size(1);
    const size_t x = get_global_id(0), y = get_global_id(1);
    out[(h - 1 - y) * w + x] = in[y * w + x];
}

kernel void mirror_in_place(global uint* image, int w) {
    global uint* row = image + get_global_id(1) * w;
    const int x = get_global_id(0);
    const uint left = row[x];
    row[x] = row[w - 1 - x];
    row[w - 1 - x] = left;
}

kernel void rotate_image(global const float4* in, global float4* out, int2 size, float c, float s) {
    const int2 at = XY;
    const float2 p = convert_float2(at - size / 2);
    const int2 from = convert_int2((float2)(c * p.x - s * p.y, s * p.x + c * p.y)) + size / 2;
    out[at.y * size.x + at.x] = sample_clamped(in, from, size);
}

kernel void apply_curve(global uchar* pixels, constant uchar* curve, int channels) {
    const int first = get_global_id(0) * channels;
    for (int c = 0; c < channels; c++) pixels[first + c] = curve[pixels[first + c]];
}

kernel void mandelbrot(global ushort* counts, int w, float scale, int limit) {
    const int2 at = XY;
    const float2 c = convert_float2(at) * scale - (float2)(2, 1);
    float2 z = 0;
    int count = 0;
    while (count < limit && dot(z, z) < 4) {
        z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
        count++;
    }
    counts[at.y * w + at.x] = count;
}
