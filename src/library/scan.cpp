#include "library/scan.hpp"

#include <algorithm>
#include <cctype>
#include <span>
#include <utility>
#include <vector>

#include "program/expander.hpp"
#include "program/functions.hpp"
#include "program/outline.hpp"

namespace yoke::detail {
namespace {

/// The last is a macro that the language itself defines.
bool makes_a_kernel(std::string_view word) {
    return is_kernel_qualifier(word) || word == "kernel_exec" || word == "__kernel_exec";
}

/// The functions must be in the order of the text.
KernelLines lines_of(const std::vector<Function>& functions, std::string_view text) {
    KernelLines lines;
    std::size_t line = 1;
    std::size_t counted = 0;
    for (const Function& function : functions) {
        line += std::ranges::count(text.substr(counted, function.offset - counted), '\n');
        counted = function.offset;
        lines.emplace(function.name, line);
    }
    return lines;
}

/// Those that a compiler reads, less the conditionals themselves.
std::vector<Line> live_lines(std::string_view text) {
    enum class Branch { taken, awaited, past };
    std::vector<Branch> open{Branch::taken};
    std::vector<Line> live;
    for (Line& line : lex(text)) {
        const Branch chosen = line.word(2) == "0" ? Branch::awaited : Branch::taken;
        if (line.opens_conditional()) {
            open.push_back(open.back() == Branch::taken ? chosen : Branch::past);
        } else if (line.switches_branch()) {
            open.back() = open.back() == Branch::awaited ? chosen : Branch::past;
        } else if (line.closes_conditional()) {
            if (open.size() > 1) open.pop_back();
        } else if (open.back() == Branch::taken) {
            live.push_back(std::move(line));
        }
    }
    return live;
}

/// The first token, and the lists that follow it.
std::span<const Token> first_call(std::span<const Token> code) {
    std::size_t end = 1;
    for (std::size_t depth = 0; end < code.size() && (depth > 0 || code[end].text == "("); ++end) {
        if (code[end].text == "(") ++depth;
        if (code[end].text == ")") --depth;
    }
    return code.first(end);
}

/// All that a macro's call makes takes the call's place in the text.
void append_expanded(std::vector<Token>& result, std::span<const Token> code, const Macros& macros,
                     Expander& expander) {
    while (!code.empty()) {
        const Token& first = code.front();
        const bool is_macro = macros.contains(first.text);
        const auto call = is_macro ? first_call(code) : code.first(1);
        const Words words = is_macro ? expander.expand(call).value_or(Words()) : Words{first.text};
        for (const std::string_view word : words) {
            const bool is_name =
                std::ispunct(static_cast<unsigned char>(word[0])) == 0 || word.starts_with('_');
            result.push_back({is_name ? Token::Kind::identifier : Token::Kind::punctuator,
                              std::string(word), first.begin, first.end});
        }
        code = code.subspan(call.size());
    }
}

}  // namespace

Scan::Scan(std::string_view text) {
    const Outline outline(text);
    std::vector<Function> kernels = functions_in(outline.code);
    std::erase_if(kernels, [&](const Function& function) {
        return !function.is_kernel() || function.is_conditional ||
               outline.macros.contains(function.name);
    });
    plain = lines_of(kernels, text);

    // An include that failed has become an #error, and may have held anything.
    is_complete = text.find("\n#error \"") == std::string_view::npos &&
                  std::cmp_equal(std::ranges::count_if(outline.code, makes_a_kernel, &Token::text),
                                 kernels.size());
    for (const auto& [name, definitions] : outline.macros) {
        for (const Macro& macro : definitions) {
            if (makes_a_kernel(name) ||
                std::ranges::any_of(macro.body, makes_a_kernel, &Token::text))
                is_complete = false;
        }
    }
    if (is_complete) return;
    for (const Line& line : lex(text)) {
        for (const Token& token : line.tokens) words_.insert(token.text);
    }
}

bool Scan::may_define(std::string_view name) const {
    return plain.contains(name) || words_.contains(name) || words_.contains("##");
}

KernelLines locate_kernels(std::string_view text) {
    Macros macros;
    Expander expander(macros);  // Only one, so that its limit holds for the whole text.
    std::vector<Token> expanded;
    std::vector<Token> pending;
    for (const Line& line : live_lines(text)) {
        if (!line.is_directive()) {
            pending.insert(pending.end(), line.tokens.begin(), line.tokens.end());
        } else if (line.directive() == "define" || line.directive() == "undef") {
            append_expanded(expanded, std::exchange(pending, {}), macros, expander);
            macros.erase(std::string(line.word(2)));
            macros.merge(Outline(text.substr(line.begin, line.end - line.begin)).macros);
        }
    }
    append_expanded(expanded, pending, macros, expander);
    return lines_of(functions_in(expanded), text);
}

}  // namespace yoke::detail
