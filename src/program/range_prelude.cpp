#include "program/range_prelude.hpp"

#include <utility>

#include <fmt/format.h>

#include "plan/large_offsets.hpp"

namespace yoke::detail {
namespace {

// The real get_global_offset is never read, since PoCL miscompiles arithmetic on it.

// Subtracting the local id makes the quotient the same for a whole group, so it is not computed for
// each item.
constexpr std::string_view group_id_from_global_id =
    "d < 3 ? (get_global_id(d) - get_local_id(d) - get_global_offset(d)) / get_local_size(d) : 0";

constexpr std::string_view groups_from_size = "d < 3 ? get_global_size(d) / get_local_size(d) : 1";

constexpr std::string_view linear_id =
    "((get_global_id(2) - get_global_offset(2)) * get_global_size(1) + "
    "(get_global_id(1) - get_global_offset(1))) * get_global_size(0) + "
    "(get_global_id(0) - get_global_offset(0))";

/// Writes the replacements of built-ins. Each may use those before it, and the real ones after it.
class PreludeWriter {
public:
    PreludeWriter(const Variant& variant, bool has_own_linear_id)
        : variant_(variant), has_own_linear_id_(has_own_linear_id), text_(helper_qualifiers) {}

    std::string write() && {
        if (variant_.window_bits != 0) add_window_ids();
        if (variant_.range == RangeSource::arguments) {
            add_range_from_arguments();
        } else if (variant_.range != RangeSource::driver) {
            add_range_from_values();
        }
        return std::move(text_) + "#undef YOKE_HELPER\n";
    }

private:
    /// An expression in `d`, which is `value(d)` in the range's dimensions.
    template <class Value>
    [[nodiscard]] std::string by_dimension(Value value, int otherwise) const {
        std::string choices;
        for (std::size_t d = 0; d < variant_.dimensions; ++d)
            choices += fmt::format("d == {} ? {} : ", d, value(d));
        return fmt::format("(size_t)({}{}UL)", choices, otherwise);
    }

    /// `index` is "d", or empty for a built-in that takes no dimension.
    void replace(std::string_view name, std::string_view index, std::string_view value,
                 std::string_view type = "size_t") {
        text_ += fmt::format(
            "YOKE_HELPER {3} {4}{0}({1}) {{ return {2}; }}\n#undef {0}\n#define {0} {4}{0}\n", name,
            index.empty() ? "void" : "uint d", value, type, replacement_prefix);
    }

    /// The second macro passes the hidden parameters on. A use that bypasses it, or that lacks
    /// them, does not compile.
    void replace_with_parameters(std::string_view name, std::string_view index,
                                 std::string_view value) {
        const RangeParameters parameters(variant_);
        text_ += fmt::format(
            "YOKE_HELPER size_t {own}{name}({declared}{declarations}) {{ return {value}; }}\n"
            "#undef {name}\n#define {name} {prefix}{name}\n"
            "#define {prefix}{name}({index}) {own}{name}({passed}{names})\n",
            fmt::arg("own", range_name_prefix), fmt::arg("prefix", replacement_prefix),
            fmt::arg("name", name), fmt::arg("value", value), fmt::arg("index", index),
            fmt::arg("declared", index.empty() ? "" : "uint d, "),
            fmt::arg("passed", index.empty() ? "" : "d, "),
            fmt::arg("declarations", parameters.declarations), fmt::arg("names", parameters.names));
    }

    /// The command has three dimensions, and the kernel must see only the range's.
    void hide_spare_dimensions(std::string_view global_id) {
        replace("get_global_id", "d",
                fmt::format("d < {} ? {} : 0", variant_.dimensions, global_id));
        replace("get_work_dim", "", std::to_string(variant_.dimensions), "uint");
    }

    void add_window_ids() {
        const LargeOffsets windows{variant_.dimensions, variant_.window_bits};
        hide_spare_dimensions(fmt::format(
            "get_global_id(d) + (((get_global_id(2) >> (d * {})) & {}UL) << {})",
            windows.high_bits(), (std::uint64_t{1} << windows.high_bits()) - 1, windows.low_bits));
    }

