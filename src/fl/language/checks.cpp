#include "fl/language/checks.hpp"

#include <algorithm>
#include <span>
#include <unordered_map>
#include <unordered_set>

#include <fmt/core.h>

#include "fl/language/diagnostics.hpp"
#include "fl/language/loader.hpp"
#include "fl/language/names.hpp"
#include "fl/language/opcodes.hpp"
#include "support/text.hpp"

namespace yoke::fl::detail {
namespace {

using Kind = Operand::Kind;
using Opcode = Instruction::Opcode;
using Form = std::vector<Slot>;
using Operands = std::span<const Operand>;

constexpr std::size_t channels = 4;
constexpr std::size_t max_names_to_suggest = 1000;

/// A set of the kinds of operand that have names, and what messages call it.
struct Wanted {
    std::string_view noun;
    bool textures = false;
    bool arrays = false;
    bool callables = false;

    [[nodiscard]] bool takes(const Operand& operand) const {
        if (operand.is_number()) return false;
        return operand.is_callable() ? callables : operand.kind == Kind::array ? arrays : textures;
    }
};

constexpr Wanted a_texture{.noun = "a texture", .textures = true};
constexpr Wanted an_array{.noun = "an array", .arrays = true};
constexpr Wanted a_target{.noun = "a function or script", .callables = true};
constexpr Wanted an_active{
    .noun = "a texture, function or script", .textures = true, .callables = true};
constexpr Wanted a_buffer{.noun = "a buffer", .textures = true, .arrays = true, .callables = true};

bool is_of_kind(const Operand& operand, const Slot& slot) {
    if (slot.kind == Slot::Kind::buffer) return a_buffer.takes(operand);
    return slot.kind == Slot::Kind::array ? an_array.takes(operand) : operand.is_number();
}

/// Such as "2 arguments (buffer number)".
std::string usage(const Form& form) {
    if (form.empty()) return "no arguments";
    std::vector<std::string> nouns;
    for (const Slot& slot : form) {
        nouns.emplace_back(slot.kind == Slot::Kind::real      ? "number"
                           : slot.kind == Slot::Kind::integer ? "integer"
                           : slot.kind == Slot::Kind::buffer  ? "buffer"
                                                              : "array");
    }
    return fmt::format("{} argument{} ({})", form.size(), form.size() == 1 ? "" : "s",
                       yoke::detail::join(nouns, " "));
}

/// Whether it may be a number, a length or an element that is miswritten.
bool is_odd_name(std::string_view word) {
    return std::string_view("0123456789+-.~").find(word.front()) != std::string_view::npos ||
           word.find_first_of("[]") != std::string_view::npos;
}

/// Validates the instructions of one script.
class Checker {
public:
    Checker(const Program& program, const KernelTable& kernel_table, Diagnostics& diagnostics)
        : program_(program), vocabulary_(kernel_table), diagnostics_(diagnostics) {}

    void check() {
        for (const Function& function : program_.functions) {
            for (const Instruction& instruction : function.body) note_variable(instruction);
        }
        for (const Function& function : program_.functions) {
            is_in_main_ = function.name == "Main";
            for (const Instruction& instruction : function.body) {
                if (diagnostics_.has_enough_errors()) return;
                instruction_ = &instruction;
                instruction.opcode == Opcode::kernel ? check_kernel() : check_control();
            }
        }
    }

private:
    struct Kernel {
        std::vector<Form> forms;
        bool is_broken = false;
    };

    void note_variable(const Instruction& instruction) {
        const bool defines =
            instruction.opcode == Opcode::def || instruction.opcode == Opcode::gdef;
        if (defines && !instruction.operands.empty()) {
            variables_.insert(instruction.operands[0].word);
        }
    }

    // Messages.

    void error(const Operand& operand, std::string message) {
        if (diagnostics_.has_enough_errors()) return;
        diagnostics_.error(instruction_->place_of(operand), std::move(message));
    }

