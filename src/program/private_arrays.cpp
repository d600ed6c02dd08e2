#include "program/private_arrays.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstdlib>
#include <string>
#include <vector>

#include "program/signature.hpp"

namespace yoke::detail {
namespace {

using Words = std::vector<std::string_view>;

/// Past any stack, and small enough that no sum or product of two overflows a double.
constexpr double ample_bytes = 1e15;

/// Reads an array's length: numbers with `+`, `-`, `*`, `/`, `<<` and brackets.
class LengthReader {
public:
    LengthReader(const Words& words, std::size_t at) : words_(&words), at_(at) {}

    /// The product of the lengths of `[a][b]...`, or zero if one is anything else.
    double lengths() {
        double count = 1;
        while (accept("[")) {
            count = bounded(count * shift(0));
            if (!accept("]") || !is_understood_) return 0;
        }
        return count;
    }

private:
    static constexpr int max_depth = 32;

    static double bounded(double value) { return std::clamp(std::floor(value), 0.0, ample_bytes); }

    bool accept(std::string_view word) {
        if (at_ == words_->size() || (*words_)[at_] != word) return false;
        ++at_;
        return true;
    }

    double shift(int depth) {
        double value = sum(depth);
        while (accept("<") && accept("<"))
            value = bounded(std::ldexp(value, static_cast<int>(std::min(sum(depth), 64.0))));
        return value;
    }

    double sum(int depth) {
        for (double value = term(depth);;) {
            if (accept("+")) {
                value = bounded(value + term(depth));
            } else if (accept("-")) {
                value = bounded(value - term(depth));
            } else {
                return value;
            }
        }
    }

    double term(int depth) {
        for (double value = factor(depth);;) {
            if (accept("*")) {
                value = bounded(value * factor(depth));
            } else if (accept("/")) {
                value = bounded(value / std::max(factor(depth), 1.0));
            } else {
                return value;
            }
        }
    }

    double factor(int depth) {
        if (depth < max_depth && accept("(")) {
            const double value = shift(depth + 1);
            is_understood_ &= accept(")");
            return value;
        }
        const std::string word(at_ < words_->size() ? (*words_)[at_] : "");
        if (word.empty() || word[0] < '0' || word[0] > '9') {
            is_understood_ = false;
            return 0;
        }
        ++at_;
        return bounded(static_cast<double>(std::strtoull(word.c_str(), nullptr, 0)));
    }

    const Words* words_;
    std::size_t at_;
    bool is_understood_ = true;
};

bool is_name(std::string_view word) {
    return !word.empty() &&
           (std::isalpha(static_cast<unsigned char>(word[0])) != 0 || word[0] == '_');
}

bool is_not_private(std::string_view word) {
    if (word.starts_with("__")) word.remove_prefix(2);
    return word == "local" || word == "constant" || word == "global" || word == "static" ||
           word == "typedef";
}

bool starts_no_declaration(std::string_view word) {
    return word == "return" || word == "else" || word == "do" || word == "case" || word == "sizeof";
}

/// For one function. A declaration is a statement that starts with two names.
double private_bytes_in(const Words& words) {
    double bytes = 0;
    double element = 0;  // Zero outside a declaration of private variables.
    std::size_t depth = 0;
    bool is_private = false;  // The header is no statement.
    for (std::size_t at = 1; at < words.size(); ++at) {
        const std::string_view word = words[at];
        if (word == ";" || word == "{" || word == "}" || is_marker(word)) {
            element = 0;
            depth = 0;
            is_private = true;
        } else if (is_name(word)) {
            if (is_not_private(word) || starts_no_declaration(word)) is_private = false;
            if (is_name(words[at - 1]) && depth == 0)
                element =
                    std::max({element, 1.0,
                              static_cast<double>(built_in_type(std::string(words[at - 1])).size)});
        } else if (is_opener(word)) {
            const bool is_declarator = at >= 2 && is_name(words[at - 1]) &&
                                       (is_name(words[at - 2]) || words[at - 2] == ",");
            if (word == "[" && depth == 0 && is_private && is_declarator)
                bytes += element * LengthReader(words, at).lengths();
            ++depth;
        } else if (is_closer(word) && depth > 0) {
            --depth;
        }
    }
    return bytes;
}

}  // namespace

std::uint64_t declared_private_bytes(const ParsedText& text, std::string_view kernel) {
    const Reach reach = text.reaches.of(kernel);
    double bytes = 0;
    const auto add_function = [&](std::string_view name) {
        for (auto [chunk, end] = text.chunks.named.equal_range(name); chunk != end; ++chunk) {
            Words words;
            for (const Token& token : chunk->second) words.emplace_back(token.text);
            bytes += private_bytes_in(words);
        }
    };
    for (const Reach* part = &reach; part != nullptr; part = part->base())
        std::ranges::for_each(part->added_functions(), add_function);
    return static_cast<std::uint64_t>(std::min(bytes, ample_bytes));
}

}  // namespace yoke::detail