    void add_range_from_arguments() {
        const auto parameter = [&](std::string_view name, int otherwise) {
            return by_dimension(
                [&](std::size_t d) { return fmt::format("{}{}_{}", range_name_prefix, name, d); },
                otherwise);
        };
        text_ += fmt::format("typedef ulong {}value;\n", range_name_prefix);
        if (variant_.has_size) {
            replace_with_parameters("get_global_size", "d", parameter("size", 1));
            replace_with_parameters("get_num_groups", "d", parameter("groups", 1));
        }
        if (!variant_.has_offset) return;
        replace_with_parameters("get_global_offset", "d", parameter("offset", 0));
        replace_with_parameters("get_group_id", "d",
                                "get_group_id(d) + " + parameter("first_group", 0));
        if (variant_.has_size) add_linear_id();
    }

    /// One of Variant::spare_values(), or else the constant.
    [[nodiscard]] std::string value(std::size_t index, std::uint64_t constant) const {
        if (variant_.range == RangeSource::constants) return fmt::format("{}UL", constant);
        const Variant::SpareField field = variant_.spare_field(index);
        return fmt::format("((ulong)get_global_id({}) >> {} & {}UL)", field.dimension, field.shift,
                           (std::uint64_t{1} << variant_.spare_bits) - 1);
    }

    void add_range_from_values() {
        const auto size = [&](std::size_t d) { return value(d, variant_.size[d]); };
        const auto offset = [&](std::size_t d) {
            return value(variant_.has_size ? variant_.dimensions + d : d, variant_.offset[d]);
        };
        if (variant_.has_size) replace("get_global_size", "d", by_dimension(size, 1));
        replace("get_global_offset", "d", variant_.has_offset ? by_dimension(offset, 0) : "0");
        if (variant_.range == RangeSource::spare_dimensions)
            hide_spare_dimensions("get_global_id(d)");
        replace("get_group_id", "d", group_id_from_global_id);
        if (!variant_.has_size) return;
        replace("get_num_groups", "d", groups_from_size);
        add_linear_id();
    }

    /// A driver may offer it before 2.0 too.
    void add_linear_id() {
        if (has_own_linear_id_)
            text_ += "#if __OPENCL_C_VERSION__ >= 200 || defined(__OPENCL_CPP_VERSION__)\n";
        if (variant_.range == RangeSource::arguments) {
            replace_with_parameters("get_global_linear_id", "", linear_id);
        } else {
            replace("get_global_linear_id", "", linear_id);
        }
        if (has_own_linear_id_) text_ += "#endif\n";
    }

    const Variant& variant_;
    bool has_own_linear_id_;
    std::string text_;
};

}  // namespace

RangeParameters::RangeParameters(const Variant& variant) {
    std::vector<std::string_view> values;
    if (variant.has_size) {
        values.insert(values.end(), {"size", "groups"});
        built_ins.insert(built_ins.end(), {"get_global_size", "get_num_groups"});
    }
    if (variant.has_offset) {
        values.insert(values.end(), {"offset", "first_group"});
        built_ins.insert(built_ins.end(), {"get_global_offset", "get_group_id"});
    }
    if (variant.has_size && variant.has_offset) built_ins.emplace_back("get_global_linear_id");
    for (std::size_t d = 0; d < variant.dimensions; ++d) {
        for (const std::string_view value : values) {
            const std::string_view comma = count++ > 0 ? ", " : "";
            names += fmt::format("{}{}{}_{}", comma, range_name_prefix, value, d);
            declarations +=
                fmt::format("{0}{1}value {1}{2}_{3}", comma, range_name_prefix, value, d);
        }
    }
}

std::string range_prelude(const Variant& variant, bool has_own_linear_id) {
    if (variant.range == RangeSource::driver && variant.window_bits == 0) return {};
    return PreludeWriter(variant, has_own_linear_id).write();
}

}  // namespace yoke::detail
