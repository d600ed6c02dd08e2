// The formulas are written for plainness, and share nothing with the library's.

#include "builtins.hpp"

#include <algorithm>
#include <cmath>

namespace yoke::fl::reference {
namespace {

using Table = std::vector<Builtin>;
using S = const Site&;

float real(std::int64_t whole) {
    return static_cast<float>(whole);
}

int wrap(float r) {
    return std::abs(r) < 0x1p31F ? static_cast<std::uint8_t>(static_cast<std::int32_t>(r)) : 0;
}

int sat(float r) {
    return std::isnan(r) ? 0 : static_cast<int>(std::clamp(r, 0.F, 255.F));
}

float mix(float a, float b, float w) {
    return a * (1 - w) + b * w;
}

int lerp(int a, int b, float w) {
    return sat(mix(real(a), real(b), w));
}

float length(float x, float y, float z) {
    return std::sqrt(x * x + y * y + z * z);
}

/// It stops early once the product no longer changes, so that a huge n ends.
float up(float t, float n) {
    float product = t;
    for (auto left = static_cast<std::int64_t>(n); left > 0 && product * t != product; --left)
        product *= t;
    return product;
}

float down(float t, float n) {
    return 1 - up(1 - t, n);
}

float between_powers(float (*power)(float, float), float t, float a) {
    return mix(power(t, a), power(t, std::trunc(a) + 1), a - std::trunc(a));
}

float bezier(float t, float a, float b) {
    const float s = 1 - b;
    return 3 * t * (s * s) * b + 3 * a * s * (b * b) * (b * b * b);
}

float clamp_rescale(float t, float a, float b) {
    if (t < a) return 0;
    return t > b ? 1 : t - a / (b - a);
}

struct Curve {
    const char* name;
    std::size_t operands;
    float (*f)(float t, float a, float b);
    bool can_saturate = true;
};

std::vector<Curve> curves() {
    using F = float;
    return {
        {"Flip", 0, [](F t, F, F) { return 1 - t; }},
        {"SelfAdd", 0, [](F t, F, F) { return t + t; }},
        {"SelfMul", 0, [](F t, F, F) { return t * t; }},
        {"Slerp", 0, [](F t, F, F) { return t * t; }},
        {"SelfSin", 0, [](F t, F, F) { return std::sin(t); }},
        {"Arch2", 0, [](F t, F, F) { return (1 - t) * t; }},
        {"SmoothStartArch3", 0, [](F t, F, F) { return (1 - t) * t * t; }},
        {"SmoothStopArch3", 0, [](F t, F, F) { return (1 - t) * t * (1 - t); }},
        {"SmoothStepArch4", 0, [](F t, F, F) { return (1 - t) * t * t * (1 - t); }},
        {"Set", 1, [](F, F a, F) { return a; }},
        {"Add", 1, [](F t, F a, F) { return t + a; }},
        {"Sub", 1, [](F t, F a, F) { return t - a; }},
        {"Mul", 1, [](F t, F a, F) { return t * a; }},
        {"Scale", 1, [](F t, F a, F) { return t * a; }},
        {"Div", 1, [](F t, F a, F) { return t / a; }},
        {"Mod", 1, [](F t, F a, F) { return std::fmod(t, a); }},
        {"Min", 1, [](F t, F a, F) { return std::min(t, a); }},
        {"Max", 1, [](F t, F a, F) { return std::max(t, a); }},
        {"Sin", 1, [](F, F a, F) { return std::sin(a); }},
        {"SmoothStartf", 1, [](F t, F a, F) { return between_powers(up, t, a); }},
        {"SmoothStopf", 1, [](F t, F a, F) { return between_powers(down, t, a); }},
        {"BellCurve", 1, [](F t, F a, F) { return up(t, a) * down(t, a); }},
        {"Mix", 2, mix},
        {"SmoothStep", 2, [](F t, F a, F b) { return mix(up(t, a), down(t, b), t); }},
        {"NormalizedBezier", 2, bezier},
        {"Clamp", 2, [](F t, F a, F b) { return std::min(std::max(t, a), b); }, false},
        {"ClampRescale", 2, clamp_rescale, false},
    };
}

Builtin form_of(const Curve& curve, const std::string& letters, bool saturates) {
    const std::string name =
        std::string(curve.name) + (saturates ? "_c" : "") + (letters.empty() ? "" : "_") + letters;
    if (name == "Set_t") return {name, letters, [](S s) { return s.other(0); }};
    return {name, letters, [=](S s) {
                const auto operand = [&](std::size_t k) {
                    if (k >= letters.size()) return 0.F;
                    return letters[k] == 'v' ? s.real(k) : real(s.other(k)) / 255;
                };
                const float scaled = curve.f(real(s.own()) / 255, operand(0), operand(1)) * 255;
                return saturates ? sat(scaled) : wrap(scaled);
            }};
}

void add_curves(Table& table) {
    const std::vector<std::vector<std::string>> forms{{""}, {"v", "t"}, {"vv", "tv", "vt", "tt"}};
    for (const Curve& curve : curves()) {
        for (const std::string& letters : forms[curve.operands]) {
            table.push_back(form_of(curve, letters, false));
            if (curve.can_saturate) table.push_back(form_of(curve, letters, true));
        }
    }
}

// A shape's geometry starts at argument k.

bool spans(float start, float extent, float position) {
    return start <= position && position <= start + extent;
}

float rect(S s, std::size_t k) {
    return real(spans(s.real(k), s.real(k + 2), s.u()) &&
                spans(s.real(k + 1), s.real(k + 3), s.v()));
}

float box(S s, std::size_t k) {
    return real(spans(s.real(k), s.real(k + 3), s.u()) &&
                spans(s.real(k + 1), s.real(k + 4), s.v()) &&
                spans(s.real(k + 2), s.real(k + 5), 0));
}

template <std::size_t axes, bool fades>
float ball(S s, std::size_t k) {
    const float distance =
        length(s.u() - s.real(k), s.v() - s.real(k + 1), axes == 3 ? s.real(k + 2) : 0);
    const float radius = s.real(k + axes);
    if (distance > radius) return 0;
    return fades ? 1 - distance / radius : 1;
}

struct Shape {
    std::string name;
    std::size_t numbers;
    float (*coverage)(S, std::size_t);
    bool is_round = false;
    bool is_point = false;
};

void add_drawing(Table& table, const Shape& shape, const std::string& name, bool has_value) {
    const std::string signature(shape.numbers + (has_value || name == "box1" ? 1 : 0), 'v');
    const auto ink = [=](S s) {
        return shape.coverage(s, 0) * (has_value ? s.real(shape.numbers) : 1) * 255;
    };
    table.push_back({name, signature,
                     [=](S s) { return ((shape.is_round ? s.own() : 0) + wrap(ink(s))) % 256; }});
    table.push_back({name + "c", signature,
                     [=](S s) { return (s.own() + std::min(s.own() + sat(ink(s)), 255)) % 256; }});
}

void add_shapes(Table& table) {
    const std::vector<Shape> shapes{{"rect", 4, rect},
                                    {"box", 6, box},
                                    {"circle", 3, ball<2, false>, true},
                                    {"sphere", 4, ball<3, false>, true},
                                    {"point2d", 3, ball<2, true>, true, true},
                                    {"point3d", 4, ball<3, true>, true, true}};
    for (const Shape& shape : shapes) {
        add_drawing(table, shape, shape.name, !shape.is_point);
        if (!shape.is_point) add_drawing(table, shape, shape.name + "1", false);
        std::string signature(1 + shape.numbers, 'v');
        signature[0] = 't';
        table.push_back({"clip_" + shape.name, signature,
                         [=](S s) { return wrap(real(s.other(0)) * shape.coverage(s, 1)); }});
        table.push_back({"cut_" + shape.name, signature,
                         [=](S s) { return wrap(real(s.other(0)) * (1 - shape.coverage(s, 1))); }});
    }
}

int crush(S s) {
    return wrap(std::floor(s.real(0) * (real(s.own()) / 255)) / s.real(0) * 255);
}

int blur(S s, const std::string& axes) {
    const auto radius = static_cast<std::int64_t>(s.real(1));
    const auto window = [&](char axis, std::int64_t position, std::int64_t extent) {
        if (axes.find(axis) == std::string::npos) return std::pair(position, position + 1);
        return std::pair(std::max<std::int64_t>(position - radius, 0),
                         std::min(position + radius, extent));
    };
    const auto [left, right] = window('x', s.x, s.width);
    const auto [top, bottom] = window('y', s.y, s.height);
    const auto [front, back] = window('z', 0, 1);
    const Bytes& source = s.buffer(0);
    std::int64_t sum = 0;
    for (auto z = front; z < back; ++z)
        for (auto y = top; y < bottom; ++y)
            for (auto x = left; x < right; ++x) sum += s.at(source, x, y);
    float divisor = 1;
    for (std::size_t axis = 0; axis < axes.size(); ++axis) divisor = divisor * s.real(1) * 2;
    return wrap(real(sum) / divisor);
}

int crop(S s) {
    const auto place = [](float fraction, std::int64_t extent) {
        return static_cast<std::int64_t>(
            std::clamp(fraction * real(extent), 0.F, real(extent - 1)));
    };
    return s.at(s.buffer(0), place(s.real(1) + s.u() * s.real(4), s.width),
                place(s.real(2) + s.v() * s.real(5), s.height));
}

int smoothed(S s, std::int64_t octave) {
    const std::int64_t period = std::int64_t{1} << octave;
    const std::int64_t x0 = s.x / period * period;
    const std::int64_t y0 = s.y / period * period;
    const auto along = [&](std::int64_t y) {
        return lerp(s.at(*s.active, x0, y), s.at(*s.active, (x0 + period) % s.width, y),
                    real(s.x - x0) / real(period));
    };
    return lerp(along(y0), along((y0 + period) % s.height), real(s.y - y0) / real(period));
}

int perlin(S s) {
    float sum = real(s.own());
    float amplitude = 1;
    float total = 0;
    for (std::int64_t octave = s.integer(1); octave >= 1; --octave) {
        sum += real(smoothed(s, octave)) * amplitude;
        total += amplitude;
        amplitude *= s.real(0);
    }
    return sat(sum / total);
}

int worley(S s) {
    const Bytes& bytes = s.buffer(0);
    const auto coordinate = [&](std::int64_t j) {
        return j < std::ssize(bytes) ? real(bytes[j]) / 255 : 0;
    };
    float min_distance = s.real(2);
    // Every point from the array's end on is the origin.
    for (std::int64_t j = 0; j < std::min<std::int64_t>(s.integer(1), std::ssize(bytes) + 1); ++j) {
        const float x = coordinate(j) - s.u();
        const float y = coordinate(j + 1) - s.v();
        const float z = coordinate(j + 2);
        for (const float ex : {-1.F, 0.F, 1.F})
            for (const float ey : {-1.F, 0.F, 1.F})
                for (const float ez : {-1.F, 0.F, 1.F})
                    min_distance = std::min(min_distance, length(x + ex, y + ey, z + ez));
    }
    return sat(min_distance / s.real(2) * 255);
}

struct HashNoise {
    std::uint32_t s;
    std::uint32_t t;

