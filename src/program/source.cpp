#include "program/source.hpp"

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <functional>
#include <iterator>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <sstream>
#include <system_error>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <yoke/error.hpp>

#include "device/backend.hpp"
#include "program/expander.hpp"
#include "program/helpers.hpp"
#include "program/lexer.hpp"
#include "program/text_file.hpp"

namespace yoke::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_include_depth = 64;
constexpr std::size_t max_inlined_files = 10'000;
/// Of the ways to define the macros in one `#include`.
constexpr std::size_t max_include_choices = 256;

/// The index of the first token after a directive's name.
constexpr std::size_t operand = 2;

// Options.

void check_flags(const std::string& flags) {
    if (flags.find('\0') != std::string::npos) {
        throw ArgumentError("BuildOptions::flags holds a NUL byte; it must be plain text");
    }
    std::istringstream stream(flags);
    for (std::string flag; stream >> flag;) {
        std::erase_if(flag, [](char c) { return c == '"' || c == '\''; });
        const auto refuse = [&](std::initializer_list<std::string_view> prefixes,
                                std::string_view advice) {
            if (std::ranges::any_of(prefixes,
                                    [&](auto start) { return flag.starts_with(start); })) {
                throw ArgumentError(
                    fmt::format("'{}' is not allowed in BuildOptions::flags: {}", flag, advice));
            }
        };
        refuse({"-D", "--define-macro"}, "put macros in BuildOptions::defines");
        refuse({"-U", "--undefine-macro"},
               "leave the macro out of BuildOptions::defines, or use #undef in the source");
        refuse({"-I", "-isystem", "-iquote", "-idirafter", "-iprefix", "-iwithprefix",
                "--include-directory"},
               "put folders in BuildOptions::include_dirs");
        refuse({"-include", "--include", "-imacros", "--imacros"},
               "use #include in the source, and put its folder in BuildOptions::include_dirs");
        refuse({"-Wp,", "-Xpreprocessor", "@"},
               "use BuildOptions::defines and BuildOptions::include_dirs");
    }
}

/// An identifier, perhaps with a parameter list right after it.
bool is_macro_name(std::string_view name) {
    const std::vector<Line> lines = lex(name);
    if (lines.size() != 1 || lines[0].tokens.empty()) return false;
    const Token& first = lines[0].tokens[0];
    if (!first.is_identifier() || !name.starts_with(first.text)) return false;
    const std::string_view list = name.substr(first.text.size());
    if (list.empty()) return true;
    constexpr std::string_view allowed =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_,. ";
    return list.starts_with('(') && list.ends_with(')') &&
           list.find_first_not_of(allowed, 1) == list.size() - 1;
}

std::string define_line(const std::string& name, const std::string& value) {
    if (!is_macro_name(name)) {
        throw ArgumentError(fmt::format(
            "cannot define '{}': a macro's name must be an identifier, such as N or F(x, y)",
            name));
    }
    const auto refuse = [&](std::string_view problem) {
        throw ArgumentError(fmt::format(
            "cannot define {}: its value {}; it must be one line of OpenCL C", name, problem));
    };
    if (value.find_first_of("\r\n") != std::string::npos) refuse("holds a line break");
    if (value.find('\0') != std::string::npos) refuse("holds a NUL byte");
    std::string line = fmt::format("#define {} {}\n", name, value);
    const std::vector<Line> lines = lex(line + "next\n");
    if (lines.front().ends_in_comment) refuse("opens a comment and does not close it");
    if (lines.size() == 1) refuse("ends with a backslash");
    return line;
}

// Files.

bool is_pragma_once(const Line& line) {
    return line.directive() == "pragma" && line.word(operand) == "once";
}

/// The tokens from `first` on, with nothing between them.
std::string joined(const Line& line, std::size_t first) {
    std::string text;
    for (std::size_t index = first; index < line.tokens.size(); ++index) text += line.word(index);
    return text;
}

