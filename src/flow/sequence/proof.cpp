#include "flow/sequence/proof.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "program/signature.hpp"
#include "support/internals.hpp"

namespace yoke::detail {
namespace {

// The least that OpenCL lets a device offer.
constexpr std::size_t max_parameter_bytes = 1024;
constexpr std::size_t max_constant_arrays = 8;

/// Kept back for the folded kernel's own parameters.
constexpr std::size_t own_parameter_bytes = 32;

bool is_same(const Range& a, const Range& b) {
    return a.dimensions() == b.dimensions() && a.sizes() == b.sizes() &&
           a.offsets() == b.offsets() && a.group_sizes() == b.group_sizes() &&
           a.rounds_up() == b.rounds_up();
}

std::string mismatch(const BoundLaunch& first, const BoundLaunch& other) {
    if (&first.kernel->program != &other.kernel->program) return "are of different programs";
    return is_same(first.range, other.range) ? "" : "have different ranges";
}

bool parameters_fit(Chain chain, const std::vector<WrittenArray>& written) {
    // An array that is cut in slices takes an offset too.
    constexpr std::size_t array_bytes = 16;
    std::size_t bytes = own_parameter_bytes;
    std::size_t constants = 0;
    for (const Link& link : chain) {
        for (const Parameter& parameter : link.step->kernel->parameters) {
            const std::size_t size = takes_array(parameter) ? array_bytes : parameter.type.size;
            const std::size_t alignment = std::min<std::size_t>(size & (~size + 1), 128);
            if (size > 0) bytes = divide_up(bytes, alignment) * alignment + size;
            if (parameter.space == AddressSpace::constant) ++constants;
        }
    }
    for (const WrittenArray& array : written) bytes -= (array.mentions.size() - 1) * array_bytes;
    return bytes <= max_parameter_bytes && constants <= max_constant_arrays;
}

/// Two items differ in some id, so a cut between any two ids in each dimension parts them all.
bool keeps_items_apart(Chain chain, const WrittenArray& array) {
    const Grid& grid = chain.front().facts->grid;
    for (std::size_t cut = 0; cut < grid.dimensions; ++cut) {
        const Footprint footprint = array.footprint(chain, cut);
        if (grid.size[cut] > 1 && !footprint.merged().allows_cut(grid, cut) &&
            !footprint.allows_cut(grid, cut)) {
            return false;
        }
    }
    return true;
}

/// Whether the two are different fields of the item's struct.
bool are_fields(const Pattern& a, const Pattern& b) {
    const Axis& x = a.axes[0];
    const Axis& y = b.axes[0];
    return x.step == y.step && x.grain == y.grain && x.origin == y.origin && a.pitch == b.pitch &&
           (Wide{a.offset} + a.width <= b.offset || Wide{b.offset} + b.width <= a.offset);
}

/// Within one kernel, a compiler may reorder accesses that take the same bytes for unlike types.
bool keeps_one_type(Chain chain, const WrittenArray& array) {
    const Parameter& first = array.mentions.front().declared(chain);
    const auto is_alike = [&](const ChainArgument& argument) {
        const Parameter& other = argument.declared(chain);
        return other.space == AddressSpace::global &&
               (first.type.scalar == Scalar::opaque ? first.type_name == other.type_name
                                                    : other.type.scalar != Scalar::opaque);
    };
    // A compiler may give the fourth lane any value, once it sees the next step read it.
    const auto loses_a_lane = [&](const ChainArgument& writer) {
        const ElementType type = writer.declared(chain).type;
        const auto differs = [&](const ChainArgument& other) {
            return other.declared(chain).type != type;
        };
        return type.width == 3 && writer.use(chain).writes() &&
               std::ranges::any_of(array.mentions, differs);
    };
    const Footprint footprint = array.footprint(chain, 0);
    const auto is_punned = [&](const Pattern& write) {
        const auto clashes = [&](const Pattern& other) {
            constexpr auto any = static_cast<std::uint32_t>(Scalar::opaque);
            return write.source != other.source && write.source != any && other.source != any &&
                   !are_fields(write, other);
        };
        return std::ranges::any_of(footprint.reads, clashes) ||
               std::ranges::any_of(footprint.writes, clashes);
    };
    return std::ranges::all_of(array.mentions, is_alike) &&
           std::ranges::none_of(array.mentions, loses_a_lane) &&
           std::ranges::none_of(footprint.writes, is_punned);
}

/// The bytes of a whole array that an argument points to.
struct ChainExtent {
    const ArrayHandle* whole = nullptr;
    Interval bytes;

