#include "fl/language/preprocessor.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <optional>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "fl/language/inclusion.hpp"
#include "fl/language/limits.hpp"
#include "fl/language/words.hpp"
#include "program/text_file.hpp"

namespace yoke::fl::detail {
namespace {

constexpr std::array<std::string_view, 10> directive_names{
    "include", "includeinl", "define", "undefine", "if",
    "elseif",  "else",       "endif",  "error",    "warning"};

/// Views of a line.
struct Directive {
    std::string_view written;  ///< With its prefix.
    std::string_view name;
    std::string_view text;  ///< All that follows, with any comment.

    [[nodiscard]] std::string_view operands() const { return without_comment(text); }
    [[nodiscard]] bool is_older() const { return !written.starts_with('~'); }
    [[nodiscard]] bool is_known() const { return std::ranges::count(directive_names, name) > 0; }
};

std::optional<Directive> directive_of(const SourceLine& line) {
    const std::string_view text = skip_blanks(line.text);
    const std::size_t prefix = text.starts_with('~') ? 1 : text.starts_with("pp_") ? 3 : 0;
    if (prefix == 0) return std::nullopt;
    std::size_t end = prefix;
    while (end < text.size() && is_name_character(text[end])) ++end;
    const std::size_t colon = text.substr(end).starts_with(':') ? 1 : 0;
    const Directive directive{text.substr(0, end), text.substr(prefix, end - prefix),
                              skip_blanks(text.substr(end + colon))};
    // A function or a kernel may have a name such as pp_glow.
    if (directive.is_older() && !directive.is_known()) return std::nullopt;
    return directive;
}

/// The conditionals that are open in one file.
class Conditionals {
public:
    Conditionals(const Symbols& symbols, Diagnostics& diagnostics)
        : symbols_(symbols), diagnostics_(diagnostics) {}

    [[nodiscard]] bool keeps_text() const { return open_.empty() || open_.back().keeps_text; }

    /// Whether the directive is one of theirs.
    bool obey(const SourceLine& line, const Directive& directive) {
        if (directive.name == "if") {
            open(line, directive);
        } else if (directive.name == "elseif" || directive.name == "else" ||
                   directive.name == "endif") {
            end_branch(line, directive);
        } else {
            return false;
        }
        return true;
    }

    void finish() {
        for (const Open& one : open_) {
            diagnostics_.error(one.place, "this 'if' has no 'endif' in its file");
        }
    }

private:
    struct Open {
        Place place;
        bool keeps_text = false;
        bool is_settled = false;  ///< No later branch can be kept.
        bool has_else = false;
    };

    bool holds(const SourceLine& line, const Directive& directive) {
        const Verdict verdict = evaluate_condition(directive.operands(), symbols_);
        if (!verdict.error.empty()) diagnostics_.error(line.place_of(verdict.at), verdict.error);
        return verdict.holds;
    }

    void open(const SourceLine& line, const Directive& directive) {
        Place place = line.place_of(directive.written);
        if (open_.size() == limits::conditional_depth) {
            throw ScriptError(
                {{place, fmt::format("conditionals nest deeper than the limit of {} levels",
                                     limits::conditional_depth)}});
        }
        const bool is_kept = keeps_text() && holds(line, directive);
        open_.push_back({std::move(place), is_kept, is_kept || !keeps_text()});
    }

    void end_branch(const SourceLine& line, const Directive& directive) {
        const auto refuse = [&](std::string_view problem) {
            diagnostics_.error(line.place_of(directive.written),
                               fmt::format("this '{}' {}", directive.name, problem));
        };
        if (open_.empty()) return refuse("has no 'if' in its file");
        if (directive.name == "endif") return open_.pop_back();

        Open& last = open_.back();
        if (last.has_else) refuse("comes after the 'else' of its 'if'");
        const bool is_else = directive.name == "else";
        if (is_else && !directive.operands().empty()) refuse("takes no condition; use 'elseif'");
        last.has_else = last.has_else || is_else;
        last.keeps_text = !last.is_settled && (is_else || holds(line, directive));
        last.is_settled = last.is_settled || last.keeps_text;
    }

