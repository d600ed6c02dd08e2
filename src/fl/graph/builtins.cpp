#include "fl/graph/builtins.hpp"

#include <cmath>
#include <limits>

#include <fmt/core.h>

namespace yoke::fl::detail {
namespace {

using uint = std::uint32_t;
using std::fabs;
using std::fmod;
using std::trunc;
#define FORMULA(name) \
    float fl_##name([[maybe_unused]] float t, [[maybe_unused]] float a, [[maybe_unused]] float b)
#include "fl/graph/formulas.cl"

// Devices differ in their sines, so these are only ever tables.
FORMULA(SelfSin) {
    return std::sin(t);
}
FORMULA(Sin) {
    return std::sin(a);
}
#undef FORMULA

using Kind = Builtin::Kind;

/// By letter: a number `v`, a buffer `t`, an array `a`, an integer `i`, or an octave `o`.
std::vector<Slot> slots_of(std::string_view letters) {
    using Limits = std::numeric_limits<std::int32_t>;
    std::vector<Slot> slots;
    for (const char letter : letters) {
        Slot& slot = slots.emplace_back();
        if (letter == 't') slot = {Slot::Kind::buffer};
        if (letter == 'a') slot = {Slot::Kind::array};
        if (letter == 'i') slot = {Slot::Kind::integer, Limits::min(), Limits::max()};
        if (letter == 'o') slot = {Slot::Kind::integer, 0, 30};
    }
    return slots;
}

class Catalogue {
public:
    Builtins build() && {
        add_family();
        add_shapes();
        add_neighbours();
        add_noise();
        add_older();
        return std::move(all_);
    }

private:
    struct Function {
        std::string_view name;
        std::string_view on_device;
        float (*on_host)(float, float, float);
    };

    Builtin& add(std::string name, std::string_view letters, std::string text,
                 Kind kind = Kind::element) {
        return all_.emplace(std::move(name), Builtin{kind, slots_of(letters), std::move(text)})
            ->second;
    }
    void add_table(std::string name, std::string_view letters, Builtin::Formula formula,
                   Kind kind = Kind::table) {
        add(std::move(name), letters, {}, kind).formula = std::move(formula);
    }

    void add_form(const Function& function, std::string_view letters, bool saturates) {
        const std::string name = fmt::format("{}{}{}{}", function.name, saturates ? "_c" : "",
                                             letters.empty() ? "" : "_", letters);
        const auto finish = saturates ? fl_sat : fl_wrap;
        const auto f = function.on_host;
        const bool ignores_active = f == fl_Set || f == fl_Sin;
        if (name == "Set_t") {
            add(name, letters, {}, Kind::copy);
        } else if (letters.find('t') == std::string_view::npos) {
            add_table(
                name, letters,
                [=](uint p, float a, float b) { return finish(f(fl_unit(p), a, b) * 255); },
                ignores_active ? Kind::constant : Kind::table);
        } else if (ignores_active) {
            add_table(
                name, letters,
                [=](uint o, float, float) { return finish(f(0, fl_unit(o), 0) * 255); },
                Kind::operand_table);
        } else {
            const auto operand = [&](std::size_t k) -> std::string {
                if (k >= letters.size()) return "0.0f";
                return letters[k] == 't' ? fmt::format("fl_unit(${})", k) : fmt::format("${}", k);
            };
            add(name, letters,
                fmt::format("fl_{}(fl_{}(fl_unit($p), {}, {}) * 255.0f)",
                            saturates ? "sat" : "wrap", function.on_device, operand(0),
                            operand(1)));
        }
    }

    void add_functions(std::initializer_list<Function> functions,
                       std::initializer_list<std::string_view> forms, bool may_saturate = true) {
        for (const Function& function : functions) {
            for (const std::string_view letters : forms) {
                add_form(function, letters, false);
                if (may_saturate) add_form(function, letters, true);
            }
        }
    }

