#include "launch/footprints.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "launch/geometry.hpp"
#include "launch/scalar.hpp"
#include "support/text.hpp"

namespace yoke::detail {
namespace {

using Kind = Declaration::Kind;

/// A product that stops at the largest value instead of wrapping.
std::uint64_t times(std::uint64_t a, std::uint64_t b) {
    std::uint64_t product = 0;
    return __builtin_mul_overflow(a, b, &product) ? Interval::all().end : product;
}

/// Turns one pointer argument's declaration into a footprint.
class Declared {
public:
    Declared(const Launch& launch, const Range& range, std::size_t index,
             const Declaration& declaration)
        : kernel_(*launch.kernel),
          grid_(launch.grid),
          range_(range),
          index_(index),
          parameter_(kernel_.parameters[index]),
          declaration_(declaration),
          bytes_(std::get<Launch::Pointer>(launch.slots[index]).bytes),
          array_(*launch.uses[std::get<Launch::Pointer>(launch.slots[index]).use].array),
          last_(grid_.dimensions - 1) {}

    [[nodiscard]] Footprint footprint() const {
        check();
        if (product(grid_.size) == 0) return {};
        Pattern own = Pattern::fixed(bytes_);
        if (declaration_.kind == Kind::split || declaration_.kind == Kind::halo) own = by_id();
        if (declaration_.kind == Kind::per_group) own = by_group();

        Footprint footprint;
        if (!parameter_.is_const) footprint.writes = {own};
        if (declaration_.overwrite) {
            footprint.overwrites = {without_padding(own)};
        } else {
            footprint.reads = {with_margins(own)};
        }
        return footprint;
    }

private:
    [[noreturn]] void refuse(std::string_view why) const { detail::refuse(kernel_, index_, why); }
    [[nodiscard]] std::uint64_t length() const { return bytes_.size() / parameter_.type.size; }

    void check() const {
        const std::size_t size = parameter_.type.size;
        if (bytes_.size() % size != 0) {
            refuse(fmt::format("the array's {} bytes are not a whole number of {}, which has {}",
                               bytes_.size(), parameter_.type_name, size));
        }
        // A kernel may cast its pointers to its widest vector type.
        const std::size_t alignment = kernel_.usage.alignment > 8 ? kernel_.usage.alignment : 1;
        if (array_.granule() % size != 0 ||
            (bytes_.begin != 0 &&
             (!kernel_.can_rebase || bytes_.begin % std::lcm(size, alignment) != 0))) {
            refuse(
                "it lies inside a wrap or another argument, at an offset or with a type that this "
                "kernel cannot be pointed at; pass the whole array and an offset");
        }
        if (parameter_.is_const && (declaration_.overwrite || declaration_.kind == Kind::reduce)) {
            refuse("it is declared as a result, but the pointer is const");
        }
        if (declaration_.kind == Kind::reduce && !is_number(parameter_.type.scalar)) {
            refuse("reduce() needs integers, floats or doubles");
        }
    }

    void require_length(std::uint64_t least, std::uint64_t touched, std::string_view by) const {
        if (length() >= least) return;
        refuse(fmt::format("the array is too short: it has {} elements, and {} touch {}", length(),
                           by, touched));
    }

    [[nodiscard]] std::uint64_t elements() const {
        if (declaration_.elements == 0) refuse("a footprint of 0 elements touches nothing");
        if (declaration_.elements) return *declaration_.elements;
        const std::uint64_t items = product(range_.sizes());
        if (length() != items) {
            refuse(fmt::format(
                "the array has {} elements, and the range has {} items; where they differ, say how "
                "many elements each id touches, as in split(a, K) or halo(a, R, K)",
                length(), items));
        }
        return items / range_.sizes()[last_];
    }

    /// In bytes. A step past the array's end is as good as any longer one.
    [[nodiscard]] std::int64_t step_of(std::uint64_t elements) const {
        return static_cast<std::int64_t>(std::min(elements, length()) * parameter_.type.size);
    }

    [[nodiscard]] Pattern by_id() const {
        const std::uint64_t each = elements();
        const std::uint64_t ids = grid_.offset[last_] + range_.sizes()[last_];
        // Only a last work-group that the caller knows of may hang over the end.
        const std::uint64_t before_last_group = grid_.whole()[last_].end - grid_.group[last_];
        const std::uint64_t least = has_given_group(kernel_, range_)
                                        ? std::min(times(before_last_group, each), length()) + 1
                                        : times(ids, each);
        require_length(least, times(ids, each),
                       fmt::format("ids up to {}, at {} each,", ids - 1, each));

        Pattern pattern = Pattern::fixed(bytes_);
        pattern.axes[last_].step = step_of(each);
        pattern.width = static_cast<std::uint64_t>(step_of(each));
        return pattern;
    }