    int draw() {
        const std::uint32_t z = 17 * s + 13123 * t;
        s = (z << 13) ^ z;
        t ^= z << 7;
        return wrap(real(z * (15731 * z * z + 74323) + 871483) * 0x1p-32F * 255);
    }
};

std::uint32_t pixel_of(S s) {
    return static_cast<std::uint32_t>(s.y * s.width + s.x);
}

HashNoise seeded_noise(S s) {
    const std::uint32_t j = 4 * pixel_of(s);
    return {static_cast<std::uint32_t>(s.integer(0) >> 13) ^ (j >> 5),
            static_cast<std::uint32_t>(s.integer(1) - (s.integer(0) ^ j))};
}

int noise_by_channel(S s) {
    HashNoise noise = seeded_noise(s);
    for (unsigned earlier = 0; earlier < s.channel; ++earlier)
        if (s.mask >> earlier & 1) noise.draw();
    return noise.draw();
}

int rescale_levels(S s) {
    const int low = wrap(255 * s.real(0));
    const int high = wrap(255 * s.real(1));
    const int range = (high - low + 256) % 256;
    if (s.own() < low) return 0;
    if (s.own() > high) return 255;
    return (s.own() - (range == 0 ? 0 : low / range) + 256) % 256;
}

int limit_levels(S s) {
    return wrap(std::min(std::max(real(s.own()), s.real(0) * 255), s.real(1) * 255));
}

float distance_in_pixels(S s) {
    return length(s.real(0) * real(s.width) - real(s.x), s.real(1) * real(s.height) - real(s.y),
                  s.real(2) * 4);
}

int older_circle(S s) {
    return distance_in_pixels(s) <= s.real(3) * real(s.width) ? 255 : s.own();
}

int older_point(S s) {
    const float glow = (1 - distance_in_pixels(s) / (s.real(3) * real(s.width))) * 255;
    return wrap(real(s.own()) + (std::isnan(glow) ? 0 : std::clamp(glow, 0.F, 255.F)));
}

Table older_builtins() {
    return {
        {"set", "t", [](S s) { return s.other(0); }},
        {"add", "t", [](S s) { return (s.own() + s.other(0)) % 256; }},
        {"addc", "t", [](S s) { return std::min(s.own() + s.other(0), 255); }},
        {"sub", "t", [](S s) { return (s.own() - s.other(0) + 256) % 256; }},
        {"mul", "t", [](S s) { return wrap(real(s.own()) * (real(s.other(0)) / 255)); }},
        {"div", "t", [](S s) { return wrap(real(s.own()) / (real(s.other(0)) / 255)); }},
        {"mod", "t", [](S s) { return s.other(0) == 0 ? 0 : s.own() % s.other(0); }},
        {"mixt", "tt", [](S s) { return lerp(s.own(), s.other(0), real(s.other(1)) / 255); }},
        {"invert", "", [](S s) { return 255 - s.own(); }},
        {"setv", "v", [](S s) { return wrap(s.real(0) * 255); }},
        {"addv", "v", [](S s) { return wrap(real(s.own()) + s.real(0) * 255); }},
        {"addvc", "v", [](S s) { return sat(real(s.own()) + std::trunc(s.real(0) * 255)); }},
        {"subv", "v", [](S s) { return wrap(real(s.own()) - s.real(0) * 255); }},
        {"mulv", "v", [](S s) { return wrap(real(s.own()) * s.real(0)); }},
        {"divv", "v", [](S s) { return wrap(real(s.own()) / s.real(0)); }},
        {"modv", "v", [](S s) { return wrap(std::fmod(real(s.own()), s.real(0))); }},
        {"mixv", "tv", [](S s) { return lerp(s.own(), s.other(0), s.real(1)); }},
        {"adjustlevel", "vv", limit_levels},
        {"adjustlevelrescale", "vv", rescale_levels},
        {"circle", "vvvv", older_circle},
        {"point", "vvvv", older_point},
        {"rnd_gpu", "",
         [](S s) {
             return HashNoise{pixel_of(s), s.channel}.draw();
         }},
        {"urnd_gpu", "",
         [](S s) {
             return HashNoise{pixel_of(s), 1}.draw();
         }},
    };
}

Table make_table() {
    Table table{
        {"gradient_v", "vv", [](S s) { return wrap(mix(s.real(0), s.real(1), s.u()) * 255); }},
        {"gradient_h", "vv", [](S s) { return wrap(mix(s.real(0), s.real(1), s.v()) * 255); }},
        {"gradient_d", "vv", [](S s) { return wrap(s.real(0) * 255); }},
        {"crush", "v", crush},
        {"rnd_gpu", "ii", noise_by_channel},
        {"urnd_gpu", "ii", [](S s) { return seeded_noise(s).draw(); }},
        {"crop", "tvvvvvv", crop},
        {"smooth", "o", [](S s) { return smoothed(s, s.integer(0)); }},
        {"perlin", "vo", perlin},
        {"worley", "anv", worley},
    };
    for (const std::string axes : {"x", "y", "z", "xy", "yz", "xz", "xyz"})
        table.push_back({"blur_" + axes, "tv", [=](S s) { return blur(s, axes); }});
    add_shapes(table);
    add_curves(table);
    for (Builtin& builtin : older_builtins()) {
        builtin.is_older = true;
        table.push_back(builtin);
    }
    return table;
}

}  // namespace

const std::vector<Builtin>& builtins() {
    static const Table table = make_table();
    return table;
}

}  // namespace yoke::fl::reference
