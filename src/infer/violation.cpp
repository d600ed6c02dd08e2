#include "infer/violation.hpp"

#include <algorithm>
#include <array>
#include <random>
#include <set>
#include <vector>

#include "infer/cases.hpp"

namespace yoke::detail {
namespace {

/// Bisections for each access: to its first unproved item, to its last, and then at random.
constexpr unsigned descents_for_a_declaration = 12;
/// Advice is given at launches that nobody asked to divide, and is checked in full if it is taken.
constexpr unsigned descents_for_advice = 2;

/// By node: whether ids, scalars and loop counters give its values. Data may choose among them.
std::vector<bool> free_of_data(const KernelSummary& kernel) {
    std::vector<bool> is_free;
    for (const Node& node : kernel.nodes) {
        const auto operands = std::span(node.operands).first(operand_count(node.op));
        is_free.push_back(node.bits == 1 ||
                          (node.op != Op::unknown &&
                           std::ranges::all_of(operands, [&](NodeId id) { return is_free[id]; })));
    }
    return is_free;
}

/// Whether every access of a case lies within what a declared pattern gives its work-group.
bool stays_within(Case which, std::uint64_t size, const Pattern& pattern, const Grid& grid,
                  Interval bytes) {
    if (pattern.rows > 1) return false;
    Linear place = which.address + Wide{bytes.begin} - Wide{pattern.offset};
    Span allowed{0, Wide{pattern.width} - size};
    for (Atom id = 0; id < 3; ++id) {
        const Axis& axis = pattern.axes[id];
        if (axis.step == 0) continue;
        const Wide first = (Wide{grid.offset[id]} - axis.origin) / axis.grain;
        const Wide steps = grid.group[id] / axis.grain;
        const Linear group =
            which.facts.quotient(Linear::of(id) - Wide{grid.offset[id]}, grid.group[id]);
        place = place - (group * steps + first) * axis.step;
        (axis.step > 0 ? allowed.high : allowed.low) += (steps - 1) * axis.step;
    }
    return which.facts.bound(place).within(allowed);
}

/// The search among the items that make one access.
class ViolationSearch {
public:
    ViolationSearch(const Evaluation& evaluation, const Access& access, const Footprint& declared)
        : evaluation_(evaluation),
          grid_(evaluation.grid),
          access_(access),
          bytes_(evaluation.argument_values[access.parameter].bytes),
          allowed_{declared.writes, {}, {}} {
        if (!access.writes) allowed_.add({declared.reads, {}, {}});
    }

    /// For an address that is free of data.
    [[nodiscard]] std::optional<Wide> bisect(unsigned descents) const {
        if (is_proved(grid_.whole())) return std::nullopt;
        std::minstd_rand random;
        for (unsigned descent = 0; descent < descents; ++descent) {
            const auto item = descend([&] { return descent < 2 ? descent : random() / 7 % 2; });
            if (const auto byte = item ? try_item(*item) : std::nullopt) return byte;
        }
        return std::nullopt;
    }

    /// For one that is not. Its cases may stand for data that never occurs, so all must miss.
    [[nodiscard]] std::optional<Wide> sample() const {
        for (const std::uint64_t halves : {0, 1, 2}) {
            Sizes item;
            for (std::size_t d = 0; d < 3; ++d)
                item[d] = grid_.offset[d] + (grid_.size[d] - 1) * halves / 2;
            Span hull{Facts::infinity, -Facts::infinity};
            for (const Case& which : cases_of(evaluation_, access_, only_item(item))) {
                const Span span = which.facts.bound(which.address);
                hull = {std::min(hull.low, span.low), std::max(hull.high, span.high)};
            }
            if (const auto byte = byte_outside(hull, item)) return byte;
        }
        return std::nullopt;
    }

private:
    [[nodiscard]] bool is_proved(const Piece& items) const {
        return std::ranges::all_of(cases_of(evaluation_, access_, items), [&](const Case& which) {
            return std::ranges::any_of(allowed_.reads, [&](const Pattern& pattern) {
                return stays_within(which, access_.size, pattern, grid_, bytes_);
            });
        });
    }

    /// An item for which nothing is proved. `prefer` says which half to try first, 0 or 1.
    template <class Prefer>
    [[nodiscard]] std::optional<Sizes> descend(Prefer prefer) const {
        Piece items = grid_.whole();
        while (true) {
            const auto d = std::ranges::max_element(items, {}, &Interval::size) - items.begin();
            if (items[d].size() == 1) return Sizes{items[0].begin, items[1].begin, items[2].begin};
            std::array halves{items, items};
            halves[0][d].end = halves[1][d].begin = items[d].begin + items[d].size() / 2;
            if (prefer() == 1) std::swap(halves[0], halves[1]);
            const auto unproved =
                std::ranges::find_if(halves, [&](const Piece& half) { return !is_proved(half); });
            if (unproved == halves.end()) return std::nullopt;
            items = *unproved;
        }
    }