/// The X of `#ifndef X` or `#if !defined(X)`, or else nothing.
std::string_view macro_tested_absent(const Line& line) {
    if (line.directive() == "ifndef") return line.word(operand);
    if (line.directive() != "if") return {};
    const std::string_view name = line.word(operand + (line.word(operand + 2) == "(" ? 3 : 2));
    const std::string condition = joined(line, operand);
    const bool matches = condition == fmt::format("!defined({})", name) ||
                         condition == fmt::format("!defined{}", name);
    return matches ? name : std::string_view();
}

/// A text, and what decides whether including it again has any effect.
struct File {
    explicit File(std::string contents) : text(std::move(contents)), lines(lex(text)) {
        scan_conditionals();
        find_guard();
    }

    std::string text;
    std::vector<Line> lines;
    std::string flaw;            ///< Why, inlined, it would spill into the text that follows.
    std::string guard;           ///< The macro of a classic guard around all of it.
    bool mentions_once = false;  ///< It has a `#pragma once`,
    bool always_once = false;    ///< and outside any conditional.

private:
    void scan_conditionals() {
        std::vector<std::size_t> open;
        for (const Line& line : lines) {
            if (line.ends_in_comment) {
                flaw = fmt::format("the comment on line {} is never closed", line.number);
                return;
            }
            if (open.empty() && (line.switches_branch() || line.closes_conditional())) {
                flaw = fmt::format("the #{} on line {} has no #if", line.directive(), line.number);
                return;
            }
            if (line.opens_conditional()) open.push_back(line.number);
            if (line.closes_conditional()) open.pop_back();
            if (is_pragma_once(line)) {
                mentions_once = true;
                always_once = always_once || open.empty();
            }
        }
        if (!open.empty()) flaw = fmt::format("the #if on line {} has no #endif", open.back());
    }

    void find_guard() {
        std::vector<const Line*> rest;
        for (const Line& line : lines) {
            if (!is_pragma_once(line)) rest.push_back(&line);
        }
        if (!flaw.empty() || rest.size() < 3) return;
        const std::string_view name = macro_tested_absent(*rest[0]);
        if (name.empty() || rest[1]->directive() != "define" || rest[1]->word(operand) != name) {
            return;
        }
        // With a real value, it is a fallback for something that the compiler may define.
        if (const std::string value = joined(*rest[1], operand + 1);
            !value.empty() && value != "1") {
            return;
        }
        std::size_t depth = 0;
        for (const Line* line : rest) {
            if (line->opens_conditional()) ++depth;
            if (line->switches_branch() && depth == 1) return;
            if (line->closes_conditional() && --depth == 0 && line != rest.back()) return;
        }
        guard = name;
    }
};

// Flattening.

/// A C string literal. Bytes outside ASCII are escaped unless a person will read it as it stands.
std::string string_literal(std::string_view text, bool ascii_only) {
    std::string literal = "\"";
    for (const char c : text) {
        const auto byte = static_cast<unsigned char>(c);
        if (c == '"' || c == '\\' || (c == '?' && literal.ends_with('?'))) {
            literal += {'\\', c};
        } else if (byte < ' ' || (ascii_only && byte > '~')) {
            literal += fmt::format("\\{:03o}", byte);
        } else {
            literal += c;
        }
    }
    return literal + '"';
}

std::string error_line(std::string_view message) {
    return fmt::format("#error {}\n", string_literal(message, false));
}

bool is_header_name(std::string_view text) {
    return text.size() > 2 && ((text.starts_with('"') && text.ends_with('"')) ||
                               (text.starts_with('<') && text.ends_with('>')));
}

