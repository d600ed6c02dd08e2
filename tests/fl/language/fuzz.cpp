// A libFuzzer target for parsing and checking. Form feeds divide an input into the entry script and
// the files "a", "b" and "c" of a scratch folder.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <string_view>

#include "fl/language/fake_vocabulary.hpp"
#include "fl/language/kernel_preprocessor.hpp"
#include "fl/language/limits.hpp"
#include "fl/language/loader.hpp"
#include "support/temp_dir.hpp"

namespace {

using namespace yoke::fl;
using namespace yoke::fl::detail;
namespace fs = std::filesystem;

/// Defines look in the working directory, and libFuzzer needs its own back.
class WorkingIn {
public:
    explicit WorkingIn(const fs::path& folder) { fs::current_path(folder); }
    WorkingIn(const WorkingIn&) = delete;
    WorkingIn& operator=(const WorkingIn&) = delete;
    ~WorkingIn() {
        std::error_code ignored;
        fs::current_path(before_, ignored);
    }

private:
    fs::path before_ = fs::current_path();
};

void require(bool holds) {
    if (!holds) std::abort();
}

std::string_view take_part(std::string_view& rest) {
    const std::string_view part = rest.substr(0, rest.find('\f'));
    rest.remove_prefix(std::min(rest.size(), part.size() + 1));
    return part;
}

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

void check_script(std::string_view text) {
    const auto entry = parse_program(text, "entry");
    const std::vector<Diagnostic> diagnostics = check_program(*entry, FakeVocabulary());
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

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const yoke::test::TempDir scratch;
    static std::array<std::string, 3> on_disk{"\f", "\f", "\f"};

    // With no separator, no path can name a file outside the folder.
    std::string input(data, data + size);
    std::ranges::replace_if(
        input, [](char c) { return c == '/' || c == '\\'; }, '_');
    std::string_view rest = input;
    const std::string_view entry = take_part(rest);
    for (std::size_t index = 0; index < on_disk.size(); ++index) {
        const std::string_view part = take_part(rest);
        if (part == on_disk[index]) continue;
        on_disk[index] = part;
        scratch.write(std::string(1, static_cast<char>('a' + index)), part);
    }

    const WorkingIn inside(scratch.path());
    check_script(entry);
    try {
        static_cast<void>(preprocess_kernel_text(entry, "entry"));
    } catch (const yoke::BuildError&) {
        // A refusal is a right answer.
    }
    return 0;
}
