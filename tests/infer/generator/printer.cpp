#include "infer/generator/printer.hpp"

#include <array>
#include <map>

#include <fmt/format.h>

namespace yoke::test {
namespace {

using enum Operation;
using Kind = Statement::Kind;

std::string_view spelling(Operation operation) {
    static const std::map<Operation, std::string_view> spellings{
        {global_id, "get_global_id"},
        {local_id, "get_local_id"},
        {group_id, "get_group_id"},
        {global_size, "get_global_size"},
        {local_size, "get_local_size"},
        {num_groups, "get_num_groups"},
        {global_offset, "get_global_offset"},
        {min, "min"},
        {max, "max"},
        {clamp, "clamp"},
        {absolute, "abs"},
        {popcount, "popcount"},
        {abs_diff, "abs_diff"},
        {add_sat, "add_sat"},
        {sub_sat, "sub_sat"},
        {hadd, "hadd"},
        {rhadd, "rhadd"},
        {mul_hi, "mul_hi"},
        {mul24, "mul24"},
        {mad24, "mad24"},
        {negate, "-"},
        {complement, "~"},
        {logical_not, "!"},
        {add, "+"},
        {subtract, "-"},
        {multiply, "*"},
        {divide, "/"},
        {modulo, "%"},
        {shift_left, "<<"},
        {shift_right, ">>"},
        {bit_and, "&"},
        {bit_or, "|"},
        {bit_xor, "^"},
        {less, "<"},
        {less_equal, "<="},
        {greater, ">"},
        {greater_equal, ">="},
        {equal, "=="},
        {not_equal, "!="},
        {logical_and, "&&"},
        {logical_or, "||"},
    };
    return spellings.at(operation);
}

class Printer {
public:
    explicit Printer(const RandomKernel& kernel) : kernel_(kernel) {}

    std::string source() const {
        std::vector<std::string> parameters;
        parameters.reserve(kernel_.arrays.size());
        for (const Symbol& array : kernel_.arrays) {
            parameters.push_back(fmt::format("global {}{}* {}", array.is_const ? "const " : "",
                                             array.type.name, array.name));
        }
        for (std::size_t i = 0; i < kernel_.scalars; ++i) parameters.push_back(declarator(i));
        return fmt::format("kernel void {}({}) {{\n    uint sum = 0;\n{}}}\n", kernel_.name,
                           fmt::join(parameters, ", "), lines(kernel_.body, 4));
    }

private:
    std::string declarator(std::size_t number) const {
        const Symbol& symbol = kernel_.variables[number];
        return fmt::format("{} {}", symbol.type.name, symbol.name);
    }

    std::string text(const Expression& e) const {
        std::vector<std::string> of;
        of.reserve(e.operands.size());
        for (const Expression& operand : e.operands) of.push_back(text(operand));
        switch (e.operation) {
            case integer:
                return fmt::format("{}{}{}", e.value, e.type.is_signed ? "" : "U",
                                   e.type.bits == 64 ? "L" : "");
            case variable:
                return kernel_.variables[e.value].name;
            case lookup:
                return fmt::format("{}[{}]", kernel_.arrays[0].name, of[0]);
            case conversion:
                return fmt::format("({}){}", e.type.name, of[0]);
            case conditional:
                return fmt::format("({} ? {} : {})", of[0], of[1], of[2]);
            default:
                break;
        }
        const std::string_view name = spelling(e.operation);
        if (of.empty()) return fmt::format("{}({})", name, e.value);
        if (e.operation < negate) return fmt::format("{}({})", name, fmt::join(of, ", "));
        if (of.size() == 1) return fmt::format("({} {})", name, of[0]);
        return fmt::format("({} {} {})", of[0], name, of[1]);
    }

    std::string access(const Statement& s) const {
        const Symbol& array = kernel_.arrays[s.target];
        const std::string index = text(s.expression);
        if (array.is_const && s.kind != Kind::load)
            return fmt::format("((global {}*){})[{}] = sum;", array.type.name, array.name, index);
        if (s.reduction) {
            constexpr std::array names{"add", "min", "max", "and", "or", "xor"};
            return fmt::format("atomic_{}(&{}[{}], (int)sum);",
                               names.at(static_cast<std::size_t>(*s.reduction)), array.name, index);
        }
        if (s.kind == Kind::update) return fmt::format("{}[{}] += sum;", array.name, index);
        if (s.lanes == 1) {
            return s.kind == Kind::load ? fmt::format("sum += {}[{}];", array.name, index)
                                        : fmt::format("{}[{}] = sum;", array.name, index);
        }
        return s.kind == Kind::load
                   ? fmt::format("sum += vload{}({}, {}).x;", s.lanes, index, array.name)
                   : fmt::format("vstore{0}(({1}{0})(({1})sum), {2}, {3});", s.lanes,
                                 array.type.name, index, array.name);
    }

    std::string assignment(const Statement& s) const {
        return fmt::format("{} = {}", kernel_.variables[s.target].name, text(s.expression));
    }

    std::string text(const Statement& s, std::size_t indent) const {
        const auto braced = [&](const Block& block) {
            return "{\n" + lines(block, indent + 4) + std::string(indent, ' ') + "}";
        };
        const std::string e = text(s.expression);
        switch (s.kind) {
            case Kind::declare:
                return fmt::format("{} = {};", declarator(s.target), e);
            case Kind::assign:
                return assignment(s) + ";";
            case Kind::branch:
                return fmt::format("if ({}) {}{}", e, braced(s.body),
                                   s.other.empty() ? "" : " else " + braced(s.other));
            case Kind::for_loop:
                return fmt::format("for (; {}; {}) {}", e, assignment(s.other[0]), braced(s.body));
            case Kind::while_loop:
                return fmt::format("while ({}) {}", e, braced(s.body));
            case Kind::do_loop:
                return fmt::format("do {} while ({});", braced(s.body), e);
            case Kind::leave_loop:
                return "break;";
            case Kind::next_iteration:
                return "continue;";
            case Kind::leave_kernel:
                return "return;";
            default:
                return access(s);
        }
    }

    std::string lines(const Block& block, std::size_t indent) const {
        std::string all;
        for (const Statement& s : block) all += std::string(indent, ' ') + text(s, indent) + '\n';
        return all;
    }

    const RandomKernel& kernel_;
};

}  // namespace

std::string source_of(const RandomKernel& kernel) {
    return Printer(kernel).source();
}

}  // namespace yoke::test
