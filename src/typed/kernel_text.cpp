#include "typed/kernel_text.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <deque>
#include <limits>
#include <set>

#include <fmt/core.h>

#include <yoke/error.hpp>

#include "memory/combine.hpp"
#include "support/scalar.hpp"
#include "support/text.hpp"
#include "typed/declarations.hpp"
#include "typed/uses.hpp"

namespace yoke::detail {
namespace {

std::string type_name(Scalar type) {
    return type == boolean ? "bool" : ElementType::of(type).name();
}

template <class Real, class Bits>
std::string real_literal(Bits bits, std::string_view suffix, std::string_view bits_suffix) {
    const auto real = std::bit_cast<Real>(bits);
    if (!std::isfinite(real))
        return fmt::format("as_{}({:#x}{})", type_name(scalar_of<Real>), bits, bits_suffix);
    std::string digits = fmt::format("{}", real);
    if (digits.find_first_of(".e") == std::string::npos) digits += ".0";
    return fmt::format(fmt::runtime(std::signbit(real) ? "({}{})" : "{}{}"), digits, suffix);
}

std::string literal(Scalar type, std::uint64_t bits) {
    const auto value = static_cast<std::int64_t>(bits);
    if (type == Scalar::f32) return real_literal<float>(static_cast<std::uint32_t>(bits), "f", "u");
    if (type == Scalar::f64) return real_literal<double>(bits, "", "UL");
    if (type == Scalar::u32) return fmt::format("{}u", bits);
    if (type == Scalar::u64) return fmt::format("{}UL", bits);
    if (type == Scalar::i32 && value >= 0) return fmt::format("{}", value);
    if (value == std::numeric_limits<std::int64_t>::min()) return "LONG_MIN";
    return fmt::format("({}){}", type_name(type), value);
}

/// How a reduction joins two values, as combine() does.
std::string joined(Reduction op, std::string_view a, std::string_view b) {
    if (op == Reduction::min) return fmt::format("{1} < {0} ? {1} : {0}", a, b);
    if (op == Reduction::max) return fmt::format("{0} < {1} ? {1} : {0}", a, b);
    const char sign = op == Reduction::sum       ? '+'
                      : op == Reduction::bit_and ? '&'
                      : op == Reduction::bit_or  ? '|'
                                                 : '^';
    return fmt::format("{} {} {}", a, sign, b);
}

class Writer {
public:
    Writer(const Tape& tape, const TracedCall& call, const std::vector<bool>& varies)
        : tape_(tape), call_(call), varies_(varies), uses_(tape, call.operands) {}

    KernelText write() && {
        text_.name = call_.reduction ? "transform_reduce" : "for_each";
        std::vector<std::string> parameters = operand_parameters();
        for (std::uint32_t r = 1; r < tape_.records.size(); ++r) {
            const Tape::Record& record = tape_.records[r];
            if (!is_varying(record) || !uses_.is_used(r)) continue;
            text_.varying.push_back({record.b, record.type});
            parameters.push_back(fmt::format(
                "{} {}", record.type == boolean ? "uchar" : type_name(record.type), value(r)));
        }
        const std::string body = call_.reduction
                                     ? reducing_body(*call_.reduction, parameters)
                                     : "    const size_t i = get_global_id(0);\n" + statements(1);
        // NVIDIA's compiler fails on a kernel with none.
        if (parameters.empty())
            throw ArgumentError("for_each needs an array, for the lambda to write to");
        const std::string code =
            fmt::format("{}{}kernel void {}({}) {{\n{}}}\n", declarations_.text(), helpers(),
                        text_.name, join(parameters), body);
        const bool has_double =
            code.find("double") != std::string::npos ||
            std::ranges::count(tape_.records, Scalar::f64, &Tape::Record::type) > 0;
        text_.source = fmt::format("#pragma OPENCL FP_CONTRACT OFF\n{}\n{}",
                                   has_double ? enable_double : "", code);
        return std::move(text_);
    }

private:
    [[nodiscard]] bool is_varying(const Tape::Record& record) const {
        return record.op == Action::size || (record.op == Action::constant && varies_[record.b]);
    }

    /// OpenCL's own leave NaN undefined, or change the type.
    [[nodiscard]] std::string helpers() const {
        std::set<std::string> definitions;
        for (const Tape::Record& record : tape_.records) {
            const std::string_view name =
                record.op == Action::call ? static_cast<const char*>(record.detail) : "";
            if (!name.starts_with("yoke_")) continue;
            const std::string type = type_name(record.type);
            const bool is_abs = name == "yoke_abs";
            definitions.insert(fmt::format(
                "static inline {0} {1}_{0}({0} a{2}) {{ return {3}; }}\n", type, name,
                is_abs ? "" : fmt::format(", {} b", type),
                is_abs ? "a < 0 ? -a : a"
                       : joined(name == "yoke_min" ? Reduction::min : Reduction::max, "a", "b")));
        }
        return join({definitions.begin(), definitions.end()}, "");
    }

