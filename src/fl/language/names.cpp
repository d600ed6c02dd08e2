#include "fl/language/names.hpp"

#include <utility>

#include <fmt/core.h>

#include "fl/language/limits.hpp"

namespace yoke::fl::detail {
namespace {

using Kind = Operand::Kind;

}  // namespace

Names::Names(Diagnostics& diagnostics)
    : diagnostics_(diagnostics), meanings_{{"in", {Kind::input}}, {"current", {Kind::current}}} {}

void Names::declare(const std::string& name, Kind kind, std::size_t index, const Place& place) {
    if (name.empty()) return;
    if (name == "in" || name == "current") {
        diagnostics_.error(place, fmt::format("'{}' is reserved for the {}, and cannot be defined",
                                              name, name == "in" ? "input" : "active buffer"));
    } else if (name == "Main" && kind != Kind::function) {
        diagnostics_.error(place, "'Main' is reserved for the function where a script starts");
    } else if (const Meaning* first = find(name)) {
        diagnostics_.error(place, fmt::format("{} is defined twice; the first is at {}",
                                              cited(name), first->where));
    } else {
        meanings_.emplace(name, Meaning{kind, index, fmt::format("{}:{}", place.file, place.line)});
    }
}

const Names::Meaning* Names::find(std::string_view name) const {
    const auto found = meanings_.find(name);
    return found == meanings_.end() ? nullptr : &found->second;
}

void Names::resolve(Instruction& instruction) const {
    for (Operand& operand : instruction.operands) {
        if (diagnostics_.has_enough_errors()) return;
        resolve(operand, instruction, 0);
    }
}

void Names::resolve(Operand& operand, const Instruction& instruction, std::size_t depth) const {
    if (Decimal::is_literal(operand.word)) {
        const std::optional<Decimal> number = Decimal::parse(operand.word);
        operand.kind = Kind::literal;
        operand.number = number.value_or(Decimal());
        if (number) return;
        diagnostics_.error(instruction.place_of(operand),
                           fmt::format("the number {} is over the limit of about 9.2 * 10^9",
                                       cited(operand.word)));
    } else if (const Meaning* meaning = find(operand.word)) {
        operand.kind = meaning->kind;
        operand.index = meaning->index;
    } else if (operand.word.starts_with('~')) {
        resolve_length(operand, instruction);
    } else if (operand.word.ends_with(']')) {
        resolve_element(operand, instruction, depth);
    }
}

void Names::resolve_length(Operand& operand, const Instruction& instruction) const {
    const std::string name = operand.word.substr(1);
    const Meaning* meaning = find(name);
    if (meaning == nullptr) return;
    operand.kind = Kind::length;
    operand.index = meaning->index;
    if (meaning->kind == Kind::array) return;
    operand.kind = Kind::literal;  // A number, so that this is its only error.
    diagnostics_.error(instruction.place_of(operand),
                       fmt::format("'~' gives the length of an array, but not of {}",
                                   describe({.kind = meaning->kind, .word = name})));
}

void Names::resolve_element(Operand& operand, const Instruction& instruction,
                            std::size_t depth) const {
    const std::string_view word = operand.word;
    const std::size_t bracket = word.find('[');
    if (bracket == std::string_view::npos) return;
    const Meaning* array = find(word.substr(0, bracket));
    if (array == nullptr || array->kind != Kind::array) return;

    Operand subscript{.word = std::string(word.substr(bracket + 1, word.size() - bracket - 2)),
                      .column = operand.column + bracket + 1,
                      .joined_line = operand.joined_line};
    const auto refuse = [&](std::string message) {
        diagnostics_.error(instruction.place_of(subscript), std::move(message));
        subscript.kind = Kind::literal;
    };
    if (subscript.word.empty()) {
        refuse("an index is missing between '[' and ']'");
    } else if (depth == limits::subscript_depth) {
        refuse(fmt::format("subscripts nest deeper than the limit of {} levels", depth));
    } else {
        resolve(subscript, instruction, depth + 1);
        if (!subscript.is_number()) {
            refuse(fmt::format("an index must be a number, not {}", describe(subscript)));
        }
    }
    operand.kind = Kind::element;
    operand.index = array->index;
    operand.subscript = std::make_shared<const Operand>(std::move(subscript));
}

std::string describe(const Operand& operand) {
    const auto named = [&](std::string_view noun) {
        return fmt::format("the {} {}", noun, cited(operand.word));
    };
    switch (operand.kind) {
        case Kind::literal:
            return named("number");
        case Kind::variable:
            return named("variable");
        case Kind::length:
            return named("length");
        case Kind::element:
            return named("element");
        case Kind::input:
        case Kind::current:
        case Kind::texture:
            return named("texture");
        case Kind::array:
            return named("array");
        case Kind::function:
            return named("function");
        case Kind::script:
            return named("script");
    }
    return {};
}

}  // namespace yoke::fl::detail