/// Inlines includes without evaluating conditionals, which depend on the device. So a problem with
/// an include becomes an `#error` in its place, and a guarded file is inlined again unless it has
/// surely been read.
class Flattener {
public:
    /// `marked` are the macros whose definitions choose a file. It adds those that it finds, and
    /// its text is right only if there were none to add.
    Flattener(std::string name, const BuildOptions& options, const Headers& headers,
              std::set<std::string>& marked)
        : name_(std::move(name)), options_(options), headers_(headers), marked_(marked) {}

    /// `path` is empty for a program given as text. The result has no flags.
    Source flatten(std::string_view bytes, const fs::path& path) {
        std::string lines = options_.exact_rounding ? "#pragma OPENCL FP_CONTRACT OFF\n" : "";
        for (const auto& [name, value] : options_.defines) lines += define_line(name, value);
        const File defines(lines);
        if (!lines.empty()) inline_file(defines, "<defines>", {});
        const File preamble(normalised(options_.preamble, "<preamble>"));
        if (!options_.preamble.empty()) inline_file(preamble, "<preamble>", {});

        const auto main = files_.try_emplace(identity(path), normalised(bytes, name_)).first;
        inline_file(main->second, name_, path.parent_path());
        return {name_, std::move(output_), {}, lacks_an_include_};
    }

private:
    struct Conditional {
        std::string_view tested_absent;
        std::size_t surely_read;   ///< The size of surely_read_ at its start.
        bool is_sure_guard;        ///< Its text is read here, unless it has been read before.
        bool moves_lines = false;  ///< It holds a `#line` that the compiler may skip.
    };

    /// A file that is being inlined.
    struct Frame {
        const File* file;
        std::string name;
        fs::path folder;
        std::string presumed_name;       ///< As a literal. The file's own `#line` changes it,
        std::size_t presumed_shift = 0;  ///< and this, which wraps around to go backwards.
        std::vector<Conditional> conditionals{};
    };

    /// What the text so far says about a macro.
    struct MacroHistory {
        std::vector<const Line*> definitions;  ///< All so far.
        std::set<std::size_t> possible;        ///< Those that it may have now, counted from 1.
        std::set<const File*> definers;
        bool surely_defined = false;
        bool ever_undefined = false;
    };

    /// A file that an `#include` may mean.
    struct Choice {
        std::string header;                              ///< With its quotes or angle brackets.
        std::map<std::string, std::size_t> definitions;  ///< Of the macros in doubt; 0 for none.
    };

    static fs::path identity(const fs::path& path) {
        std::error_code error;
        fs::path canonical = fs::canonical(path, error);
        return error ? path : canonical;
    }

    /// The line that stands in its place.
    std::string refuse_include(std::string_view why) {
        lacks_an_include_ = true;
        return error_line(why);
    }

    void emit(std::string_view text) {
        if (output_.size() + text.size() > max_text_bytes) {
            throw BuildError(fmt::format(
                "'{}' is over the limit of {} MiB of text with its includes; give headers "
                "'#pragma once', and pass large tables as arrays",
                name_, max_text_mebibytes));
        }
        output_ += text;
    }

    void emit_line_number(std::size_t number) {
        Frame& frame = frames_.back();
        emit(fmt::format("#line {} {}\n", number + frame.presumed_shift, frame.presumed_name));
        if (!frame.conditionals.empty()) frame.conditionals.back().moves_lines = true;
    }

    /// Puts one line in place of another, which may have been spread over several.
    void emit_instead(const Line& line, std::string_view replacement) {
        emit(replacement);
        emit(std::string(line.next_number - line.number - 1, '\n'));
    }

    std::string once_macro(const File& file) {
        return fmt::format("YOKE_ONCE_{}",
                           once_ids_.emplace(&file, once_ids_.size()).first->second);
    }

