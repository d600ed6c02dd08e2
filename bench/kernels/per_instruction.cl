// The built-ins that the FL benchmarks use, each as a kernel with one work-item for each byte.
#pragma OPENCL FP_CONTRACT OFF

#define FL_PARAMETERS \
    __global uchar *image, int3 size, int channels, float top, __global uchar *enabled

// Names the byte, and leaves it alone if its channel is off.
#define ENTER                       \
    const int i = get_global_id(0); \
    if (!enabled[i % channels]) return

#define T (image[i] / top)
#define X (i / channels % size.x)
#define Y (i / channels / size.x)

uchar wrap(float r) { return fabs(r) < 0x1p31f ? (uchar)(int)r : 0; }
uchar sat(float r) { return (uchar)fmin(fmax(r, 0.0f), 255.0f); }
float blend(float a, float b, float w) { return a * (1 - w) + b * w; }

float up(float t, float n) {
    float product = t;
    for (int k = 0; k < (int)n; ++k) product *= t;
    return product;
}

float down(float t, float n) { return 1 - up(1 - t, n); }

__kernel void Set_v(FL_PARAMETERS, float a) { ENTER; image[i] = wrap(a * top); }
__kernel void Add_c_v(FL_PARAMETERS, float a) { ENTER; image[i] = sat((T + a) * top); }
__kernel void Sub_c_v(FL_PARAMETERS, float a) { ENTER; image[i] = sat((T - a) * top); }
__kernel void Mul_c_v(FL_PARAMETERS, float a) { ENTER; image[i] = sat(T * a * top); }
__kernel void crush(FL_PARAMETERS, float n) { ENTER; image[i] = wrap(floor(n * T) / n * top); }
__kernel void Set_t(FL_PARAMETERS, __global uchar* other) { ENTER; image[i] = other[i]; }

__kernel void Add_c_t(FL_PARAMETERS, __global uchar* other) {
    ENTER;
    image[i] = sat((T + other[i] / top) * top);
}

__kernel void Mul_t(FL_PARAMETERS, __global uchar* other) {
    ENTER;
    image[i] = wrap(T * (other[i] / top) * top);
}

__kernel void Mix_vv(FL_PARAMETERS, float a, float b) {
    ENTER;
    image[i] = wrap(blend(T, a, b) * top);
}

__kernel void Mix_tv(FL_PARAMETERS, __global uchar* other, float b) {
    ENTER;
    image[i] = wrap(blend(T, other[i] / top, b) * top);
}

__kernel void Clamp_vv(FL_PARAMETERS, float a, float b) {
    ENTER;
    image[i] = wrap(fmin(fmax(T, a), b) * top);
}

__kernel void SmoothStartf_v(FL_PARAMETERS, float a) {
    ENTER;
    image[i] = wrap(blend(up(T, a), up(T, trunc(a) + 1), a - trunc(a)) * top);
}

__kernel void SmoothStopf_v(FL_PARAMETERS, float a) {
    ENTER;
    image[i] = wrap(blend(down(T, a), down(T, trunc(a) + 1), a - trunc(a)) * top);
}

__kernel void SmoothStep_vv(FL_PARAMETERS, float a, float b) {
    ENTER;
    image[i] = wrap(blend(up(T, a), down(T, b), T) * top);
}

__kernel void gradient_v(FL_PARAMETERS, float a, float b) {
    ENTER;
    image[i] = wrap(blend(a, b, (float)X / size.x) * top);
}

__kernel void point2d(FL_PARAMETERS, float x, float y, float radius) {
    ENTER;
    const float dx = (float)X / size.x - x;
    const float dy = (float)Y / size.y - y;
    const float apart = sqrt(dx * dx + dy * dy);
    if (apart <= radius) image[i] += wrap((1 - apart / radius) * top);
}

uint scramble(uint h) {
    h = (h ^ h >> 16) * 0x85EBCA6Bu;
    h = (h ^ h >> 13) * 0xC2B2AE35u;
    return h ^ h >> 16;
}

// For the seed 0.
__kernel void urnd(FL_PARAMETERS, uint stream) {
    ENTER;
    image[i] = scramble(scramble(scramble(stream)) + (uint)(i / channels) * 0x9E3779B9u) >> 24;
}

// `before` is a copy of the image.
__kernel void perlin(FL_PARAMETERS, float persistence, float octaves, __global uchar* before) {
    ENTER;
    const int x = X;
    const int y = Y;
    __global uchar* plane = before + i % channels;
    float sum = before[i];
    float amplitude = 1;
    float total = 0;
    for (int k = (int)octaves; k >= 1; --k) {
        const int period = 1 << k;
        const int x0 = x >> k << k;
        const int y0 = y >> k << k;
        const int x1 = (x0 + period) % size.x;
        const int row0 = y0 * size.x;
        const int row1 = (y0 + period) % size.y * size.x;
        const float fx = (float)(x - x0) / period;
        const uchar upper =
            sat(blend(plane[(row0 + x0) * channels], plane[(row0 + x1) * channels], fx));
        const uchar lower =
            sat(blend(plane[(row1 + x0) * channels], plane[(row1 + x1) * channels], fx));
        sum += sat(blend(upper, lower, (float)(y - y0) / period)) * amplitude;
        total += amplitude;
        amplitude *= persistence;
    }
    image[i] = sat(sum / total);
}