    std::vector<std::string> operand_parameters() {
        using Kind = Operand::Kind;
        std::vector<std::string> parameters;
        for (std::size_t o = 0; o < call_.operands.size(); ++o) {
            const Operand& operand = call_.operands[o];
            Declaration& footprint = text_.footprints.emplace_back();
            text_.writes.push_back(uses_.writes(o));
            if (operand.kind == Kind::indices) continue;
            if (operand.kind == Kind::elements) {
                footprint = call_.reduction
                                ? Declaration{Declaration::Kind::per_group, reduction_block}
                                : Declaration{.kind = Declaration::Kind::split,
                                              .elements = 1,
                                              .overwrite = uses_.overwrites(o)};
            }
            const std::string name = fmt::format("arg{}", o + 1);
            if (operand.kind == Kind::value) {
                parameters.push_back(declarations_.declare(*operand.layout, name));
                continue;
            }
            parameters.push_back(fmt::format(
                "global {}{}", uses_.writes(o) ? "" : "const ",
                declarations_.declare(element_layout(operand), fmt::format("*{}", name))));
        }
        return parameters;
    }

    /// Drivers cannot describe a pointer to an array, so an element that is one gets a struct.
    const Layout& element_layout(const Operand& operand) {
        const Layout& layout = *operand.layout;
        if (layout.item == nullptr) return layout;
        return wrappers_.emplace_back(
            Layout{layout.type, nullptr, 0, "[T = Row]", {{"items", 0, &layout}}});
    }

    [[nodiscard]] std::string_view unwrapping(std::size_t operand) const {
        return call_.operands[operand].layout->item != nullptr ? ".items" : "";
    }

    /// A place or a variable, as the target of a store.
    [[nodiscard]] std::string place(std::uint32_t r) const {
        const Tape::Record& record = tape_.records[r];
        switch (record.op) {
            case Action::element:
                return fmt::format("arg{}[i]{}", record.b + 1, unwrapping(record.b));
            case Action::argument:
                return fmt::format("arg{}", record.b + 1);
            case Action::field:
                return fmt::format(
                    "{}.{}", place(record.a),
                    device_name(static_cast<const Layout*>(record.detail)->fields[record.b].name));
            case Action::component:
                return fmt::format("{}.s{:x}", place(record.a), record.b);
            case Action::byte:
                return fmt::format("((uchar*)&{})[{}]", place(record.a), record.b);
            case Action::promoted:
                return place(record.a);
            case Action::item:
                return fmt::format("{}[{}]{}", place(record.a), bare(record.b),
                                   record.c != 0 ? unwrapping(tape_.records[record.a].b) : "");
            default:
                return fmt::format("v{}", r);
        }
    }

    /// The condition under which a place may be read. Empty if it always may.
    [[nodiscard]] std::string bounds_check(std::uint32_t r) const {
        if (!uses_.needs_bounds_check(r)) return "";
        std::vector<std::string> tests;
        for (; is_place(tape_.records[r].op); r = tape_.records[r].a) {
            const Tape::Record& record = tape_.records[r];
            if (record.op != Action::item) continue;
            const auto* fixed = static_cast<const Layout*>(record.detail);
            tests.push_back(
                fmt::format("(ulong){} < {}", value(record.b),
                            fixed != nullptr ? std::to_string(fixed->count) : value(record.c)));
        }
        return join(tests, " && ");
    }

    /// Statements that copy the bytes of a struct that no described field has.
    [[nodiscard]] std::string gap_copy(std::uint32_t to, std::uint32_t from,
                                       const Layout& layout) const {
        std::vector<std::string> loops;
        for (const Gap& gap : gaps_of(layout)) {
            loops.push_back(fmt::format("for (int k = 0; k < {0}; ++k) {1}.{3}[k] = {2}.{3}[k];",
                                        gap.bytes, place(to), place(from), gap.name()));
        }
        const std::string check = bounds_check(from);
        return check.empty() ? join(loops, " ")
                             : fmt::format("if ({}) {{ {} }}", check, join(loops, " "));
    }

    /// A read of a place or a variable, or else the value written out.
    [[nodiscard]] std::string value(std::uint32_t r) const {
        const Tape::Record& record = tape_.records[r];
        if (is_place(record.op)) {
            std::string read = place(r);
            if (record.op == Action::promoted)
                read = fmt::format("({}){}", type_name(record.type), read);
            const std::string check = bounds_check(r);
            return check.empty() ? read : fmt::format("({} ? {} : 0)", check, read);
        }
        switch (record.op) {
            case Action::constant:
            case Action::size:
                return is_varying(record) ? fmt::format("c{}", record.b)
                                          : literal(record.type, tape_.constants[record.b]);
            case Action::index:
                return "i";
            default:
                if (!uses_.is_inline(r)) return fmt::format("v{}", r);
                const bool needs_brackets = record.op == Action::unary ||
                                            record.op == Action::binary ||
                                            record.op == Action::select;
                return needs_brackets ? fmt::format("({})", computation(record))
                                      : computation(record);
        }
    }

    /// The same, where it needs no brackets.
    [[nodiscard]] std::string bare(std::uint32_t r) const {
        const Tape::Record& record = tape_.records[r];
        return uses_.is_inline(r) && record.op != Action::index ? computation(record) : value(r);
    }

