#include "library/scan.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "program/expanded_text.hpp"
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
    const std::string expanded = expand_macros(text);
    const Outline outline(expanded);
    return lines_of(functions_in(outline.code), expanded);
}

}  // namespace yoke::detail
