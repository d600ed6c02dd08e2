#include "fl/language/parser.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/core.h>

#include "fl/language/names.hpp"
#include "fl/language/opcodes.hpp"
#include "fl/language/words.hpp"

namespace yoke::fl::detail {
namespace {

/// Those whose names only the older dialect has.
bool is_older_kernel(std::string_view name) {
    static constexpr auto names = std::to_array<std::string_view>(
        {"add",  "addc", "addv",   "addvc", "adjustlevel", "adjustlevelrescale",
         "div",  "divv", "invert", "mixt",  "mixv",        "mod",
         "modv", "mul",  "mulv",   "point", "set",         "setv",
         "sub",  "subv"});
    static_assert(std::ranges::is_sorted(names));
    return std::ranges::binary_search(names, name);
}

/// Its operands are only words so far.
Instruction parse_instruction(const SourceLine& line, const Words& words) {
    const Control* control = find_control(words[0]);
    Instruction instruction{control != nullptr ? control->opcode : Instruction::Opcode::kernel,
                            std::string(words[0]),
                            {},
                            line.place_of(words[0])};
    instruction.operands.reserve(words.size() - 1);
    std::shared_ptr<const Place> joined;
    for (std::size_t index = 1; index < words.size(); ++index) {
        const std::string_view word = words[index];
        if (line.piece_of(word).line != (joined ? *joined : instruction.place).line) {
            joined = std::make_shared<const Place>(line.place_of(word));
        }
        instruction.operands.push_back(
            {.word = std::string(word), .column = line.column_of(word), .joined_line = joined});
    }
    return instruction;
}

class Parser {
public:
    Parser(Program& program, Diagnostics& diagnostics)
        : program_(program), diagnostics_(diagnostics), names_(diagnostics) {}

    ImportRules parse(const Preprocessed& text) {
        if (text.has_older_directive) program_.dialect = Dialect::older;
        for (const SourceLine& line : text.lines) {
            if (diagnostics_.has_enough_errors()) break;
            read(line);
        }
        for (Function& function : program_.functions) {
            for (Instruction& instruction : function.body) names_.resolve(instruction);
        }
        return std::move(rules_);
    }

private:
    void read(const SourceLine& line) {
        const std::string_view code = without_comment(line.text);
        const Words words = split_words(code);
        if (!words.empty() && words[0].starts_with("--")) return read_dashed(line, words[0]);

        warn_of_swallowed_line(line, std::string_view(line.text).substr(code.size()));
        if (words.empty()) return;
        if (code.find(':') != std::string_view::npos) {
            add(parse_header(line, diagnostics_));
        } else if (is_in_body_) {
            if (is_older_kernel(words[0])) program_.dialect = Dialect::older;
            program_.functions.back().body.push_back(parse_instruction(line, words));
        } else {
            diagnostics_.warn(line.place_of(words[0]),
                              "this line is outside any function, so it is ignored; a function "
                              "starts at a header such as 'Main:', and a define ends it");
        }
    }

    void read_dashed(const SourceLine& line, std::string_view word) {
        if (word == "--define") return add(parse_define(line, diagnostics_));
        if (word == "--set") return parse_option(line, rules_, diagnostics_);
        diagnostics_.error(line.place_of(word),
                           fmt::format("unknown declaration {}{}", cited(word),
                                       suggestion(word, {"--define", "--set"})));
    }

    /// A rule such as "# ______" ends in the marker of a join.
    void warn_of_swallowed_line(const SourceLine& line, std::string_view comment) {
        const SourceLine::Piece& last = line.pieces.back();
        if (comment.empty() || line.piece_of(comment).line == last.line) return;
        if (skip_blanks(without_comment(last.written)).empty()) return;
        diagnostics_.warn(
            line.place_of(comment),
            fmt::format("this comment ends in '__', so line {} is part of it", last.line));
    }

    void add(Function function) {
        const std::size_t index = program_.functions.size();
        names_.declare(function.name, Operand::Kind::function, index, function.place);
        if (function.name == "Main" && !program_.main) program_.main = index;
        program_.functions.push_back(std::move(function));
        is_in_body_ = true;
    }

    void add(Define define) {
        const Operand::Kind kind = define.kind == Define::Kind::texture ? Operand::Kind::texture
                                   : define.kind == Define::Kind::array ? Operand::Kind::array
                                                                        : Operand::Kind::script;
        names_.declare(define.name, kind, program_.defines.size(), define.place);
        program_.defines.push_back(std::move(define));
        is_in_body_ = false;
    }

    Program& program_;
    Diagnostics& diagnostics_;
    Names names_;
    ImportRules rules_;
    bool is_in_body_ = false;
};

}  // namespace

ImportRules parse_lines(const Preprocessed& text, Program& program, Diagnostics& diagnostics) {
    return Parser(program, diagnostics).parse(text);
}

}  // namespace yoke::fl::detail