    void inline_file(const File& file, const std::string& name, const fs::path& folder) {
        frames_.push_back({&file, name, folder, string_literal(name, true)});
        if (file.mentions_once) emit(fmt::format("#ifndef {}\n", once_macro(file)));
        const std::size_t read_before = surely_read_.size();
        emit_line_number(1);

        const std::string_view text = file.text;
        std::size_t copied = 0;
        for (const Line& line : file.lines) {
            if (!line.is_directive() || line.ends_in_comment) continue;
            emit(text.substr(copied, line.begin - copied));
            copied = line.end;
            emit_directive(line, text.substr(line.begin, line.end - line.begin));
        }
        emit(text.substr(copied));

        // The blank line ends a last line that has a backslash.
        if (frames_.size() > 1 || file.mentions_once) emit("\n");
        if (file.mentions_once) emit("#endif\n");
        if (file.mentions_once && !is_guarded(file)) surely_read_.resize(read_before);
        if (is_guarded(file)) surely_read_.push_back(&file);
        frames_.pop_back();
    }

    void emit_directive(const Line& line, std::string_view written) {
        const std::string_view directive = line.directive();
        if (directive == "include") {
            include(line);
        } else if (directive == "include_next" || directive == "import") {
            emit_instead(
                line, refuse_include(fmt::format("#{} is not supported; use #include", directive)));
        } else if (is_pragma_once(line)) {
            emit_instead(line, fmt::format("#define {}\n", once_macro(*frames_.back().file)));
        } else {
            emit_answering_has_include(line, written);
            if (directive == "define" || directive == "undef") track_macro(line);
            if (directive == "line") track_line_number(line);
            track_conditional(line);
        }
    }

    /// Where a macro has several definitions, each file gets a branch, and a mark beside each
    /// definition tells the compiler which to take.
    void include(const Line& line) {
        const std::vector<Choice> choices = choices_for(line);
        const auto is_first = [&](const Choice& choice) {
            return choice.header == choices.front().header;
        };
        const auto refusal = [&] {
            return refuse_include(
                fmt::format("cannot tell which file '#include {}' means: give a name in "
                            "quotes, or the program's own "
                            "macros that make one",
                            joined(line, operand)));
        };
        if (choices.empty()) {
            emit_instead(line, refusal());
        } else if (std::ranges::all_of(choices, is_first)) {
            include_header(line, choices.front().header);
        } else {
            const std::size_t read_before = surely_read_.size();
            emit("#if 0\n");
            for (const Choice& choice : choices) {
                emit("#elif 1");
                for (const auto& [name, number] : choice.definitions) {
                    marked_.insert(name);
                    emit(fmt::format(" && {} == {}", mark_of(name), number));
                }
                emit("\n");
                emit_line_number(line.number);
                include_header(line, choice.header);
                surely_read_.resize(read_before);
            }
            emit("#else\n");
            emit_line_number(line.number);
            emit(refusal() + "#endif\n");
            emit_line_number(line.next_number);
        }
    }

    static std::string mark_of(std::string_view macro) {
        return fmt::format("YOKE_DEFINITION_OF_{}", macro);
    }

    void include_header(const Line& line, std::string_view header) {
        fs::path path;
        const File* file = nullptr;
        try {
            path = locate(header);
            file = &load(path);
        } catch (const BuildError& error) {
            emit_instead(line, refuse_include(error.what()));
            return;
        }
        if (is_redundant(*file)) {
            emit_instead(line, "\n");
        } else if (const std::string cycle = cycle_through(*file); !cycle.empty()) {
            emit_instead(
                line,
                refuse_include(fmt::format(
                    "these files include each other without end: {}; give them '#pragma once'",
                    cycle)));
        } else {
            check_limits(path, line);
            inline_file(*file, path.string(), path.parent_path());
            emit_line_number(line.next_number);
        }
    }

    void check_limits(const fs::path& path, const Line& line) {
        const auto refuse = [&](std::string_view problem) {
            throw BuildError(fmt::format("{}:{}: cannot include '{}': {}", frames_.back().name,
                                         line.number, path.string(), problem));
        };
        if (frames_.size() > max_include_depth) {
            refuse(
                fmt::format("includes nest deeper than the limit of {} levels", max_include_depth));
        }
        if (++inlined_files_ > max_inlined_files) {
            refuse(
                fmt::format("that is over the limit of {} includes in a program; give headers "
                            "'#pragma once', and include them outside any #if",
                            max_inlined_files));
        }
    }

