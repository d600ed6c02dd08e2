#include "harness/chart.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include <fmt/format.h>

namespace yoke::bench {
namespace {

constexpr int width = 900;
constexpr int row_height = 18;
constexpr int top = 56;
constexpr int labels_end = 450;
constexpr double parity = 510;  ///< Where a bar of 1x is.
constexpr double per_doubling = 36;

struct Bar {
    std::string label;
    double speed = 0;
};

std::string escaped(std::string_view text) {
    std::string safe;
    for (const char c : text) safe += c == '<' ? "&lt;" : c == '&' ? "&amp;" : std::string(1, c);
    return safe;
}

std::vector<Bar> bars_of(std::span<const Outcome> outcomes) {
    std::vector<Bar> bars;
    for (const Outcome& outcome : outcomes) {
        const Result& result = outcome.result;
        for (const Timing& baseline : result.timings) {
            const auto is_about_it = [&](const Target& target) {
                return target.figure.ends_with(" " + baseline.name);
            };
            if (std::ranges::none_of(result.targets, is_about_it)) continue;
            bars.push_back({fmt::format("{}, against {}", outcome.name, baseline.name),
                            baseline.seconds / result.seconds("yoke")});
        }
    }
    return bars;
}

}  // namespace

std::string to_chart(const Machine& machine, std::span<const Outcome> outcomes) {
    const std::vector<Bar> bars = bars_of(outcomes);
    const int bottom = top + row_height * static_cast<int>(bars.size());
    std::string svg = fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" font-family="sans-serif" font-size="12">
<rect width="{0}" height="{1}" fill="white"/>
<text x="10" y="20" font-size="14">yoke's speed over each baseline, on a log scale. Longer is faster.</text>
<text x="10" y="38" fill="#555">{2}</text>
<path d="M{3} {4}V{5}" stroke="#555"/>
)",
        width, bottom + row_height, escaped(machine.lead_device().name()), parity, top, bottom);
    for (int y = top; const Bar& bar : bars) {
        const double end = parity + per_doubling * std::clamp(std::log2(bar.speed), -1.5, 9.0);
        fmt::format_to(std::back_inserter(svg),
                       R"(<text x="{0}" y="{1}" text-anchor="end">{2}</text>
<rect x="{3:.1f}" y="{4}" width="{5:.1f}" height="12" fill="{6}"/><text x="{7:.1f}" y="{1}">{8:.3g}x</text>
)",
                       labels_end, y + 13, escaped(bar.label), std::min(parity, end), y + 3,
                       std::max(1.0, std::abs(end - parity)),
                       bar.speed >= 1 ? "#2b6cb0" : "#718096", std::max(parity, end) + 5,
                       bar.speed);
        y += row_height;
    }
    return svg + "</svg>\n";
}

}  // namespace yoke::bench
