// What depends on a pixel's position, or on its neighbours.

// A pixel is a word, since a loop that uses vectors is not vectorised.
static inline uint fl_byte(uint pixel, int k) { return pixel >> 8 * k & 255; }
static inline uint fl_pixel(uint a, uint b, uint c, uint d) { return a | b << 8 | c << 16 | d << 24; }

static inline uint fl_cap(uint sum) { return sum < 255 ? sum : 255; }
static inline float fl_length(float x, float y, float z) { return sqrt(x * x + y * y + z * z); }
static inline float fl_within(float at, float start, float size) { return start <= at && at <= start + size ? 1.0f : 0.0f; }
static inline float fl_disc(float distance, float r) { return distance <= r ? 1.0f : 0.0f; }
static inline float fl_cone(float distance, float r) { return distance <= r ? 1.0f - distance / r : 0.0f; }

static inline uint fl_old_point(uint p, float distance, float r) {
    const float glow = (1.0f - distance / r) * 255.0f;
    return fl_wrap((float)p + (glow > 0.0f ? fl_min(glow, 255.0f) : 0.0f));
}

static inline uint fl_random(uint key, uint j) {
    uint h = key + j * 0x9E3779B9u;
    h = (h ^ (h >> 16)) * 0x85EBCA6Bu;
    h = (h ^ (h >> 13)) * 0xC2B2AE35u;
    return h >> 24;
}

// The draw from (s, t) that follows `earlier` others.
static inline uint fl_draw(uint s, uint t, int earlier) {
    uint z = 0;
    for (int k = 0; k <= earlier; ++k) {
        z = 17 * s + 13123 * t;
        s = (z << 13) ^ z;
        t ^= z << 7;
    }
    return fl_wrap((float)(z * (15731 * z * z + 74323) + 871483) * 0x1p-32f * 255.0f);
}
static inline uint fl_hash_noise(uint a, uint b, uint j, int earlier) {
    return fl_draw((uint)((int)a >> 13) ^ (j >> 5), b - (a ^ j), earlier);
}

// Rounding never reverses an order, so the nearest of 27 copies of a point is that on each axis.
static inline float fl_nearest_square(float apart) {
    return fl_min(apart * apart, fl_min((apart - 1.0f) * (apart - 1.0f), (apart + 1.0f) * (apart + 1.0f)));
}
static inline uint fl_worley(global const uint* bytes, uint count, float max_distance, float u, float v) {
    float min_square = INFINITY;
    for (uint j = 0; j < count; ++j) {
        min_square = fl_min(min_square, fl_nearest_square(fl_unit(bytes[j]) - u) +
                                            fl_nearest_square(fl_unit(bytes[j + 1]) - v) +
                                            fl_nearest_square(fl_unit(bytes[j + 2])));
    }
    return fl_sat(fl_min(max_distance, sqrt(min_square)) / max_distance * 255.0f);
}

// Once for one component `c` of the source, and once for all four.
#define FL_NEIGHBOURS(N, AT)                                                                          \
    static inline float##N fl_lerp##N(float##N a, float##N b, float w) {                              \
        return convert_float##N(convert_int##N(a * (1.0f - w) + b * w));                              \
    }                                                                                                 \
    static inline float##N fl_smooth##N(global const uchar4* source, int c, int x, int y, int w,      \
                                        int h, uint octave) {                                         \
        const int period = 1 << octave;                                                               \
        const int x0 = x & -period, y0 = y & -period;                                                 \
        const int x1 = x0 + period < w ? x0 + period : (x0 + period) % w;                             \
        const int y1 = y0 + period < h ? y0 + period : (y0 + period) % h;                             \
        const float step = as_float((127 - octave) << 23);                                            \
        const float fx = (float)(x - x0) * step, fy = (float)(y - y0) * step;                         \
        return fl_lerp##N(fl_lerp##N(AT(y0 * w + x0), AT(y0 * w + x1), fx),                           \
                          fl_lerp##N(AT(y1 * w + x0), AT(y1 * w + x1), fx), fy);                      \
    }                                                                                                 \
    static inline float##N fl_perlin##N(global const uchar4* source, int c, int x, int y, int w,      \
                                        int h, float persistence, uint octaves) {                     \
        float##N sum = AT(y * w + x);                                                                 \
        float amplitude = 1.0f, total = 0.0f;                                                         \
        for (uint k = octaves; k > 0; --k) {                                                          \
            sum += fl_smooth##N(source, c, x, y, w, h, k) * amplitude;                                \
            total += amplitude;                                                                       \
            amplitude *= persistence;                                                                 \
        }                                                                                             \
        return sum / total;                                                                           \
    }                                                                                                 \
    static inline float##N fl_crop##N(global const uchar4* source, int c, int x, int y, int w, int h, \
                                      float column, float row) {                                      \
        return AT((int)fl_min(fl_max(row * (float)h, 0.0f), (float)(h - 1)) * w +                     \
                  (int)fl_min(fl_max(column * (float)w, 0.0f), (float)(w - 1)));                      \
    }
#define FL_ONE(i) (float)((global const uchar*)source)[4 * (i) + c]
#define FL_ALL(i) convert_float4(source[i])
FL_NEIGHBOURS(, FL_ONE)
FL_NEIGHBOURS(4, FL_ALL)