    /// Expands the line once for each way that the macros which it meets may be defined.
    [[nodiscard]] std::vector<Choice> choices_for(const Line& line) {
        if (is_header_name(line.word(operand))) return {{std::string(line.word(operand)), {}}};
        const std::vector<Token> tokens = whole_tokens(std::span(line.tokens).subspan(operand));
        std::vector<Choice> choices;
        std::vector<std::map<std::string, std::size_t>> pending(1);
        for (std::size_t tried = 0; !pending.empty(); ++tried) {
            if (tried == max_include_choices) return {};
            assumed_ = std::move(pending.back());
            pending.pop_back();
            const std::optional<std::string> header = expander_.expand_line(tokens);
            std::ranges::move(std::exchange(alternatives_, {}), std::back_inserter(pending));
            if (header && is_header_name(*header)) choices.push_back({*header, assumed_});
        }
        return choices;
    }

    /// For a macro in doubt, it assumes one definition and leaves the others for later.
    const Macro* assume_definition(std::string_view name) {
        const auto found = macros_.find(name);
        if (found == macros_.end() || found->second.possible.empty()) return nullptr;
        const MacroHistory& macro = found->second;
        std::size_t number = *macro.possible.begin();
        if (const auto known = assumed_.find(found->first); known != assumed_.end()) {
            number = known->second;
        } else if (macro.possible.size() > 1 || !macro.surely_defined) {
            const auto leave = [&](std::size_t other) {
                if (other != number && alternatives_.size() <= max_include_choices)
                    alternatives_.emplace_back(assumed_).emplace(name, other);
            };
            std::ranges::for_each(macro.possible, leave);
            if (!macro.surely_defined) leave(0);
            assumed_.emplace(name, number);
        }
        if (number == 0) return nullptr;
        const Line* const line = macro.definitions[number - 1];
        const auto [parsed, is_new] = parsed_macros_.try_emplace(line);
        if (is_new) parsed->second = expandable_macro(*line);
        return &parsed->second;
    }

    [[nodiscard]] std::vector<fs::path> folders_for(std::string_view header) const {
        std::vector<fs::path> folders = options_.include_dirs;
        if (header.starts_with('"')) folders.insert(folders.begin(), frames_.back().folder);
        return folders;
    }

    [[nodiscard]] std::optional<fs::path> find_header(std::string_view header) const {
        if (helper_text(header)) return header;
        if (is_helper_name(header)) return std::nullopt;
        fs::path name = header.substr(1, header.size() - 2);
        for (const fs::path& given : {(frames_.back().folder / name).lexically_normal(), name}) {
            if (headers_.contains(given.native())) return given;
        }
        std::error_code error;
        if (name.is_absolute() && fs::is_regular_file(name, error)) return name;
        for (const fs::path& folder : folders_for(header)) {
            if (fs::is_regular_file(folder / name, error)) return folder / name;
        }
        // As in C, a name in quotes may also mean the one in angle brackets.
        const std::string bracketed = fmt::format("<{}>", name.string());
        return helper_text(bracketed) ? std::optional<fs::path>(bracketed) : std::nullopt;
    }

    [[nodiscard]] fs::path locate(std::string_view header) const {
        if (std::optional<fs::path> path = find_header(header)) return std::move(*path);
        if (is_helper_name(header)) {
            throw BuildError(
                fmt::format("there is no {}; yoke's helpers are {}", header, helper_names()));
        }
        std::vector<std::string> searched;
        for (const fs::path& folder : folders_for(header)) {
            searched.push_back(folder.empty() ? "the current folder" : "'" + folder.string() + "'");
        }
        throw BuildError(
            fmt::format("cannot find '{}'{}{}; add its folder to BuildOptions::include_dirs (-I)",
                        header.substr(1, header.size() - 2), searched.empty() ? "" : " in ",
                        fmt::join(searched, " or ")));
    }