    void wrong_kind(const Operand& operand, std::string_view noun) {
        error(operand, fmt::format("{} needs {} here, not {}", cited(instruction_->name), noun,
                                   describe(operand)));
    }

    /// At the first argument that is too many, if there is one.
    void wrong_count(std::string_view takes, std::size_t max) {
        const Operands operands = instruction_->operands;
        diagnostics_.error(
            operands.size() > max ? instruction_->place_of(operands[max]) : instruction_->place,
            fmt::format("{} takes {}, but has {}", cited(instruction_->name), takes,
                        operands.size()));
    }

    [[nodiscard]] std::vector<std::string> names_of(const Wanted& wanted) const {
        std::vector<std::string> names;
        for (const Define& define : program_.defines) {
            if (names.size() == max_names_to_suggest) break;
            const bool is_wanted = define.kind == Define::Kind::texture ? wanted.textures
                                   : define.kind == Define::Kind::array ? wanted.arrays
                                                                        : wanted.callables;
            if (is_wanted && !define.name.empty()) names.push_back(define.name);
        }
        for (const Function& function : program_.functions) {
            if (names.size() == max_names_to_suggest) break;
            if (wanted.callables && !function.name.empty() && function.name != "Main") {
                names.push_back(function.name);
            }
        }
        if (wanted.textures) names.insert(names.end(), {"in", "current"});
        return names;
    }

    // Operands.

    /// Whether it names nothing at all.
    [[nodiscard]] bool is_unknown(const Operand& operand) const {
        return operand.kind == Kind::variable && !variables_.contains(operand.word);
    }

    [[nodiscard]] const Modifiers& modifiers_of(const Operand& operand) const {
        return operand.kind == Kind::function ? program_.functions[operand.index].modifiers
                                              : program_.defines[operand.index].modifiers;
    }

    [[nodiscard]] std::string unknown_name(const Operand& operand, const Wanted& wanted) const {
        return fmt::format("{} needs {} here, but nothing is named {}{}", cited(instruction_->name),
                           wanted.noun, cited(operand.word),
                           suggestion(operand.word, names_of(wanted)));
    }

    bool require(const Operand& operand, const Wanted& wanted) {
        if (wanted.takes(operand)) return true;
        if (diagnostics_.has_enough_errors()) return false;
        if (is_unknown(operand)) {
            error(operand, unknown_name(operand, wanted));
        } else {
            wrong_kind(operand, wanted.noun);
        }
        return false;
    }

    /// Only a warning, since the instruction may never run.
    void warn_if_unknown(const Operand& operand, bool may_be_undefined) {
        if (operand.subscript) warn_if_unknown(*operand.subscript, true);
        if (!is_unknown(operand) || diagnostics_.has_enough_warnings()) return;
        const bool is_odd = is_odd_name(operand.word);
        if (may_be_undefined && !is_odd) return;

        std::string advice =
            "; it is not a number such as -0.25, nor the length or an element of an array";
        if (!is_odd) {
            std::vector<std::string> names(std::min(variables_.size(), max_names_to_suggest));
            std::copy_n(variables_.begin(), names.size(), names.begin());
            std::ranges::sort(names);
            advice = suggestion(operand.word, std::move(names));
        }
        diagnostics_.warn(instruction_->place_of(operand),
                          fmt::format("the variable {} is undefined, since no 'def' or 'gdef' "
                                      "names it{}",
                                      cited(operand.word), advice));
    }

    void require_number(const Operand& operand, bool may_be_undefined = false) {
        if (!operand.is_number()) return wrong_kind(operand, "a number");
        warn_if_unknown(operand, may_be_undefined);
    }

    /// `whole` is what a literal comes to.
    void require_integer(const Operand& operand, std::int64_t whole, std::string_view noun,
                         std::int64_t min, std::int64_t max) {
        require_number(operand);
        if (operand.kind != Kind::literal || (whole >= min && whole <= max)) return;
        error(operand,
              fmt::format("{} needs {} from {} to {} here, but {} is out of that range",
                          cited(instruction_->name), noun, min, max, operand.number.text()));
    }

