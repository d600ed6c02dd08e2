#include "image_words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "usage_error.hpp"
#include "words.hpp"

namespace yoke::cli {
namespace {

using Names = std::vector<std::string_view>;

template <class Enumeration>
Names names_up_to(Enumeration last) {
    Names names;
    for (int value = 0; value <= static_cast<int>(last); ++value)
        names.push_back(to_string(static_cast<Enumeration>(value)));
    return names;
}

/// False unless the word is one of the names, which are in the order of the values.
template <class Value>
bool choose(std::optional<Value>& chosen, const Names& names, std::string_view word,
            std::string_view where) {
    const auto found = std::ranges::find(names, word);
    if (found == names.end()) return false;
    if (chosen) {
        throw UsageError(fmt::format("{}: '{}' and '{}' cannot both be given", where,
                                     names.at(static_cast<std::size_t>(*chosen)), word));
    }
    chosen = static_cast<Value>(found - names.begin());
    return true;
}

}  // namespace

FormatChoice parse_format(std::string_view text, std::string_view where) {
    const Names orders = names_up_to(ChannelOrder::abgr);
    const Names types = names_up_to(ChannelType::f32);
    FormatChoice format;
    for (const std::string_view word : split_at(text, ',')) {
        if (choose(format.order, orders, word, where) || choose(format.type, types, word, where))
            continue;
        throw UsageError(fmt::format("{}: '{}' is neither an order ({}) nor a type ({})", where,
                                     word, fmt::join(orders, ", "), fmt::join(types, ", ")));
    }
    return format;
}

Sampler parse_sampler(std::string_view text, std::string_view where) {
    const Names modes{"none", "clamp_to_edge", "clamp", "repeat", "mirrored_repeat"};
    const Names filters{"nearest", "linear"};
    std::optional<Addressing> addressing;
    std::optional<Filter> filter;
    bool normalised = false;
    for (const std::string_view word : split_at(text, ',')) {
        if (word == "normalised" || word == "normalized") {
            normalised = true;
        } else if (!choose(addressing, modes, word, where) &&
                   !choose(filter, filters, word, where)) {
            throw UsageError(fmt::format("{}: '{}' is none of {}, {} and normalised", where, word,
                                         fmt::join(filters, ", "), fmt::join(modes, ", ")));
        }
    }
    return {addressing.value_or(Addressing::clamp_to_edge), filter.value_or(Filter::nearest),
            normalised};
}

}  // namespace yoke::cli