    /// A file that is refused is not read again, since it may be large and be included often.
    std::string read(const fs::path& path, const fs::path& key) {
        if (unreadable_.contains(key)) throw BuildError(unreadable_[key]);
        try {
            if (const auto given = headers_.find(path.native()); given != headers_.end())
                return normalised(given->second, path.string());
            const auto helper = helper_text(path.string());
            return normalised(helper ? std::string(*helper) : read_file(path), path.string());
        } catch (const BuildError& error) {
            unreadable_[key] = error.what();
            throw;
        }
    }

    const File& load(const fs::path& path) {
        const fs::path key = identity(path);
        auto found = files_.find(key);
        if (found == files_.end()) found = files_.try_emplace(key, read(path, key)).first;
        const File& file = found->second;
        if (!file.flaw.empty()) {
            throw BuildError(fmt::format("cannot include '{}': {}", path.string(), file.flaw));
        }
        return file;
    }

    /// Whether reading the file a second time does nothing.
    [[nodiscard]] bool is_guarded(const File& file) const {
        if (file.always_once) return true;
        const auto macro = macros_.find(file.guard);
        return !file.guard.empty() && (macro == macros_.end() || !macro->second.ever_undefined);
    }

    [[nodiscard]] bool is_redundant(const File& file) const {
        return is_guarded(file) && (std::ranges::count(surely_read_, &file) > 0 ||
                                    std::ranges::count(frames_, &file, &Frame::file) > 0);
    }

    /// The names in a cycle that no guard breaks, or nothing. A file may enter itself once, since
    /// its own conditionals may end the cycle there.
    [[nodiscard]] std::string cycle_through(const File& file) const {
        std::vector<std::string_view> names;
        std::size_t entries = 0;
        for (std::size_t depth = frames_.size(); depth > 0; --depth) {
            const Frame& frame = frames_[depth - 1];
            if (is_guarded(*frame.file)) break;
            if (entries == 0) names.insert(names.begin(), frame.name);
            if (frame.file == &file && ++entries == 2) {
                return fmt::format("{} -> {}", fmt::join(names, " -> "), names.front());
            }
        }
        return {};
    }

    /// The driver would look in other folders, so `__has_include("x")` becomes 1 or 0 here.
    void emit_answering_has_include(const Line& line, std::string_view written) {
        std::size_t copied = 0;
        for (std::size_t index = operand; index + 3 < line.tokens.size(); ++index) {
            if (line.word(index) != "__has_include" || line.word(index + 3) != ")" ||
                !is_header_name(line.word(index + 2))) {
                continue;
            }
            emit(written.substr(copied, line.tokens[index].begin - line.begin - copied));
            emit(find_header(line.word(index + 2)) ? " 1 " : " 0 ");
            copied = line.tokens[index + 3].end - line.begin;
        }
        emit(written.substr(copied));
    }

    void track_macro(const Line& line) {
        const Frame& frame = frames_.back();
        const std::string_view name = line.word(operand);
        MacroHistory& macro = macros_[std::string(name)];
        const bool surely_read = frames_.size() == 1 && frame.conditionals.empty();
        if (surely_read) macro.possible.clear();
        if (line.directive() == "undef") {
            macro.surely_defined = false;
            macro.ever_undefined = true;
            emit_mark(line, 0);
            return;
        }
        const bool is_unused_default = macro.surely_defined && !frame.conditionals.empty() &&
                                       frame.conditionals.back().tested_absent == name;
        if (!is_unused_default) {
            macro.definitions.push_back(&line);
            macro.possible.insert(macro.definitions.size());
            emit_mark(line, macro.definitions.size());
        }
        macro.definers.insert(frame.file);
        macro.surely_defined = macro.surely_defined || surely_read;
    }