    [[nodiscard]] Pattern by_group() const {
        if (!has_given_group(kernel_, range_)) {
            refuse("per_group needs a group size: give the range one");
        }
        const std::uint64_t each = elements();
        const std::uint64_t groups = grid_.units(0) * grid_.units(1) * grid_.units(2);
        require_length(std::min(times(groups - 1, each), length()) + 1, times(groups, each),
                       fmt::format("{} groups, at {} each,", groups, each));

        Pattern pattern = Pattern::fixed(bytes_);
        pattern.width = static_cast<std::uint64_t>(step_of(each));
        std::int64_t step = step_of(each);
        for (std::size_t d = 0; d < grid_.dimensions; ++d) {
            pattern.axes[d] = {step, grid_.group[d], grid_.offset[d]};
            step *= static_cast<std::int64_t>(grid_.units(d));
        }
        return pattern;
    }

    [[nodiscard]] Pattern with_margins(Pattern pattern) const {
        const std::uint64_t margin =
            std::min(times(declaration_.radius, pattern.width), bytes_.size());
        pattern.offset -= static_cast<std::int64_t>(margin);
        pattern.width += 2 * margin;
        return pattern;
    }

    /// The items that pad a range write nothing.
    [[nodiscard]] Pattern without_padding(Pattern pattern) const {
        pattern.axes[last_].ids.end = grid_.offset[last_] + range_.sizes()[last_];
        return pattern;
    }

    const KernelState& kernel_;
    const Grid& grid_;
    const Range& range_;
    std::size_t index_;
    const Parameter& parameter_;
    const Declaration& declaration_;
    Interval bytes_;
    const ArrayState& array_;
    std::size_t last_;
};

/// Why the arguments that name one array keep a launch whole.
std::string obstacle(const Launch& launch, const std::vector<Binding>& bindings,
                     const std::vector<std::size_t>& parameters) {
    std::vector<std::string> names;
    names.reserve(parameters.size());
    for (const std::size_t i : parameters) {
        names.push_back(fmt::format("'{}'", launch.kernel->parameters[i].name));
    }
    if (names.size() > 1) {
        return fmt::format("{} are the same memory, and one item may write what another uses",
                           join(names, " and "));
    }
    switch (std::get<ArrayArgument>(bindings[parameters[0]]).declaration.kind) {
        case Kind::halo:
            return fmt::format(
                "{} may be written while neighbours read it; make the pointer const, and write to "
                "another array",
                names[0]);
        case Kind::reduce:
            return fmt::format("{} is only a part of a wrap; reduce into a whole array", names[0]);
        case Kind::whole:
            return fmt::format(
                "any item may write any element of {}; if none does, make the pointer const",
                names[0]);
        default:
            return fmt::format(
                "{} may be written and has no footprint; declare one, such as split(), or make the "
                "pointer const",
                names[0]);
    }
}

}  // namespace

void find_footprints(const Range& range, const std::vector<Binding>& bindings, Launch& launch) {
    std::vector<std::vector<std::size_t>> parameters_of(launch.uses.size());
    for (std::size_t i = 0; i < bindings.size(); ++i) {
        const auto* argument = std::get_if<ArrayArgument>(&bindings[i]);
        if (argument == nullptr) continue;
        const auto& pointer = std::get<Launch::Pointer>(launch.slots[i]);
        Launch::Use& use = launch.uses[pointer.use];
        use.footprint.add(Declared(launch, range, i, argument->declaration).footprint());
        if (std::holds_alternative<HostMemory>(argument->memory)) use.returned |= pointer.bytes;

        // A private copy stands in for an array only if the kernel has no other way to it.
        parameters_of[pointer.use].push_back(i);
        use.reduce.reset();
        if (argument->declaration.kind == Kind::reduce && parameters_of[pointer.use].size() == 1 &&
            pointer.bytes == use.array->all()) {
            use.reduce = {argument->declaration.reduction,
                          launch.kernel->parameters[i].type.scalar};
        }
    }

    launch.cut = launch.grid.dimensions - 1;
    if (launch.kernel->usage.program_state) {
        launch.obstacle = "the program has a global variable, of which each device has its own";
    } else if (launch.kernel->usage.assembly) {
        launch.obstacle = "inline assembly could tell a piece of the launch from the whole";
    } else if (!launch.kernel->admits_offset(launch.grid.offset)) {
        launch.obstacle =
            "it asks for group ids or its offset, and each new offset would cost a build";
    }
    for (std::size_t u = 0; u < launch.uses.size() && launch.obstacle.empty(); ++u) {
        const Launch::Use& use = launch.uses[u];
        if (use.reduce || use.footprint.allows_cut(launch.grid, launch.cut)) continue;
        launch.obstacle = obstacle(launch, bindings, parameters_of[u]);
    }
}

}  // namespace yoke::detail
