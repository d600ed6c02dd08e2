#include "infer/index_tables.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>
#include <utility>

namespace yoke::detail {
namespace {

constexpr std::uint64_t chunk_elements = 4096;
constexpr std::size_t max_latest_answers = 8;

/// Of `count` integers, which is not zero. A gap is found if it is in the middle.
template <class T>
Clusters clusters_of(const std::byte* first, std::uint64_t count, std::uint64_t stride) {
    const auto for_each = [&](auto visit) {
        const auto visit_every = [&](auto step) {
            for (std::uint64_t i = 0; i < count; ++i) {
                T value{};
                std::memcpy(&value, first + i * step, sizeof value);
                visit(value);
            }
        };
        // A constant step lets the compiler use vectors.
        if (stride == sizeof(T))
            return visit_every(std::integral_constant<std::size_t, sizeof(T)>());
        visit_every(stride);
    };
    T low = std::numeric_limits<T>::max();
    T high = std::numeric_limits<T>::min();
    for_each([&](T value) {
        low = std::min(low, value);
        high = std::max(high, value);
    });
    const auto middle = static_cast<T>(floor_divide(Wide{low} + high, 2));
    T below = low;
    T above = high;
    for_each([&](T value) {
        below = std::max(below, value <= middle ? value : low);
        above = std::min(above, value > middle ? value : high);
    });
    return {{low, below}, {above, high}};
}

Clusters clusters_of(const std::byte* first, std::uint64_t count, const Places& places) {
    switch (places.size) {
        case 1:
            return clusters_of<std::int8_t>(first, count, places.stride);
        case 2:
            return clusters_of<std::int16_t>(first, count, places.stride);
        case 4:
            return clusters_of<std::int32_t>(first, count, places.stride);
        default:
            return clusters_of<std::int64_t>(first, count, places.stride);
    }
}

/// It keeps the widest gap.
void add(std::optional<Clusters>& into, const Clusters& more) {
    const Clusters& old = into ? *into : more;
    std::array spans{old.lower, old.upper, more.lower, more.upper};
    std::ranges::sort(spans, {}, &Span::low);
    const Span hull{spans[0].low, std::max(old.upper.high, more.upper.high)};
    Clusters joined{hull, hull};
    Wide widest = 0;
    for (Wide covered = spans[0].high; const Span& span : spans) {
        if (span.low - covered > widest) {
            widest = span.low - covered;
            joined = {{hull.low, covered}, {span.low, hull.high}};
        }
        covered = std::max(covered, span.high);
    }
    into = joined;
}

/// By node: whether it may follow from a load of one of the tables.
std::vector<bool> follows_tables(const KernelSummary& kernel, const std::vector<bool>& is_table) {
    std::vector<bool> follows(kernel.nodes.size());
    const auto does_follow = [&](NodeId id) { return follows[id]; };
    // A source may name later nodes, but each pass takes in at least one more of them.
    for (bool has_changed = true; std::exchange(has_changed, false);) {
        for (NodeId id = 0; id < kernel.nodes.size(); ++id) {
            const Node& node = kernel.nodes[id];
            follows[id] = follows[id] ||
                          std::ranges::any_of(
                              std::span(node.operands).first(operand_count(node.op)), does_follow);
        }
        for (const auto& [id, source] : kernel.sources) {
            const bool does = source.kind == ValueSource::Kind::load
                                  ? is_table[source.owner]
                                  : follows[source.a] || follows[source.b];
            if (does && !follows[id]) follows[id] = has_changed = true;
        }
    }
    return follows;
}

}  // namespace

std::optional<Clusters> IndexTables::scan(const std::byte* array, const Places& places) {
    std::optional<Clusters> all;
    const std::byte* const first = array + places.phase;
    const auto of_elements = [&](Interval some) {
        return clusters_of(first + some.begin * places.stride, some.size(), places);
    };
    auto& chunks = chunks_[{array, places.size, places.stride, places.phase}];
    for (const Interval run : places.region.runs()) {
        Interval rest = places.elements_in(run);
        while (!rest.empty()) {
            const std::uint64_t chunk = rest.begin / chunk_elements;
            const Interval part = rest.overlap({0, (chunk + 1) * chunk_elements});
            rest.begin = part.end;
            if (part.size() < chunk_elements) {
                add(all, of_elements(part));
                continue;
            }
            if (chunks.size() <= chunk) chunks.resize(chunk + 1);
            std::optional<Clusters>& known = chunks[chunk];
            if (!known) known = of_elements(part);
            add(all, *known);
        }
    }
    return all;
}

std::optional<Clusters> IndexTables::values(std::size_t parameter, const Places& places) {
    for (const Answer& answer : latest_) {
        if (answer.parameter == parameter && answer.places == places) return answer.values;
    }
    if (latest_.size() == max_latest_answers) latest_.erase(latest_.begin());
    latest_.push_back({parameter, places, scan(arrays_[parameter], places)});
    return latest_.back().values;
}

TableRoles table_roles(std::span<const KernelSummary> variants,
                       const std::vector<bool>& may_be_table) {
    TableRoles roles{std::vector<bool>(may_be_table.size()),
                     std::vector<bool>(may_be_table.size())};
    for (const KernelSummary& kernel : variants) {
        bool has_tables = false;
        for (const auto& [id, source] : kernel.sources) {
            if (source.kind == ValueSource::Kind::load && may_be_table[source.owner])
                roles.is_table[source.owner] = has_tables = true;
        }
        if (!has_tables) continue;
        const std::vector<bool> follows = follows_tables(kernel, roles.is_table);
        for (const Access& access : kernel.accesses) {
            if (!access.sampling && (follows[access.offset] || follows[access.guard]))
                roles.is_indexed[access.parameter] = true;
        }
    }
    return roles;
}

}  // namespace yoke::detail
