#include "flow/sequence/fold_text.hpp"

#include <fmt/core.h>

#include <yoke/error.hpp>

#include "program/outline.hpp"
#include "program/signature.hpp"
#include "support/text.hpp"

namespace yoke::detail {
namespace {

using OptimiserBarrier = FoldShape::OptimiserBarrier;

/// Every name that is added to a program starts so.
constexpr std::string_view prefix = "yoke_fold";

// With this a compiler sees that `a[(int)id]` and `a[id]` are one element. A GPU's may ignore a
// mere promise, and a mask can keep a CPU's from vectorising.
constexpr std::string_view small_ids = R"(#if __OPENCL_C_VERSION__ >= 120
static
#endif
inline __attribute__((always_inline)) size_t yoke_fold_id(uint d) {
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
    if (get_global_id(d) > 0x7fffffff) __builtin_unreachable();
    return get_global_id(d);
#else
    return get_global_id(d) & 0x7fffffff;
#endif
}
#undef get_global_id
#define get_global_id yoke_fold_id
#line 1
)";

// A compiler can tell nothing of these zeros, nor that any two are equal.
constexpr std::string_view next_zero = "yoke_fold_z = yoke_fold_z * yoke_fold_z + yoke_fold_zero;";

std::string slot_name(std::size_t slot) {
    return fmt::format("yoke_fold_{}", slot);
}

std::string type_name(const Parameter& parameter) {
    if (parameter.type_name == "void") return "uchar";
    return parameter.type.scalar == Scalar::opaque ? parameter.type_name : parameter.type.name();
}

std::string_view space_name(const Parameter& parameter) {
    return parameter.space == AddressSpace::constant ? "__constant" : "__global";
}

std::string declaration(const FoldShape& shape, std::size_t slot) {
    const Parameter& parameter = shape.declared(slot);
    if (!takes_array(parameter)) return fmt::format("{} {}", type_name(parameter), slot_name(slot));
    return fmt::format("{} {}{}* {}{}", space_name(parameter),
                       parameter.is_const && !shape.slots[slot].written ? "const " : "",
                       type_name(parameter), shape.restricts ? "restrict " : "", slot_name(slot));
}

/// Statements that make `name.value` a copy of `value` that the compiler knows nothing of.
std::string hidden_copy(const Parameter& parameter, std::string_view name, std::string_view value) {
    const ElementType type = parameter.type;
    // A number has one word of its own shape, and a struct as many as it takes.
    std::size_t lane = type.size / (type.width == 3 ? 4 : type.width);
    if (type.scalar == Scalar::opaque) lane = type.size % 4 == 0 ? 4 : 1;
    const Scalar scalar = lane == 1   ? Scalar::u8
                          : lane == 2 ? Scalar::u16
                          : lane == 4 ? Scalar::u32
                                      : Scalar::u64;
    const ElementType word = ElementType::of(scalar, type.width);

    std::string text =
        fmt::format("union {{ {} value; {} words[{}]; }} {} = {{{}}};", type_name(parameter),
                    word.name(), type.size / word.size, name, value);
    for (std::size_t i = 0; i < type.size / word.size; ++i) {
        text += fmt::format(" {}.words[{}] ^= ({})yoke_fold_z;", name, i,
                            ElementType::of(scalar).name());
    }
    return text;
}

/// A store of a 3-vector leaves its fourth lane undefined, and another step may keep data there.
Parameter with_all_lanes(Parameter parameter) {
    if (parameter.type.width == 3) parameter.type.width = 4;
    return parameter;
}

/// One call, with what hides its arguments, in a block of its own.
std::string call_text(const FoldShape& shape, const FoldShape::Call& call) {
    std::string text = "    {\n";
    std::vector<std::string> arguments;
    for (const FoldShape::Argument& argument : call.arguments) {
        const Parameter& slot = shape.declared(argument.slot);
        const std::string copy = fmt::format("yoke_fold_copy_{}", arguments.size());
        std::string given = slot_name(argument.slot);
        if (argument.barrier != OptimiserBarrier::none)
            text += fmt::format("        {}\n", next_zero);

        if (argument.barrier == OptimiserBarrier::value) {
            text += fmt::format("        {}\n", hidden_copy(slot, copy, given));
            given = copy + ".value";
        } else if (argument.barrier == OptimiserBarrier::element) {
            const Parameter whole = with_all_lanes(slot);
            const std::string element =
                fmt::format("((__global {}*){})[get_global_id(0)]", type_name(whole), given);
            text += fmt::format("        {} {} = {}.value;\n", hidden_copy(whole, copy, element),
                                element, copy);
        } else if (argument.barrier == OptimiserBarrier::pointer) {
            text += fmt::format("        {} const void* {} = {} + yoke_fold_z;\n", space_name(slot),
                                copy, given);
            given = copy;
        }
        arguments.push_back(takes_array(slot) ? fmt::format("({} void*){}", space_name(slot), given)
                                              : given);
    }
    return text + fmt::format("        {}({});\n    }}\n", call.kernel->name, join(arguments));
}

/// A statement that takes a slot on to the next pass, if it is a round counter.
std::string advance_text(const FoldShape& shape, std::size_t slot) {
    const std::optional<RoundCounter>& counter = shape.slots[slot].counter;
    if (!counter) return {};
    const std::uint64_t step = counter->period == 0 ? shape.rounds : shape.rounds % counter->period;
    if (step == 0) return {};
    const std::string name = slot_name(slot);
    const std::string type = type_name(shape.declared(slot));
    if (counter->period == 0) return fmt::format("    {} += {};\n", name, step);
    return fmt::format("    {0} = {0} < ({1}){2}UL ? {0} + {3} : {0} - ({1}){2}UL;\n", name, type,
                       counter->period - step, step);
}

}  // namespace

std::string folded_kernel_text(const FoldShape& shape, FoldForm form) {
    std::string text = fmt::format("__kernel void {}(", folded_kernel_name);
    for (std::size_t slot = 0; slot < shape.slots.size(); ++slot)
        text += declaration(shape, slot) + ", ";
    text +=
        "uint yoke_fold_zero, uint yoke_fold_times, ulong yoke_fold_begin, ulong yoke_fold_end) "
        "{\n";
    if (shape.active) {
        text +=
            "    if (get_global_id(0) < yoke_fold_begin || get_global_id(0) >= yoke_fold_end) "
            "return;\n";
    }
    text += "    uint yoke_fold_z = yoke_fold_zero;\n";

    std::string pass;
    for (const FoldShape::Call& call : shape.calls) pass += call_text(shape, call);
    for (std::size_t slot = 0; slot < shape.slots.size(); ++slot) pass += advance_text(shape, slot);
    if (form.loops) text += "    do {\n";
    for (std::size_t copy = 0; copy < form.copies; ++copy) text += pass;
    if (form.loops) text += "    } while (--yoke_fold_times > 0);\n";
    return text + "}\n";
}

std::string with_folded_kernel(std::string_view program, const FoldShape& shape,
                               std::string_view kernel) {
    const Outline outline(program);
    if (program.find(prefix) != std::string_view::npos ||
        outline.macros.contains("get_global_id")) {
        throw BuildError(
            fmt::format("the program defines get_global_id or a name with {}", prefix));
    }
    std::string text = fmt::format("{}{}\n\n", shape.small_ids ? small_ids : "", program);
    // Drivers give names as they are after expansion, so no macro may expand them again.
    for (const auto& macro : outline.macros) text += fmt::format("#undef {}\n", macro.first);
    return text + fmt::format("#line 1 \"<folded>\"\n{}", kernel);
}

}  // namespace yoke::detail