    void add_family() {
#define F(name) Function{#name, #name, fl_##name}
        add_functions({F(Flip),
                       F(SelfAdd),
                       F(SelfMul),
                       {"Slerp", "SelfMul", fl_SelfMul},
                       F(SelfSin),
                       F(Arch2),
                       F(SmoothStartArch3),
                       F(SmoothStopArch3),
                       F(SmoothStepArch4)},
                      {""});
        add_functions({F(Set),
                       F(Add),
                       F(Sub),
                       F(Mul),
                       {"Scale", "Mul", fl_Mul},
                       F(Div),
                       F(Mod),
                       F(Min),
                       F(Max),
                       F(Sin),
                       F(SmoothStartf),
                       F(SmoothStopf),
                       F(BellCurve)},
                      {"v", "t"});
        add_functions({F(Mix), F(SmoothStep), F(NormalizedBezier)}, {"vv", "vt", "tv", "tt"});
        add_functions({F(Clamp), F(ClampRescale)}, {"vv", "vt", "tv", "tt"}, false);
#undef F
        add("gradient_v", "vv", "fl_wrap(fl_mix($0, $1, u) * 255.0f)");
        add("gradient_h", "vv", "fl_wrap(fl_mix($0, $1, v) * 255.0f)");
        add_table(
            "gradient_d", "vv", [](uint, float a, float) { return fl_wrap(a * 255); },
            Kind::constant);
        add_table("crush", "v", [](uint p, float n, float) {
            return fl_wrap(std::floor(n * fl_unit(p)) / n * 255);
        });
    }

    /// `coverage` has {0} and on for the geometry.
    void add_shape(std::string_view name, std::size_t geometry, std::string_view coverage) {
        const auto from = [&](std::size_t first) {
            const auto at = [&](std::size_t k) { return fmt::format("${}", first + k); };
            return fmt::format(fmt::runtime(coverage), at(0), at(1), at(2), at(3), at(4), at(5));
        };
        const std::string letters(geometry, 'v');
        add(fmt::format("clip_{}", name), 't' + letters,
            fmt::format("fl_wrap((float)$0 * ({}))", from(1)));
        add(fmt::format("cut_{}", name), 't' + letters,
            fmt::format("fl_wrap((float)$0 * (1.0f - {}))", from(1)));

        const bool replaces = name == "rect" || name == "box";
        const auto add_forms = [&](std::string_view suffix, std::size_t count,
                                   const std::string& value) {
            const std::string level = fmt::format("{} * {} * 255.0f", from(0), value);
            add(fmt::format("{}{}", name, suffix), std::string(count, 'v'),
                fmt::format(fmt::runtime(replaces ? "fl_wrap({})" : "($p + fl_wrap({})) & 255"),
                            level))
                .dialect =
                name == "circle" && suffix.empty() ? std::optional(Dialect::newer) : std::nullopt;
            add(fmt::format("{}{}c", name, suffix), std::string(count, 'v'),
                fmt::format("($p + fl_cap($p + fl_sat({}))) & 255", level));
        };
        if (name.starts_with("point")) return add_forms("", geometry, "1.0f");
        add_forms("", geometry + 1, fmt::format("${}", geometry));
        add_forms("1", name == "box" ? geometry + 1 : geometry, "1.0f");
    }

    void add_shapes() {
        add_shape("rect", 4, "fl_within(u, {0}, {2}) * fl_within(v, {1}, {3})");
        add_shape("box", 6,
                  "fl_within(u, {0}, {3}) * fl_within(v, {1}, {4}) * fl_within(0.0f, {2}, {5})");
        add_shape("circle", 3, "fl_disc(fl_length(u - {0}, v - {1}, 0.0f), {2})");
        add_shape("sphere", 4, "fl_disc(fl_length(u - {0}, v - {1}, {2}), {3})");
        add_shape("point2d", 3, "fl_cone(fl_length(u - {0}, v - {1}, 0.0f), {2})");
        add_shape("point3d", 4, "fl_cone(fl_length(u - {0}, v - {1}, {2}), {3})");
    }