    void emit_mark(const Line& line, std::size_t definition) {
        if (!marked_.contains(std::string(line.word(operand)))) return;
        emit(fmt::format("\n#undef {0}\n#define {0} {1}\n", mark_of(line.word(operand)),
                         definition));
        emit_line_number(line.next_number);
    }

    void track_line_number(const Line& line) {
        Frame& frame = frames_.back();
        const std::string_view digits = line.word(operand);
        std::size_t number = 0;
        if (std::from_chars(digits.data(), digits.data() + digits.size(), number).ec !=
            std::errc()) {
            return;
        }
        frame.presumed_shift = number - line.next_number;
        if (is_header_name(line.word(operand + 1))) frame.presumed_name = line.word(operand + 1);
    }

    /// Whether only an earlier reading of this same file can have defined its guard.
    [[nodiscard]] bool owns_guard(const File& file) const {
        const auto macro = macros_.find(file.guard);
        if (macro == macros_.end()) return !file.guard.empty() && !file.guard.starts_with("cl_");
        return !macro->second.ever_undefined && macro->second.definers == std::set{&file};
    }

    void track_conditional(const Line& line) {
        Frame& frame = frames_.back();
        if (line.opens_conditional()) {
            frame.conditionals.push_back({macro_tested_absent(line), surely_read_.size(),
                                          frame.conditionals.empty() && owns_guard(*frame.file)});
        }
        if (frame.conditionals.empty() || !(line.switches_branch() || line.closes_conditional())) {
            return;
        }
        const Conditional ended = frame.conditionals.back();
        frame.conditionals.back().tested_absent = {};
        if (!ended.is_sure_guard) surely_read_.resize(ended.surely_read);
        if (line.closes_conditional()) frame.conditionals.pop_back();
        if (ended.moves_lines) emit_line_number(line.next_number);
    }

    std::string name_;
    const BuildOptions& options_;
    const Headers& headers_;
    std::set<std::string>& marked_;
    bool lacks_an_include_ = false;
    std::string output_;
    std::map<fs::path, File> files_;
    std::map<fs::path, std::string> unreadable_;  ///< With the reason.
    std::vector<Frame> frames_;
    std::vector<const File*> surely_read_;  ///< Guarded files read on every way to this point.
    std::map<std::string, MacroHistory, std::less<>> macros_;
    std::map<const File*, std::size_t> once_ids_;
    std::size_t inlined_files_ = 0;

    // For choices_for(). There is one expander, so that its limit holds for the whole text.
    std::map<std::string, std::size_t> assumed_;
    std::vector<std::map<std::string, std::size_t>> alternatives_;
    std::map<const Line*, Macro> parsed_macros_;
    Expander expander_{[this](std::string_view name) { return assume_definition(name); }};
};

Source flattened(const std::string& name, const BuildOptions& options, std::string_view bytes,
                 const fs::path& path, const Headers& headers = {}) {
    check_flags(options.flags);
    std::set<std::string> marked;
    Source source = Flattener(name, options, headers, marked).flatten(bytes, path);
    if (!marked.empty()) source = Flattener(name, options, headers, marked).flatten(bytes, path);
    source.flags = options.exact_rounding ? fmt::format("{} {}", exact_rounding_flag, options.flags)
                                          : options.flags;
    return source;
}

}  // namespace

Source source_from_text(std::string_view text, const BuildOptions& options,
                        const Headers& headers) {
    return flattened("<source>", options, text, {}, headers);
}

Source source_from_file(const fs::path& path, const BuildOptions& options) {
    return flattened(path.string(), options, read_file(path), path);
}

Source source_from_named_text(std::string_view text, const fs::path& path,
                              const BuildOptions& options) {
    return flattened(path.string(), options, text, path);
}

}  // namespace yoke::detail
