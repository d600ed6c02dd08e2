#include "fl/language/declarations.hpp"

#include <algorithm>
#include <limits>
#include <span>
#include <system_error>
#include <utility>

#include <fmt/core.h>

#include "fl/language/limits.hpp"
#include "fl/language/words.hpp"
#include "support/text.hpp"

namespace yoke::fl::detail {
namespace {

namespace fs = std::filesystem;

using KnownWords = std::vector<std::string>;
using WordSpan = std::span<const std::string_view>;

std::optional<bool> truth_of(std::string_view word) {
    const std::string lower = yoke::detail::lower_case(word);
    if (lower != "true" && lower != "false") return std::nullopt;
    return lower == "true";
}

/// The words of a line, either side of its first colon.
class Declaration {
public:
    Declaration(const SourceLine& line, Diagnostics& diagnostics)
        : line_(line), diagnostics_(diagnostics), head_(split_declaration(line.text)) {
        const auto colon = std::ranges::find(head_, ":");
        has_colon_ = colon != head_.end();
        if (has_colon_) tail_.assign(colon + 1, head_.end());
        head_.erase(colon, head_.end());
    }

    Function header() {
        Function function{{}, {}, {}, line_.place_of(start())};
        if (head_.size() != 1 || !has_colon_) {
            error(start(),
                  "a line with a ':' is a function's header, so it needs a name of one "
                  "word before the ':'");
            return function;
        }
        function.name = head_[0];
        function.modifiers = function_modifiers(function.name == "Main");
        return function;
    }

    Define define() {
        Define define;
        define.place = line_.place_of(start());
        if (!has_colon_ || head_.size() < 3) {
            error(start(),
                  "malformed define: write '--define KIND [modifier...] NAME: SOURCE', "
                  "where KIND is texture, array or script");
            return define;
        }
        define.name = head_.back();
        define.place = line_.place_of(head_.back());
        const WordSpan modifiers = WordSpan(head_).subspan(2, head_.size() - 3);
        if (head_[1] == "script") {
            define.kind = Define::Kind::script;
            define.modifiers = script_modifiers(modifiers);
        } else if (head_[1] == "texture" || head_[1] == "array") {
            define.kind = head_[1] == "array" ? Define::Kind::array : Define::Kind::texture;
            define.modifiers = buffer_modifiers(modifiers);
        } else {
            unknown("kind of define", head_[1], {"texture", "array", "script"});
            return define;
        }
        read_source(define);
        return define;
    }

    void option(ImportRules& rules) {
        if (head_.size() != 2 || tail_.empty()) {
            return error(start(), "malformed option: write '--set NAME:VALUE'");
        }
        const KnownWords names{"Import.OnlyAllowImport", "Import.NoImport"};
        if (std::ranges::count(names, head_[1]) == 0) {
            return diagnostics_.warn(line_.place_of(head_[1]),
                                     fmt::format("unknown option {} is ignored{}", cited(head_[1]),
                                                 suggestion(head_[1], names)));
        }
        auto& rule = head_[1] == names[0] ? rules.only_as_import : rules.never_as_import;
        rule.reset();
        if (has_words(1, "true or false") && flag(0, head_[1])) rule = line_.place_of(head_[1]);
    }

private:
    [[nodiscard]] std::string_view start() const { return skip_blanks(line_.text); }

    void error(std::string_view at, std::string message) {
        if (diagnostics_.has_enough_errors()) return;
        diagnostics_.error(line_.place_of(at), std::move(message));
    }

    void unknown(std::string_view what, std::string_view word, const KnownWords& names) {
        error(word, fmt::format("unknown {} {}{}", what, cited(word), suggestion(word, names)));
    }

    // Modifiers.

    static bool has(WordSpan words, std::string_view name) {
        return std::ranges::find(words, name) != words.end();
    }

    void allow_only(WordSpan words, std::string_view what, const KnownWords& names) {
        for (const std::string_view word : words) {
            if (diagnostics_.has_enough_errors()) return;
            if (std::ranges::count(names, word) == 0) unknown(what, word, names);
        }
    }

    void refuse_both(WordSpan words, std::string_view one, std::string_view other,
                     std::string_view reason = {}) {
        if (!has(words, one) || !has(words, other)) return;
        error(*std::max(std::ranges::find(words, one), std::ranges::find(words, other)),
              fmt::format("the modifiers '{}' and '{}' conflict{}", one, other, reason));
    }

    Modifiers buffer_modifiers(WordSpan words) {
        allow_only(words, "buffer modifier", {"readwrite", "readonly", "init"});
        refuse_both(words, "readonly", "readwrite");
        return {.readonly = has(words, "readonly")};
    }

    Modifiers script_modifiers(WordSpan words) {
        allow_only(words, "script modifier", {"nojump", "nocall", "once"});
        refuse_both(words, "nocall", "nojump");
        return {.nojump = has(words, "nojump"),
                .nocall = has(words, "nocall"),
                .once = has(words, "once")};
    }

    Modifiers function_modifiers(bool is_main) {
        const WordSpan words = tail_;
        allow_only(words, "function modifier",
                   {"nojump", "nocall", "dynamic", "static", "once", "init", "optimizecall"});
        refuse_both(words, "static", "dynamic");
        refuse_both(words, "init", "dynamic", ", since 'init' implies 'static'");
        const bool is_static = has(words, "static") || has(words, "init");
        if (has(words, "once") && !is_static) {
            error(*std::ranges::find(words, "once"), "the modifier 'once' needs 'static'");
        }
        if (is_main) return {.nojump = true, .nocall = true};

        refuse_both(words, "nocall", "nojump");
        refuse_both(words, "nocall", "static", ", since 'static' implies 'nojump'");
        refuse_both(words, "nocall", "init", ", since 'init' implies 'nojump'");
        return {.nojump = is_static || has(words, "nojump"),
                .nocall = has(words, "nocall"),
                .once = has(words, "once") || has(words, "init")};
    }