    void require_channels(Operands operands) {
        for (const Operand& operand : operands) {
            require_integer(operand, operand.number.rounded(), "a channel", 0, channels - 1);
        }
    }

    void require_target(const Operand& operand) {
        if (!require(operand, a_target) || !modifiers_of(operand).nojump) return;
        error(operand, fmt::format("cannot jump to {}, which is 'nojump' (as are Main and all "
                                   "'static' functions)",
                                   describe(operand)));
    }

    void require_argument(const Operand& operand, const Wanted& wanted) {
        if (!require(operand, wanted) || !operand.is_callable()) return;
        if (!modifiers_of(operand).nocall) return;
        error(operand, fmt::format("{} is 'nocall', so it cannot be an argument of {}",
                                   describe(operand), cited(instruction_->name)));
    }

    void refuse_readonly(const Operand& operand) {
        if (operand.kind != Kind::texture && operand.kind != Kind::array) return;
        if (!modifiers_of(operand).readonly) return;
        error(operand,
              fmt::format(
                  "{} is 'readonly', so {} cannot {}", describe(operand), cited(instruction_->name),
                  instruction_->opcode == Opcode::setactive ? "make it active" : "change it"));
    }

    // Instructions.

    void check_control() {
        const Control& control = *find_control(instruction_->name);
        const Operands operands = instruction_->operands;
        if (operands.size() < control.min || operands.size() > control.max) {
            return wrong_count(fmt::format("the arguments '{}'", control.arguments), control.max);
        }
        switch (control.opcode) {
            case Opcode::setactive:
                return check_setactive(operands);
            case Opcode::jmp:
            case Opcode::blt:
            case Opcode::ble:
            case Opcode::bgt:
            case Opcode::bge:
                for (const Operand& operand : operands.first(operands.size() - 1)) {
                    require_number(operand, true);
                }
                return require_target(operands.back());
            case Opcode::def:
            case Opcode::gdef:
            case Opcode::inc:
            case Opcode::dec:
            case Opcode::multiply:
            case Opcode::divide:
                if (operands[0].kind != Kind::variable) {
                    wrong_kind(operands[0], "the name of a variable");
                }
                warn_if_unknown(operands[0], false);
                for (const Operand& operand : operands.subspan(1)) require_number(operand);
                return;
            case Opcode::arrset:
                return check_arrset(operands[0], operands[1], operands[2]);
            case Opcode::rnd:
            case Opcode::urnd:
                if (!operands.empty() && require(operands[0], a_texture)) {
                    refuse_readonly(operands[0]);
                }
                return;
            case Opcode::arrange:
                return require_channels(operands);
            case Opcode::print:
            case Opcode::kernel:
                return;
        }
    }

    void check_setactive(Operands operands) {
        if (operands.empty()) return;
        const Operand& first = operands[0];
        if (!first.is_number()) {
            require_argument(first, an_active);
            if (first.kind == Kind::texture) refuse_readonly(first);
            return require_channels(operands.subspan(1));
        }
        // It reads as a channel in a variable, but is more likely a buffer that is misspelt. That
        // fails if it runs, and only Main is sure to.
        if (is_unknown(first) && !is_odd_name(first.word)) {
            const bool is_error = is_in_main_ || operands.size() > channels;
            if (is_error || !diagnostics_.has_enough_warnings()) {
                diagnostics_.add(
                    {instruction_->place_of(first), unknown_name(first, an_active), !is_error});
            }
            return require_channels(operands.subspan(1));
        }
        if (operands.size() > channels) return wrong_count("up to 4 channels", channels);
        require_channels(operands);
    }

    void check_arrset(const Operand& array, const Operand& index, const Operand& value) {
        std::size_t length = 0;
        if (require(array, an_array)) {
            refuse_readonly(array);
            length = program_.defines[array.index].length;
        }
        if (length == 0) {
            require_number(index);
        } else {
            require_integer(index, index.number.truncated(), "an index", 0,
                            static_cast<std::int64_t>(length) - 1);
        }
        require_integer(value, value.number.truncated(), "a value", 0, 255);
    }

