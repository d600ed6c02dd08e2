#include "fl/language/kernel_preprocessor.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include <yoke/error.hpp>

#include "fl/language/inclusion.hpp"
#include "fl/language/source_text.hpp"
#include "fl/language/words.hpp"
#include "program/lexer.hpp"
#include "program/text_file.hpp"

namespace yoke::fl::detail {
namespace {

namespace fs = std::filesystem;
using yoke::detail::Line;

/// The index of the first token after a directive's name.
constexpr std::size_t first_operand = 2;

std::string string_literal(std::string_view text) {
    std::string literal = "\"";
    for (const char c : text) {
        const auto byte = static_cast<unsigned char>(c);
        if (c == '"' || c == '\\' || c == '?') literal += '\\';
        literal += byte < ' ' || byte > '~' ? fmt::format("\\{:03o}", byte) : std::string{c};
    }
    return literal + '"';
}

/// A file after its joins and its #typeN, as lines of OpenCL C.
struct KernelFile {
    KernelFile(std::string_view bytes, const Inclusion& file, ReadingBudget& budget)
        : path(file.path), literal(string_literal(path.string())) {
        for (const SourceLine& line :
             source_lines(bytes, path.string(), file.arguments, Language::kernel, budget)) {
            text += line.text;
            text += '\n';
            numbers.push_back(line.pieces.front().line);
            has_join = has_join || line.pieces.back().line != numbers.back();
        }
        lines = yoke::detail::lex(text);
    }

    /// What the file itself calls this line of the text.
    [[nodiscard]] std::size_t written_number(std::size_t number) const {
        return numbers[std::min(number, numbers.size()) - 1];
    }

    [[nodiscard]] std::string_view part(std::size_t begin, std::size_t end) const {
        return std::string_view(text).substr(begin, end - begin);
    }

    /// What follows a directive's name, without comments.
    [[nodiscard]] std::string_view operands(const Line& line) const {
        if (line.tokens.size() <= first_operand) return {};
        return part(line.tokens[first_operand].begin, line.tokens.back().end);
    }

    fs::path path;
    std::string literal;
    std::string text;
    std::vector<std::size_t> numbers;
    std::vector<Line> lines;
    bool has_join = false;
};

/// Text with a `#line` wherever one is needed.
struct Output {
    void add(const KernelFile& file, const Line& line, std::string_view code) {
        const std::size_t number = file.written_number(line.number);
        if (next == 0 || next > number) {
            text += fmt::format("#line {} {}\n", number, file.literal);
        } else {
            text.append(number - next, '\n');
        }
        text += code;
        next = number + std::ranges::count(code, '\n');
    }

    void splice(std::string_view other) {
        if (other.empty()) return;
        text += other;
        next = 0;
    }

    std::string text;
    std::size_t next = 0;  ///< The number that the compiler gives the next line; zero if unknown.
};

/// Conditionals are the compiler's, so an include that is under one stays where it is, behind a
/// guard. Any other goes before the code of its includer, but after the macros that the includer
/// starts with, since an included file is meant to see those.
class KernelPreprocessor {
public:
    std::string run(std::string_view bytes, const Inclusion& file) {
        std::string text = whole(bytes, file, true);
        return is_changed_ ? text : std::string(bytes);
    }

private:
    std::string whole(std::string_view bytes, const Inclusion& file, bool is_sure) {
        std::string macros;
        std::string includes;
        const std::string code = expand(bytes, file, is_sure, &macros, includes);
        return macros + includes + code;
    }

    /// Gives the code. Its leading macros go to `macros`, if any, and what it includes to
    /// `includes`. A file `is_sure` if no conditional is around it.
    std::string expand(std::string_view bytes, const Inclusion& inclusion, bool is_sure,
                       std::string* macros, std::string& includes) {
        const KernelFile file(bytes, inclusion, budget_);
        is_changed_ = is_changed_ || file.has_join;
        open_.push_back(&inclusion);
        Output output;
        std::size_t depth = 0;
        for (const Line& line : file.lines) {
            const std::string_view directive = line.directive();
            const bool is_include = is_fl_include(file, line);
            const bool is_leading = directive == "define" || directive == "pragma" ||
                                    (is_include && directive == "include");
            if (macros != nullptr && !is_leading) {
                *std::exchange(macros, nullptr) = std::exchange(output, {}).text;
            }
            if (is_include) {
                include(file, line, is_sure && depth == 0, depth == 0 ? &includes : nullptr,
                        output);
                continue;
            }
            output.add(file, line, respelt(file, line));
            if (line.opens_conditional()) ++depth;
            if (line.closes_conditional() && depth > 0) --depth;
            // The compiler may have skipped a `#line`.
            if (line.switches_branch() || line.closes_conditional() || directive == "elseif") {
                output.next = 0;
            }
        }
        open_.pop_back();
        if (macros != nullptr) *macros = std::exchange(output, {}).text;
        return std::move(output.text);
    }

