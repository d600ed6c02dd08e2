#include "program/const_scan.hpp"

#include <algorithm>
#include <cctype>
#include <span>

namespace yoke::detail {
namespace {

/// Each is a pass over one function, and a level of recursion.
constexpr std::size_t max_followed_names = 256;

bool is_name_or_number(std::string_view word) {
    return !word.empty() && (std::isalnum(static_cast<unsigned char>(word[0])) || word[0] == '_');
}

bool ends_statement(std::string_view word) {
    return word == ";" || word == "{" || word == "}";
}

}  // namespace

ConstScan::ConstScan(const Outline& outline) : outline_(&outline) {
    for (const Token& token : outline.code) words_.emplace_back(token.text);
    if (!outline.balanced || std::ranges::any_of(words_, is_marker) ||
        outline.macros.contains("const"))
        words_.clear();
    if (!pair_brackets()) words_.clear();
    find_definitions();
}

std::string_view ConstScan::word(std::size_t at) const {
    return at < words_.size() ? words_[at] : std::string_view();
}

bool ConstScan::pair_brackets() {
    std::vector<std::size_t> open{words_.size()};
    for (std::size_t at = 0; at < words_.size(); ++at) {
        closers_.push_back(at);
        openers_.push_back(open.back());
        if (is_opener(words_[at])) open.push_back(at);
        if (!is_closer(words_[at])) continue;
        if (open.size() == 1) return false;
        closers_[open.back()] = at;
        open.pop_back();
    }
    return open.size() == 1;
}

void ConstScan::find_definitions() {
    std::vector<std::size_t> lists;  // A macro that is left may look like a function.
    for (std::size_t at = 0; at < words_.size(); at = closers_[at] + 1) {
        if (word(at) == "(" && !is_attribute(word(at - 1))) lists.push_back(at);
        if (word(at) == "{") {
            for (const std::size_t list : lists)
                definitions_.emplace(word(list - 1), Definition{list, at});
        }
        if (ends_statement(word(at))) lists.clear();
    }
    std::size_t type_end = 0;
    for (std::size_t at = 0; at < words_.size(); ++at) {
        has_array_types_ = has_array_types_ || (word(at) == "[" && at < type_end);
        const bool is_record = word(at) == "struct" || word(at) == "union";
        if (at < type_end || (!is_record && word(at) != "typedef")) continue;
        type_end = at;
        while (type_end < words_.size() && word(type_end) != ";" && !is_closer(word(type_end)))
            type_end = closers_[type_end] + 1;
    }
}

bool ConstScan::only_reads(std::string_view kernel, const Parameter& parameter) {
    if (parameter.type.scalar == Scalar::opaque && has_array_types_) return false;
    followed_.clear();
    const auto [first, last] = definitions_.equal_range(kernel);
    return first != last && std::all_of(first, last, [&](const auto& entry) {
               const auto [list, body] = entry.second;
               const auto names = std::span(words_).subspan(list, closers_[list] - list);
               const auto name = std::ranges::find(names, parameter.name);
               // `T (*name)[4]` points to arrays.
               return name != names.end() && openers_[list + (name - names.begin())] == list &&
                      name[1] != "[" && is_only_read(*name, body);
           });
}

bool ConstScan::is_only_read(std::string_view name, std::size_t body) {
    if (!followed_.emplace(name, body).second) return true;
    if (followed_.size() > max_followed_names) return false;
    for (std::size_t at = body; at < closers_[body]; ++at) {
        if (may_hide_a_use(words_[at], name)) return false;
        if (words_[at] == name && word(at - 1) != "." && !is_read_at(at, body)) return false;
    }
    return true;
}

bool ConstScan::may_hide_a_use(std::string_view macro, std::string_view name) const {
    const auto found = outline_->macros.find(macro);
    if (found == outline_->macros.end()) return false;
    const auto matters = [&](const Token& token) {
        return token.text == name || token.text == "&" || token.text == "##" ||
               outline_->macros.contains(token.text);
    };
    return std::ranges::any_of(found->second, [&](const Macro& definition) {
        return definition.function_like || definition.body.empty() ||
               std::ranges::any_of(definition.body, matters);
    });
}

/// Whether a unary `&` may stand before the expression that starts here.
bool ConstScan::may_take_address(std::size_t at) const {
    do --at;
    while (word(at) == "(" && !is_name_or_number(word(at - 1)));
    // `__builtin_addressof(` and `__extension__` are among the reserved words.
    if (word(at) == "(") --at;
    if (word(at) != "&") return word(at).starts_with("_");
    const std::string_view before = word(at - 1);
    return before != "]" && before != "&" &&
           (!is_name_or_number(before) || before == "return" || before.starts_with("_"));
}

std::string_view ConstScan::declared_at(std::size_t at) const {
    std::size_t start = at;
    while (is_name_or_number(word(start - 1)) || word(start - 1) == "*") --start;
    return ends_statement(word(start - 1)) ? const_pointer_in(start, at + 1) : "";
}

bool ConstScan::is_read_at(std::size_t at, std::size_t body) {
    if (word(at + 1) == "=" && !declared_at(at).empty()) return true;
    const bool is_arrow = word(at + 1) == "-" && word(at + 2) == ">";
    if (word(at + 1) == "[" || is_arrow) {
        if (!may_take_address(at)) return true;
        if (word(--at) != "&") return false;
    } else if (word(at - 1) == "*") {
        return !may_take_address(at - 1);
    } else if (word(at - 1) == "(" && word(at - 2) == "*") {
        return !may_take_address(at - 2);
    }

    // The pointer's value starts an expression, which is a statement, an argument or an
    // initialiser.
    const bool is_moved = (word(at + 1) == "+" || word(at + 1) == "-") && word(at + 2) == "=";
    if (ends_statement(word(at - 1)) && is_moved && word(openers_[at]) == "{") {
        // Unless its block is itself an expression or an initialiser.
        const std::string_view before = word(openers_[at] - 1);
        return before != "(" && (word(at - 1) != "{" || openers_[at] == body);
    }
    if (has_array_types_) return false;
    if (word(at - 1) == "(" || word(at - 1) == ",") return goes_to_reader(at);
    if (word(at - 1) != "=") return false;
    const std::string_view alias = declared_at(at - 2);
    return !alias.empty() && is_only_read(alias, body);
}

bool ConstScan::goes_to_reader(std::size_t argument) {
    const std::size_t call = openers_[argument];
    if (word(call) != "(") return false;
    const auto [first, last] = definitions_.equal_range(word(call - 1));
    if (first == last) return word(call - 1).starts_with("vload") || word(call - 1) == "prefetch";

    const auto next_argument = [&](std::size_t at) {
        while (word(at) != "," && word(at) != ")") at = closers_[at] + 1;
        return at + 1;
    };
    return std::all_of(first, last, [&](const auto& entry) {
        const auto [list, body] = entry.second;
        std::size_t own = list + 1;
        for (std::size_t at = call + 1; at < argument && own < closers_[list];
             at = next_argument(at))
            own = next_argument(own);
        if (own >= closers_[list]) return false;
        const std::string_view name = const_pointer_in(own, next_argument(own) - 1);
        return !name.empty() && is_only_read(name, body);
    });
}

std::string_view ConstScan::const_pointer_in(std::size_t begin, std::size_t end) const {
    const auto words = std::span(words_).subspan(begin, end - begin);
    const auto star = std::ranges::find(words, "*");
    const bool is_plain = std::ranges::all_of(words, [&](const std::string_view& one) {
        return is_name_or_number(one) || (star != words.end() && &one == &*star);
    });
    if (!is_plain || star == words.end() || std::find(words.begin(), star, "const") == star)
        return {};
    return words.back();
}

}  // namespace yoke::detail