    /// Tries the loops' first and second iterations and their last two, each loop alone and all
    /// together. Where data ends a loop its last is mostly far off, and does not count.
    [[nodiscard]] std::optional<Wide> try_item(const Sizes& item) const {
        std::set<std::optional<std::size_t>> choices{std::nullopt};
        for (const Case& which : cases_of(evaluation_, access_, only_item(item)))
            choices.insert(which.loops.begin(), which.loops.end());
        for (const std::optional<std::size_t> moved : choices) {
            for (const Wide wanted : {0, 1, -2, -1}) {
                Evaluation held = evaluation_;
                held.iteration = [&](std::size_t loop, Wide last) -> Wide {
                    if (loop != moved.value_or(loop) || (wanted < 0 && last > bytes_.size()))
                        return 0;
                    return std::clamp<Wide>(wanted < 0 ? last + 1 + wanted : wanted, 0, last);
                };
                for (const Case& which : cases_of(held, access_, only_item(item))) {
                    if (const auto byte = byte_outside(which.facts.bound(which.address), item))
                        return byte;
                }
                if (choices.size() == 1) return std::nullopt;
            }
        }
        return std::nullopt;
    }

    /// A byte of the array that the item's group may not touch, if each of the addresses has one.
    [[nodiscard]] std::optional<Wide> byte_outside(Span addresses, const Sizes& item) const {
        const Wide low = std::max<Wide>(addresses.low, 0);
        const Wide high = std::min(addresses.high, Wide{bytes_.size()} - access_.size);
        if (low > high) return std::nullopt;
        Piece group = grid_.whole();
        for (std::size_t d = 0; d < 3; ++d) {
            const std::uint64_t first = item[d] - (item[d] - grid_.offset[d]) % grid_.group[d];
            group[d] = group[d].overlap({first, first + grid_.group[d]});
        }
        const Interval touched{bytes_.begin + static_cast<std::uint64_t>(low),
                               bytes_.begin + static_cast<std::uint64_t>(high) + access_.size};
        const Region outside = Region(touched) - allowed_.touch(group).needed;
        if (outside.empty() || (low < high && outside.size() < touched.size())) return std::nullopt;
        return outside.hull().begin - bytes_.begin;
    }

    const Evaluation& evaluation_;
    const Grid& grid_;
    const Access& access_;
    Interval bytes_;
    Footprint allowed_;  ///< All as reads.
};

std::optional<Violation> search_accesses(const Evaluation& evaluation, std::size_t parameter,
                                         const Footprint& declared, unsigned descents) {
    const std::vector<bool> is_free = free_of_data(evaluation.kernel);
    for (std::size_t a = 0; a < evaluation.kernel.accesses.size(); ++a) {
        const Access& access = evaluation.kernel.accesses[a];
        if (access.parameter != parameter || !access.certain) continue;
        const ViolationSearch search(evaluation, access, declared);
        if (const auto byte = is_free[access.offset] ? search.bisect(descents) : search.sample())
            return Violation{a, static_cast<std::int64_t>(*byte)};
    }
    return std::nullopt;
}

/// The accesses whose addresses come from data, with that data all zero and with no guards.
KernelSummary with_zero_data(KernelSummary kernel) {
    const std::vector<bool> is_free = free_of_data(kernel);
    std::erase_if(kernel.accesses, [&](const Access& access) { return is_free[access.offset]; });
    for (Node& node : kernel.nodes) {
        if (node.op == Op::unknown) node = {.op = Op::constant, .bits = node.bits};
    }
    for (Access& access : kernel.accesses) access.guard = static_cast<NodeId>(kernel.nodes.size());
    kernel.nodes.push_back({.op = Op::constant, .bits = 1, .value = 1});
    return kernel;
}

}  // namespace

std::optional<Violation> find_violation(const Evaluation& evaluation, std::size_t parameter,
                                        const Footprint& declared) {
    try {
        return search_accesses(evaluation, parameter, declared, descents_for_a_declaration);
    } catch (const Budget::Exhausted&) {
        return std::nullopt;
    }
}

bool is_supported(const Evaluation& evaluation, std::size_t parameter, const Footprint& declared) {
    const auto is_untraced = [&](const Access& access) {
        return access.parameter == parameter && !access.certain;
    };
    if (std::ranges::any_of(evaluation.kernel.accesses, is_untraced)) return false;
    try {
        if (search_accesses(evaluation, parameter, declared, descents_for_advice)) return false;
        const KernelSummary zeroed = with_zero_data(evaluation.kernel);
        return !search_accesses(
            {zeroed, evaluation.grid, evaluation.argument_values, evaluation.budget}, parameter,
            declared, descents_for_advice);
    } catch (const Budget::Exhausted&) {
        return false;
    }
}

bool scatters(const KernelSummary& kernel, std::size_t parameter) {
    const std::vector<bool> is_free = free_of_data(kernel);
    return std::ranges::any_of(kernel.accesses, [&](const Access& access) {
        return access.parameter == parameter && access.writes && !is_free[access.offset];
    });
}

}  // namespace yoke::detail