    void add_neighbours() {
        for (const char* axes : {"x", "y", "z", "xy", "yz", "xz", "xyz"})
            add(fmt::format("blur_{}", axes), "tv", axes, Kind::blur);
        add("crop", "tvvvvvv", "fl_crop:$1 + u * $4, $2 + v * $5", Kind::gather);
        add("smooth", "o", "fl_smooth:$0", Kind::gather);
        add("perlin", "vo", "fl_perlin:$0, $1", Kind::gather);
        add("worley", "aiv", "fl_worley($0, $1, $2, u, v)");
    }

    void add_noise() {
        add("rnd_gpu", "ii", "fl_hash_noise($0, $1, 4 * i, $k)");
        add("urnd_gpu", "ii", "fl_hash_noise($0, $1, 4 * i, 0)");
        add("rnd_gpu", "", "fl_draw(i, $c, 0)");
        add("urnd_gpu", "", "fl_draw(i, 1, 0)");
    }

    void add_older() {
        add("set", "t", {}, Kind::copy);
        add("add", "t", "($p + $0) & 255");
        add("addc", "t", "fl_cap($p + $0)");
        add("sub", "t", "($p - $0) & 255");
        add("mul", "t", "fl_wrap((float)$p * fl_unit($0))");
        add("div", "t", "fl_wrap((float)$p / fl_unit($0))");
        add("mod", "t", "$0 == 0 ? 0 : $p % max($0, 1u)");
        add("mixt", "tt", "fl_sat(fl_mix((float)$p, (float)$0, fl_unit($1)))");
        add("mixv", "tv", "fl_sat(fl_mix((float)$p, (float)$0, $1))");
        const std::string_view distance =
            "fl_length($0 * (float)w - (float)x, $1 * (float)h - (float)y, $2 * 4.0f)";
        add("circle", "vvvv", fmt::format("{} <= $3 * (float)w ? 255 : $p", distance)).dialect =
            Dialect::older;
        add("point", "vvvv", fmt::format("fl_old_point($p, {}, $3 * (float)w)", distance));

        const auto of_float = [&](const char* name, std::string_view letters,
                                  uint (*f)(float, float, float)) {
            add_table(name, letters,
                      [f](uint p, float a, float b) { return f(static_cast<float>(p), a, b); });
        };
        add_table(
            "setv", "v", [](uint, float a, float) { return fl_wrap(a * 255); }, Kind::constant);
        add_table("invert", "", [](uint p, float, float) { return 255 - p; });
        of_float("addv", "v", [](float p, float a, float) { return fl_wrap(p + a * 255); });
        of_float("addvc", "v", [](float p, float a, float) { return fl_sat(p + trunc(a * 255)); });
        of_float("subv", "v", [](float p, float a, float) { return fl_wrap(p - a * 255); });
        of_float("mulv", "v", [](float p, float a, float) { return fl_wrap(p * a); });
        of_float("divv", "v", [](float p, float a, float) { return fl_wrap(p / a); });
        of_float("modv", "v", [](float p, float a, float) { return fl_wrap(fmod(p, a)); });
        of_float("adjustlevel", "vv", [](float p, float low, float high) {
            return fl_wrap(fl_min(fl_max(p, low * 255), high * 255));
        });
        add_table("adjustlevelrescale", "vv", [](uint p, float low, float high) -> uint {
            const uint lower = fl_wrap(255 * low);
            const uint upper = fl_wrap(255 * high);
            const uint range = (upper - lower) % 256;
            if (p < lower) return 0;
            return p > upper ? 255 : (p - (range == 0 ? 0 : lower / range)) % 256;
        });
    }

    Builtins all_;
};

}  // namespace

// These are never destroyed, since the destructor of a global may run a script.

const Builtins& builtins() {
    static const auto& all = *new Builtins(Catalogue().build());
    return all;
}

const Builtin& random_fill(bool is_grey) {
    static const auto& grey = *new Builtin{Kind::element, slots_of("i"), "fl_random($0, i)"};
    static const auto& colour =
        *new Builtin{Kind::element, slots_of("i"), "fl_random($0, 4 * i + $c)"};
    return is_grey ? grey : colour;
}

}  // namespace yoke::fl::detail
