#include "prepare/declared.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include <fmt/core.h>

#include "prepare/geometry.hpp"
#include "support/scalar.hpp"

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
    Declared(const PreparedLaunch& launch, std::size_t index, const Declaration& declaration)
        : kernel_(*launch.kernel),
          grid_(launch.grid),
          range_(launch.range),
          index_(index),
          parameter_(kernel_.parameters[index]),
          declaration_(declaration),
          bytes_(launch.pointer(index)->bytes),
          is_lenient_(launch.is_lenient),
          last_(declaration.stride.dimension.value_or(grid_.dimensions - 1)) {}

    [[nodiscard]] Footprint footprint(bool writable) const {
        check(writable);
        if (product(grid_.size) == 0) return {};
        const Pattern own = pattern();

        Footprint footprint;
        if (writable) footprint.writes = {own};
        if (declaration_.overwrite) {
            // Gaps between ids travel with the elements around them, so they must be sent.
            const bool has_gaps =
                static_cast<std::uint64_t>(std::abs(own.axes[last_].step)) > own.width &&
                declaration_.kind == Kind::strided;
            if (!has_gaps) footprint.overwrites = {without_padding(own)};
        } else {
            footprint.reads = {with_margins(own)};
        }
        return footprint;
    }

    [[nodiscard]] std::optional<DeclaredBounds> bounds(bool writable) const {
        check(writable);
        const Pattern own = pattern();
        if (own.rows > 1) return std::nullopt;
        DeclaredBounds bounds{.offset = own.offset - static_cast<std::int64_t>(bytes_.begin),
                              .width = static_cast<std::int64_t>(own.width),
                              .margin = own.offset - with_margins(own).offset,
                              .overwritten = declaration_.overwrite};
        auto& steps = declaration_.kind == Kind::per_group ? bounds.group_steps : bounds.id_steps;
        for (std::size_t d = 0; d < 3; ++d) steps[d] = own.axes[d].step;
        return bounds;
    }