    ChainExtent(Chain chain, const ChainArgument& argument) {
        const BoundLaunch& step = *chain[argument.link].step;
        const AnyArray* array = step.array(argument.parameter);
        if (array == nullptr) return;
        whole = Internals::handle(*array).get();
        bytes = step.slice(argument.parameter).value_or(Interval{0, argument.use(chain).bytes});
    }

    friend bool operator==(const ChainExtent&, const ChainExtent&) = default;
};

/// Footprints are counted from each pointer, so those of unlike parts cannot be set side by side.
bool overlaps_another_part(Chain chain, const WrittenArray& array) {
    const ChainExtent own(chain, array.mentions.front());
    for (std::size_t link = 0; link < chain.size(); ++link) {
        for (std::size_t i = 0; i < chain[link].step->bindings.size(); ++i) {
            const ChainExtent other(chain, {link, i});
            if (other.whole == own.whole && other != own && other.bytes.overlaps(own.bytes))
                return true;
        }
    }
    return false;
}

std::string name_of(Chain chain, const WrittenArray& array) {
    const ChainArgument& writer = *std::ranges::find_if(
        array.mentions,
        [&](const ChainArgument& argument) { return argument.use(chain).writes(); });
    return fmt::format("the array that kernel '{}' writes as '{}'",
                       chain[writer.link].step->kernel->name, writer.declared(chain).name);
}

}  // namespace

Footprint WrittenArray::footprint(Chain chain, std::size_t cut) const {
    Footprint all;
    for (const ChainArgument& argument : mentions) all.add(argument.use(chain).by_cut[cut]);
    return all;
}

std::vector<WrittenArray> written_arrays(Chain chain) {
    std::vector<ChainExtent> names;
    std::vector<WrittenArray> arrays;
    for (std::size_t link = 0; link < chain.size(); ++link) {
        const BoundLaunch& step = *chain[link].step;
        for (std::size_t i = 0; i < step.bindings.size(); ++i) {
            if (step.array(i) == nullptr) continue;
            const ChainExtent extent(chain, {link, i});
            const auto known = std::ranges::find(names, extent);
            const auto index = static_cast<std::size_t>(known - names.begin());
            if (known == names.end()) {
                names.push_back(extent);
                arrays.emplace_back();
            }
            arrays[index].mentions.push_back({link, i});
        }
    }
    std::erase_if(arrays, [&](const WrittenArray& array) {
        return std::ranges::none_of(array.mentions, [&](const ChainArgument& argument) {
            return argument.use(chain).writes();
        });
    });
    return arrays;
}

std::string unfoldable_reason(Chain chain) {
    if (chain.size() > max_calls)
        return fmt::format("one fold takes at most {} launches", max_calls);
    const BoundLaunch& first = *chain.front().step;
    for (const Link& link : chain) {
        if (!link.facts->unfoldable_reason.empty()) return link.facts->unfoldable_reason;
        std::string why = mismatch(first, *link.step);
        // A kernel that is kept to a device must not drag the others there with it.
        if (why.empty() && link.facts->eligible != chain.front().facts->eligible)
            why = "may run on different devices";
        if (!why.empty())
            return fmt::format("kernels '{}' and '{}' {}", first.kernel->name,
                               link.step->kernel->name, why);
    }
    const std::vector<WrittenArray> written = written_arrays(chain);
    for (const WrittenArray& array : written) {
        if (overlaps_another_part(chain, array))
            return name_of(chain, array) + " overlaps another part of itself";
        if (!keeps_items_apart(chain, array))
            return "items may touch each other's elements of " + name_of(chain, array);
        if (!keeps_one_type(chain, array))
            return name_of(chain, array) + " is used as more than one type";
    }
    return parameters_fit(chain, written) ? "" : "the arguments are too many for one kernel";
}

}  // namespace yoke::detail