    /// One that is broken is reported at its first use only, since a build log is long.
    const Kernel& kernel() {
        const std::string& name = instruction_->name;
        const auto [found, is_new] = kernels_.try_emplace(name);
        if (!is_new || name.starts_with('_')) return found->second;
        try {
            found->second.forms = vocabulary_.forms(name, program_.dialect);
        } catch (const Error& failure) {
            found->second.is_broken = true;
            diagnostics_.error(instruction_->place, failure.what());
        }
        return found->second;
    }

    void unknown_instruction() {
        if (instruction_names_.empty()) {
            instruction_names_ = vocabulary_.names();
            for (const Control& control : controls) instruction_names_.emplace_back(control.name);
        }
        const std::string& name = instruction_->name;
        std::string advice = suggestion(name, instruction_names_);
        if (name.starts_with('_')) {
            advice = "; a kernel whose name starts with '_' is not an instruction";
        } else if (std::ranges::count(names_of(a_target), name) > 0) {
            advice = fmt::format("; to run what has that name, write 'jmp {}'", name);
        }
        diagnostics_.error(instruction_->place,
                           fmt::format("unknown instruction {}{}", cited(name), advice));
    }

    void check_kernel() {
        const auto& [forms, is_broken] = kernel();
        if (is_broken) return;
        if (forms.empty()) return unknown_instruction();

        const Operands operands = instruction_->operands;
        auto form = std::ranges::find_if(
            forms, [&](const Form& one) { return std::ranges::equal(operands, one, is_of_kind); });
        if (form == forms.end())
            form = std::ranges::find(forms, operands.size(), std::ranges::size);
        if (form == forms.end()) {
            std::vector<std::string> usages(forms.size());
            std::ranges::transform(forms, usages.begin(), usage);
            return wrong_count(yoke::detail::join(usages, " or "),
                               std::ranges::max(forms, {}, std::ranges::size).size());
        }
        for (std::size_t index = 0; index < operands.size(); ++index) {
            check_slot(operands[index], (*form)[index]);
        }
    }

    void check_slot(const Operand& operand, const Slot& slot) {
        switch (slot.kind) {
            case Slot::Kind::real:
                return require_number(operand);
            case Slot::Kind::integer:
                return require_integer(operand, operand.number.rounded(), "an integer", slot.min,
                                       slot.max);
            case Slot::Kind::buffer:
                return require_argument(operand, a_buffer);
            case Slot::Kind::array:
                return require_argument(operand, an_array);
        }
    }

    const Program& program_;
    const KernelTable& vocabulary_;
    Diagnostics& diagnostics_;
    std::unordered_set<std::string_view> variables_;  ///< All that some `def` or `gdef` names.
    std::unordered_map<std::string_view, Kernel> kernels_;
    std::vector<std::string> instruction_names_;  ///< Empty until an error needs them.
    const Instruction* instruction_ = nullptr;
    bool is_in_main_ = false;
};

}  // namespace

std::vector<Diagnostic> check_program(const Program& program, const KernelTable& kernels) {
    Diagnostics diagnostics;
    for (const Diagnostic& diagnostic : program.diagnostics) diagnostics.add(diagnostic);
    if (program.is_whole && !diagnostics.has_enough_errors()) {
        if (!program.main) {
            diagnostics.warn({program.file, 0, 0, {}},
                             "there is no function 'Main', so this can be included but not run");
        }
        for (const Program* script : programs_of(program)) {
            Checker(*script, kernels, diagnostics).check();
        }
    }
    return diagnostics.report(program.file);
}

std::vector<std::pair<std::string_view, std::string_view>> control_instructions() {
    std::vector<std::pair<std::string_view, std::string_view>> instructions;
    instructions.reserve(controls.size());
    for (const Control& control : controls) {
        instructions.emplace_back(control.name, control.arguments);
    }
    return instructions;
}

}  // namespace yoke::fl::detail