    [[nodiscard]] std::string computation(const Tape::Record& record) const {
        const auto* name = static_cast<const char*>(record.detail);
        switch (record.op) {
            case Action::unary:
                return name + value(record.a);
            case Action::binary:
                return fmt::format("{} {} {}", value(record.a), name, value(record.b));
            case Action::select:
                return fmt::format("{} ? {} : {}", value(record.a), value(record.b),
                                   value(record.c));
            case Action::call: {
                std::vector<std::string> arguments;
                for (const std::uint32_t operand : {record.a, record.b, record.c}) {
                    if (operand != 0) arguments.push_back(bare(operand));
                }
                if (std::string_view(name).starts_with("yoke_"))
                    return fmt::format("{}_{}({})", name, type_name(record.type), join(arguments));
                // A test may give any number but 0 for true.
                return fmt::format("{}{}({})", record.type == boolean ? "(bool)" : "", name,
                                   join(arguments));
            }
            default:
                if (tape_.records[record.a].type == record.type) return value(record.a);
                return fmt::format("({}){}", type_name(record.type), value(record.a));
        }
    }

    /// Empty if it takes none.
    std::string statement(std::uint32_t r) {
        const Tape::Record& record = tape_.records[r];
        const auto* layout = static_cast<const Layout*>(record.detail);
        switch (record.op) {
            case Action::store:
                if (layout != nullptr) return gap_copy(record.a, record.b, *layout);
                return fmt::format("{} = {};", place(record.a), bare(record.b));
            case Action::result:
                return fmt::format("const {} value = {};", type_name(record.type), bare(record.a));
            case Action::if_:
            case Action::and_:
                return fmt::format("if ({}) {{", bare(record.a));
            case Action::or_:
                return fmt::format("if (!{}) {{", value(record.a));
            case Action::else_:
                return tape_.records[r + 1].op == Action::end ? "" : "else {";
            case Action::loop:
                return "for (;;) {";
            case Action::exit_unless:
                return fmt::format("if (!{}) break;", value(record.a));
            case Action::end:
                return tape_.records[r - 1].op == Action::else_ ? "" : "}";
            case Action::array:
                return uses_.is_used(r) ? declarations_.declare(*layout, place(r)) + ";" : "";
            case Action::zeros:
                return uses_.is_used(r) ? declarations_.declare(*layout, place(r)) + " = {0};" : "";
            case Action::gaps:
                if (!uses_.is_used(r)) return "";
                return fmt::format("{}; {}", declarations_.declare(*layout, place(r)),
                                   gap_copy(r, record.a, *layout));
            default:
                if (record.op <= Action::index || !uses_.is_used(r) || uses_.is_inline(r))
                    return "";
                return fmt::format("{}{} v{} = {};", uses_.is_assigned(r) ? "" : "const ",
                                   type_name(record.type), r, computation(record));
        }
    }

    std::string statements(std::size_t indent) {
        std::string lines;
        for (std::uint32_t r = 1; r < tape_.records.size(); ++r) {
            const std::string line = statement(r);
            if (!line.empty())
                lines += std::string(4 * (indent + tape_.records[r].depth), ' ') + line + '\n';
        }
        return lines;
    }

    /// Neighbouring items read neighbouring elements, and then join their values as a tree.
    std::string reducing_body(Reduction op, std::vector<std::string>& parameters) {
        const Scalar result = result_type(tape_);
        const std::string type = type_name(result);
        if (op >= Reduction::bit_and && (result == Scalar::f32 || result == Scalar::f64))
            throw ArgumentError(fmt::format(
                "a bitwise reduction needs integers, but the lambda returns a {}", type));
        const std::string identity = visit_number(
            result, [&]<class T>(T) { return literal(result, bits_of(identity_of<T>(op))); });
        parameters.emplace_back("ulong count");
        parameters.push_back(fmt::format("global {}* results", type));
        return fmt::format(R"(    local {0} totals[{1}];
    const size_t own = get_local_id(0);
    {0} total = {3};
    for (int k = 0; k < {2} / {1}; ++k) {{
        const size_t i = get_group_id(0) * {2} + k * {1} + own;
        if (i >= count) break;
{4}        total = {5};
    }}
    totals[own] = total;
    for (int half_way = {1} / 2; half_way > 0; half_way /= 2) {{
        barrier(CLK_LOCAL_MEM_FENCE);
        if (own < half_way) totals[own] = {6};
    }}
    if (own == 0) results[get_group_id(0)] = totals[0];
)",
                           type, reduction_group, reduction_block, identity, statements(2),
                           joined(op, "total", "value"),
                           joined(op, "totals[own]", "totals[own + half_way]"));
    }

    const Tape& tape_;
    const TracedCall& call_;
    const std::vector<bool>& varies_;
    const TapeUses uses_;
    Declarations declarations_{true};
    std::deque<Layout> wrappers_;
    KernelText text_;
};

}  // namespace

KernelText write_kernel(const Tape& tape, const TracedCall& call, const std::vector<bool>& varies) {
    return Writer(tape, call, varies).write();
}

}  // namespace yoke::detail