    /// Not `#include "x.h"` or `<x.h>`, nor a macro that stands for one.
    static bool is_fl_include(const KernelFile& file, const Line& line) {
        if (line.directive() != "include") return line.directive() == "includeinl";
        const std::string_view operands = file.operands(line);
        if (operands.starts_with('"') || operands.starts_with('<')) return false;
        return !std::ranges::all_of(operands, is_name_character) ||
               why_no_file(file.path.parent_path() / operands).empty();
    }

    std::string respelt(const KernelFile& file, const Line& line) {
        const auto replace = [&](std::size_t index, std::string_view word) {
            is_changed_ = true;
            return fmt::format("{}{}{}", file.part(line.begin, line.tokens[index].begin), word,
                               file.part(line.tokens[index].end, line.end));
        };
        if (line.directive() == "elseif") return replace(1, "elif");
        if (line.directive() == "undefine") return replace(1, "undef");

        // The core would look for a header beside the outermost file.
        const std::string_view header = line.word(first_operand);
        if (open_.size() > 1 && line.directive() == "include" && header.size() > 2 &&
            header.starts_with('"')) {
            const fs::path beside = file.path.parent_path() / header.substr(1, header.size() - 2);
            if (why_no_file(beside).empty()) {
                return replace(first_operand, fmt::format("\"{}\"", identity_of(beside)));
            }
        }
        return std::string(file.part(line.begin, line.end));
    }

    /// `includes` is null if nothing may move out of the place.
    void include(const KernelFile& file, const Line& line, bool is_sure, std::string* includes,
                 Output& output) {
        is_changed_ = true;
        const auto placed = [&](const Error& error) {
            return fmt::format("{}:{}: {}", file.path.string(), file.written_number(line.number),
                               error.what());
        };
        const std::size_t open = open_.size();
        try {
            const Inclusion next = Inclusion::find(file.operands(line), file.path);
            check_nesting(open_, next);
            if (line.directive() == "include") {
                const std::string text = once(next, is_sure);
                if (includes == nullptr) return output.splice(text);
                *includes += text;
            } else {
                const std::string bytes = yoke::detail::read_file(next.path);
                output.splice(includes == nullptr
                                  ? whole(bytes, next, is_sure)
                                  : expand(bytes, next, is_sure, nullptr, *includes));
            }
        } catch (const BuildError& error) {
            // A file that is still open was left by an error that has its place already.
            if (open_.size() > open) throw;
            if (is_sure || dynamic_cast<const OverLimit*>(&error) != nullptr) {
                throw BuildError(placed(error));
            }
            output.add(file, line, fmt::format("#error {}\n", string_literal(error.what())));
        }
    }

    std::string once(const Inclusion& file, bool is_sure) {
        if (surely_included_.contains(file.key)) return {};
        std::string text = whole(yoke::detail::read_file(file.path), file, is_sure);
        if (is_sure) surely_included_.insert(file.key);
        if (is_sure && !guards_.contains(file.key)) return text;
        const std::size_t guard = guards_.try_emplace(file.key, guards_.size()).first->second;
        return fmt::format("#ifndef YOKE_FL_ONCE_{0}\n#define YOKE_FL_ONCE_{0}\n{1}#endif\n", guard,
                           text);
    }

    ReadingBudget budget_;
    std::vector<const Inclusion*> open_;
    std::set<Inclusion::Key> surely_included_;
    std::map<Inclusion::Key, std::size_t> guards_;
    bool is_changed_ = false;
};

}  // namespace

std::string preprocess_kernel_text(std::string_view text, const fs::path& name) {
    try {
        return KernelPreprocessor().run(text, Inclusion(name));
    } catch (const OverLimit& limit) {
        throw BuildError(fmt::format("cannot read '{}': {}", name.string(), limit.what()));
    }
}

}  // namespace yoke::fl::detail