    // What follows the colon.

    bool has_words(std::size_t count, std::string_view form) {
        if (tail_.size() == count) return true;
        error(tail_[tail_.size() > count ? count : 0],
              fmt::format("too {} words after the ':'; write {}",
                          tail_.size() > count ? "many" : "few", form));
        return false;
    }

    int integer(std::size_t index, std::string_view what, int min, int max) {
        const std::optional<int> number = yoke::detail::parse_number<int>(tail_[index]);
        if (number && *number >= min && *number <= max) return *number;
        error(tail_[index], fmt::format("{} must be an integer from {} to {}, not {}", what, min,
                                        max, cited(tail_[index])));
        return min;
    }

    bool flag(std::size_t index, std::string_view what) {
        const std::optional<bool> truth = truth_of(tail_[index]);
        if (!truth) {
            error(tail_[index],
                  fmt::format("{} must be true or false, not {}", what, cited(tail_[index])));
        }
        return truth.value_or(false);
    }

    /// From the working directory or, if nothing is there, from the folder of this line's file.
    fs::path file(std::size_t index, std::string_view what) {
        const std::string_view word = tail_[index];
        if (word.size() < 3 || !word.starts_with('"') || !word.ends_with('"')) {
            error(word, fmt::format("the {} must be a path between two double quotes, not {}", what,
                                    cited(word)));
            return {};
        }
        const std::string_view written = word.substr(1, word.size() - 2);
        fs::path path = path_from({}, written);
        std::string tried = cited(path.string());
        std::error_code ignored;
        if (!fs::exists(path, ignored)) {
            const fs::path beside = path_from(fs::path(line_.file->name).parent_path(), written);
            if (beside != path) tried += fmt::format(" or {}", cited(beside.string()));
            path = beside;
        }
        const std::string why = why_no_file(path);
        if (why.empty()) return path;
        error(word, fmt::format("cannot read the {} {}: {}", what, tried, why));
        return {};
    }

    void read_source(Define& define) {
        using Source = Define::Source;
        if (tail_.empty()) return error(head_.back(), "malformed define: no source after the ':'");
        const std::string_view source = tail_[0];
        const bool is_array = define.kind == Define::Kind::array;
        if (define.kind == Define::Kind::script) {
            define.source = Source::script;
            if (has_words(1, "\"path\"")) define.path = file(0, "script");
        } else if (source.starts_with('"')) {
            define.source = Source::image;
            if (has_words(1, "\"path\"")) define.path = file(0, "image");
        } else if (source == "empty" || source == "rnd" || source == "urnd") {
            if (source != "empty") define.source = source == "rnd" ? Source::rnd : Source::urnd;
            if (!is_array) {
                has_words(1, fmt::format("only '{}', since a texture has the run's size", source));
            } else if (has_words(2, fmt::format("'{} LENGTH'", source))) {
                define.length = integer(1, "an array's length", 1, limits::array_length);
            }
        } else if (source == "csv") {
            if (!is_array) return error(source, "'csv' can fill an array, but not a texture");
            define.source = Source::csv;
            if (has_words(2, "csv \"path\"")) define.path = file(1, "csv file");
        } else if (source == "wfc" || source == "wfcf") {
            if (!is_array) return read_wave(define);
            error(source, fmt::format("'{}' can fill a texture, but not an array", source));
        } else if (source.find_first_of("./\\") != std::string_view::npos) {
            error(source,
                  fmt::format("unknown source {}; put a path in double quotes", cited(source)));
        } else {
            unknown("source", source, {"empty", "rnd", "urnd", "csv", "wfc", "wfcf"});
        }
    }

    void read_wave(Define& define) {
        using Int = std::numeric_limits<int>;
        define.source = Define::Source::wave;
        if (!has_words(10, fmt::format("{} \"sample\" N width height periodicInput periodicOutput "
                                       "symmetry ground limit",
                                       tail_[0]))) {
            return;
        }
        define.path = file(1, "sample");
        WaveSettings& wave = define.wave;
        wave.retries = tail_[0] == "wfcf";
        wave.n = integer(2, "N", 1, limits::wave_window);
        wave.periodic_input = flag(5, "periodicInput");
        wave.periodic_output = flag(6, "periodicOutput");
        // A grid that does not wrap must hold one window.
        const int min_side = wave.periodic_output ? 1 : wave.n;
        wave.width = integer(3, "the width", min_side, limits::wave_side);
        wave.height = integer(4, "the height", min_side, limits::wave_side);
        wave.symmetry = integer(7, "the symmetry", 1, 8);
        wave.ground = integer(8, "the ground", Int::min(), Int::max());
        wave.limit = integer(9, "the limit", 0, Int::max());
    }

    const SourceLine& line_;
    Diagnostics& diagnostics_;
    Words head_;
    Words tail_;
    bool has_colon_ = false;
};

}  // namespace

Function parse_header(const SourceLine& line, Diagnostics& diagnostics) {
    return Declaration(line, diagnostics).header();
}

Define parse_define(const SourceLine& line, Diagnostics& diagnostics) {
    return Declaration(line, diagnostics).define();
}

void parse_option(const SourceLine& line, ImportRules& rules, Diagnostics& diagnostics) {
    Declaration(line, diagnostics).option(rules);
}

}  // namespace yoke::fl::detail
