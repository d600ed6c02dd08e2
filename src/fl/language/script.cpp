#include <yoke/fl/script.hpp>

#include <utility>

#include "fl/language/loader.hpp"

namespace yoke::fl {

Script Script::load(const std::filesystem::path& path, const ParseOptions& options) {
    return Script(detail::load_program(path, options));
}

Script Script::parse(std::string_view text, const std::filesystem::path& name,
                     const ParseOptions& options) {
    return Script(detail::parse_program(text, name, options));
}

std::vector<Statement> Script::statements() const {
    std::vector<Statement> statements;
    for (const detail::Program* program : detail::programs_of(*program_)) {
        for (const detail::Function& function : program->functions) {
            for (const detail::Instruction& instruction : function.body) {
                Statement statement{function.name, instruction.name, {}, instruction.place};
                for (const detail::Operand& operand : instruction.operands) {
                    statement.arguments.push_back(operand.word);
                }
                statements.push_back(std::move(statement));
            }
        }
    }
    return statements;
}

}  // namespace yoke::fl
