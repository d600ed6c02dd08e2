// FL's scripts, kernel files and csv arrays.

#include <algorithm>
#include <string>
#include <string_view>

#include "fl/assets/assets.hpp"
#include "fl/language/fake_kernel_table.hpp"
#include "fl/language/kernel_preprocessor.hpp"
#include "fl/language/limits.hpp"
#include "fl/language/loader.hpp"
#include "fuzz/harness.hpp"

namespace yoke::fuzz {
namespace {

using namespace fl;
using namespace fl::detail;
using fl::detail::Program;

/// What the interpreter takes for granted in a script with no errors.
void require_sound(const Program& program, const Operand& operand) {
    using Kind = Operand::Kind;
    const auto require_define = [&](Define::Kind kind) {
        require(program.defines.at(operand.index).kind == kind);
    };
    if (operand.kind == Kind::function) require(operand.index < program.functions.size());
    if (operand.kind == Kind::texture) require_define(Define::Kind::texture);
    if (operand.kind == Kind::array || operand.kind == Kind::length) {
        require_define(Define::Kind::array);
    }
    if (operand.kind == Kind::element) {
        require_define(Define::Kind::array);
        require(operand.subscript && operand.subscript->is_number());
        require_sound(program, *operand.subscript);
    }
    if (operand.kind == Kind::script) {
        const auto& script = program.defines.at(operand.index).script;
        require(script && script->main);
    }
}

/// Backslashes separate folders too in FL.
std::string entry_of(std::string_view input) {
    return spread_over_files(without(R"(/\)", input));
}

void script(std::string_view input) {
    const auto entry = parse_program(entry_of(input), "entry");
    const std::vector<Diagnostic> diagnostics = check_program(*entry, FakeKernelTable());
    require(diagnostics.size() <= 2 * (limits::diagnostics + 1));
    for (const Diagnostic& diagnostic : diagnostics) require(!diagnostic.text().empty());
    if (!std::ranges::all_of(diagnostics, &Diagnostic::is_warning)) return;
    for (const Program* program : programs_of(*entry)) {
        for (const Function& function : program->functions) {
            for (const Instruction& instruction : function.body) {
                for (const Operand& one : instruction.operands) require_sound(*program, one);
            }
        }
    }
}

void kernel_file(std::string_view input) {
    static_cast<void>(preprocess_kernel_text(entry_of(input), "entry"));
}

void csv(std::string_view input) {
    require(!load_csv(write_file("array.csv", input)).empty());
}

}  // namespace

const Parsers parsers{{'s', script}, {'k', kernel_file}, {'c', csv}};

}  // namespace yoke::fuzz
