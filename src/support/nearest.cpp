#include "support/nearest.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "support/text.hpp"

namespace yoke::detail {
namespace {

/// Levenshtein's, with one row of its table at a time.
std::size_t edit_distance(std::string_view from, std::string_view to) {
    std::vector<std::size_t> row(to.size() + 1);
    std::iota(row.begin(), row.end(), std::size_t{0});
    for (const char letter : from) {
        std::size_t diagonal = row[0]++;
        for (std::size_t i = 1; i < row.size(); ++i) {
            const std::size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
            diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
        }
    }
    return row.back();
}

}  // namespace

std::string nearest(std::string_view word, const std::vector<std::string>& names) {
    return std::ranges::min(names, {}, [lower = lower_case(word)](const std::string& name) {
        return edit_distance(lower, lower_case(name));
    });
}

}  // namespace yoke::detail