    const Symbols& symbols_;
    Diagnostics& diagnostics_;
    std::vector<Open> open_;
};

class Preprocessor {
public:
    Preprocessor(Symbols symbols, ReadingBudget& budget, Diagnostics& diagnostics)
        : symbols_(std::move(symbols)), budget_(budget), diagnostics_(diagnostics) {}

    Preprocessed run(std::string_view bytes, const Inclusion& script) {
        add_whole(bytes, script);
        return std::move(result_);
    }

private:
    using Lines = std::vector<SourceLine>;

    /// Its text reaches the result after all that it includes.
    void add_whole(std::string_view bytes, const Inclusion& file) {
        Lines text;
        expand(bytes, file, text);
        std::ranges::move(text, std::back_inserter(result_.lines));
    }

    void expand(std::string_view bytes, const Inclusion& file, Lines& text) {
        Lines lines = resolve(
            source_lines(bytes, file.path.string(), file.arguments, Language::script, budget_));
        open_.push_back(&file);
        for (SourceLine& line : lines) {
            if (const std::optional<Directive> directive = directive_of(line)) {
                include(line, *directive, text);
            } else {
                text.push_back(std::move(line));
            }
        }
        open_.pop_back();
    }

    /// Obeys all directives but the includes, which it keeps.
    Lines resolve(Lines lines) {
        Lines kept;
        Conditionals conditionals(symbols_, diagnostics_);
        for (SourceLine& line : lines) {
            if (diagnostics_.has_enough_errors()) return {};
            const std::optional<Directive> directive = directive_of(line);
            if (directive && directive->is_older() && conditionals.keeps_text()) {
                result_.has_older_directive = true;
            }
            if (directive && conditionals.obey(line, *directive)) continue;
            if (!conditionals.keeps_text()) continue;
            if (!directive || directive->name == "include" || directive->name == "includeinl") {
                kept.push_back(std::move(line));
            } else {
                obey(line, *directive);
            }
        }
        conditionals.finish();
        return kept;
    }

    void obey(const SourceLine& line, const Directive& directive) {
        const Place place = line.place_of(directive.written);
        if (!directive.is_known()) {
            diagnostics_.error(
                place, fmt::format("unknown directive {}{}", cited(directive.written),
                                   suggestion(directive.name,
                                              {directive_names.begin(), directive_names.end()})));
        } else if (directive.name == "error" || directive.name == "warning") {
            const std::string_view text =
                directive.text.empty() ? directive.written : directive.text;
            diagnostics_.add({place, std::string(text), directive.name == "warning"});
        } else {
            const Words names = split_words(directive.operands());
            if (names.empty()) {
                diagnostics_.error(place, fmt::format("'{}' needs a symbol", directive.name));
            }
            for (const std::string_view name : names) {
                if (directive.name == "define") symbols_.emplace(name);
                if (directive.name == "undefine") symbols_.erase(std::string(name));
            }
        }
    }

    void include(const SourceLine& line, const Directive& directive, Lines& text) {
        if (diagnostics_.has_enough_errors()) return;
        try {
            const Inclusion file = Inclusion::find(directive.operands(), open_.back()->path);
            const bool is_inline = directive.name == "includeinl";
            check_nesting(open_, file);
            if (is_inline) {
                expand(yoke::detail::read_file(file.path), file, text);
            } else if (included_.insert(file.key).second) {
                add_whole(yoke::detail::read_file(file.path), file);
            }
        } catch (const OverLimit& limit) {
            throw ScriptError({{line.place_of(directive.text), limit.what()}});
        } catch (const BuildError& error) {
            diagnostics_.error(line.place_of(directive.text), error.what());
        }
    }

    Symbols symbols_;
    ReadingBudget& budget_;
    Diagnostics& diagnostics_;
    std::vector<const Inclusion*> open_;
    std::set<Inclusion::Key> included_;
    Preprocessed result_;
};

}  // namespace

Preprocessed preprocess(std::string_view bytes, const std::filesystem::path& name, Symbols symbols,
                        ReadingBudget& budget, Diagnostics& diagnostics) {
    return Preprocessor(std::move(symbols), budget, diagnostics).run(bytes, Inclusion(name));
}

}  // namespace yoke::fl::detail