private:
    /// What each item has for its own.
    [[nodiscard]] Pattern pattern() const {
        if (declaration_.kind == Kind::split || declaration_.kind == Kind::halo) return by_id();
        if (declaration_.kind == Kind::per_group) return by_group();
        return declaration_.kind == Kind::strided ? by_stride() : Pattern::fixed(bytes_);
    }

    [[noreturn]] void refuse(std::string_view why) const { detail::refuse(kernel_, index_, why); }
    [[nodiscard]] std::uint64_t length() const { return bytes_.size() / parameter_.type.size; }

    void check_offset() const {
        const auto has_sub_buffer = [&](const std::shared_ptr<Backend>& backend) {
            return bytes_.begin % backend->driver().buffer_alignment == 0;
        };
        if (std::ranges::all_of(kernel_.program.texts().backends(), has_sub_buffer)) return;
        // A kernel may cast its pointers to its widest vector type.
        const std::size_t alignment = std::lcm(
            parameter_.type.size, kernel_.features.alignment > 8 ? kernel_.features.alignment : 1);
        if (kernel_.can_rebase && bytes_.begin % alignment == 0) return;
        refuse(
            fmt::format("it lies inside a wrap or another array, at byte {}, but this kernel {}; "
                        "pass the whole "
                        "array and an offset",
                        bytes_.begin,
                        kernel_.can_rebase ? fmt::format("needs a multiple of {}", alignment)
                                           : "cannot be rewritten to start within a buffer"));
    }

    void check(bool writable) const {
        const std::size_t size = parameter_.type.size;
        if (bytes_.size() % size != 0 && !is_lenient_) {
            refuse(fmt::format("the array's {} bytes are not a whole number of {}, which has {}",
                               bytes_.size(), parameter_.type_name, size));
        }
        if (bytes_.begin != 0) check_offset();
        if (!writable && (declaration_.overwrite || declaration_.kind == Kind::reduce)) {
            refuse("it is declared as a result, but the pointer or the memory is const");
        }
        if (declaration_.kind == Kind::reduce && !is_number(parameter_.type.scalar)) {
            refuse("reduce() needs integers, floats or doubles");
        }
        if (declaration_.kind == Kind::reduce && declaration_.reduction > Reduction::max &&
            parameter_.type.scalar >= Scalar::f16) {
            refuse("a bitwise reduce() needs integers");
        }
        if (last_ >= grid_.dimensions) {
            refuse(fmt::format("its stride follows dimension {}, but the range has only 0 to {}",
                               last_, grid_.dimensions - 1));
        }
    }

    [[noreturn]] void refuse_length(std::uint64_t touched, std::string_view by) const {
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
        if (length() < least)
            refuse_length(times(ids, each),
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
        const std::uint64_t groups = grid_.groups(0) * grid_.groups(1) * grid_.groups(2);
        if (length() <= times(groups - 1, each))
            refuse_length(times(groups, each), fmt::format("{} groups, at {} each,", groups, each));

        Pattern pattern = Pattern::fixed(bytes_);
        pattern.width = static_cast<std::uint64_t>(step_of(each));
        std::int64_t step = step_of(each);
        for (std::size_t d = 0; d < grid_.dimensions; ++d) {
            pattern.axes[d] = {step, grid_.group[d], static_cast<std::int64_t>(grid_.offset[d])};
            step *= static_cast<std::int64_t>(grid_.groups(d));
        }
        return pattern;
    }

    [[nodiscard]] Pattern by_stride() const {
        const Stride& stride = declaration_.stride;
        if (stride.extent == 0 || stride.rows == 0)
            refuse("a footprint of 0 elements touches nothing");
        if (stride.rows > Pattern::max_rows) {
            refuse(
                fmt::format("it has {} rows, and the limit is {}", stride.rows, Pattern::max_rows));
        }
        // As with split(), a last work-group that the caller knows of may hang over an end.
        const Interval ids = grid_.whole()[last_];
        const std::uint64_t last_id =
            ids.end - (has_given_group(kernel_, range_) ? grid_.group[last_] : 1);
        const Wide reach = Wide{stride.rows - 1} * stride.pitch + stride.extent - 1;
        for (const std::uint64_t id : {ids.begin, last_id}) {
            const Wide first = stride.offset + Wide{stride.stride} * id;
            if (first >= 0 && first + reach < length()) continue;
            refuse(fmt::format(
                "the array is too short: it has {} elements, and id {} touches element {}",
                length(), id, first < 0 ? first : first + reach));
        }
        const Wide size = parameter_.type.size;
        const Wide offset = bytes_.begin + stride.offset * size;
        if (std::max({offset, -offset, stride.stride * size, -size * stride.stride}) >> 62 != 0) {
            refuse("its offset or stride is past the limit of 2^62 bytes");
        }
        Pattern pattern{
            static_cast<std::int64_t>(offset), stride.extent * parameter_.type.size, {}, bytes_};
        pattern.axes[last_].step = static_cast<std::int64_t>(stride.stride * size);
        if (stride.rows == 1 || stride.pitch == 0) return pattern;
        pattern.rows = stride.rows;
        pattern.pitch = stride.pitch * parameter_.type.size;
        // The items that pad a range would reach into the next row.
        return without_padding(pattern);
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
    bool is_lenient_;
    std::size_t last_;  ///< The dimension whose id it follows.
};

}  // namespace

Footprint declared_footprint(const PreparedLaunch& launch, std::size_t parameter,
                             const Declaration& declaration, bool writable) {
    return Declared(launch, parameter, declaration).footprint(writable);
}

std::optional<DeclaredBounds> declared_bounds(const PreparedLaunch& launch, std::size_t parameter,
                                              bool writable) {
    return Declared(launch, parameter, launch.declarations[parameter]).bounds(writable);
}

}  // namespace yoke::detail
