#include "program/reach.hpp"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

namespace yoke::detail {
namespace {

/// The index of the name, if code[begin, last] is surely a function's prototype or definition.
std::optional<std::size_t> function_name(const Outline& outline, std::size_t begin,
                                         std::size_t last) {
    const std::size_t header_end = outline.partners[last];
    for (std::size_t index = outline.skip_attributes(begin); index < header_end;
         index = outline.skip_attributes(outline.after(index))) {
        const std::string_view word = outline.word(index);
        // An assembler label looks like a name with a parameter list.
        if (word == "=" || word == "typedef" || word == "asm" || word.starts_with("__asm")) break;
        if (outline.code[index].is_identifier() && outline.word(index + 1) == "(" &&
            outline.skip_attributes(outline.after(index + 1)) == header_end &&
            !outline.macros.contains(word)) {
            return index;
        }
    }
    return std::nullopt;
}

/// Whether the token is the `kernel` qualifier, or a macro that holds it.
bool marks_a_kernel(const Outline& outline, const Token& token) {
    const auto is_qualifier = [](const Token& t) {
        return t.text == "kernel" || t.text == "__kernel";
    };
    const auto macro = outline.macros.find(token.text);
    if (macro == outline.macros.end()) return is_qualifier(token);
    return std::ranges::any_of(macro->second, [&](const Macro& definition) {
        return std::ranges::any_of(definition.body, is_qualifier);
    });
}

/// Such as `typedef double real;`, which can mean nothing to code that does not name it.
bool is_plain_typedef(const Outline& outline, Tokens tokens) {
    return tokens.size() > 3 && tokens.front().text == "typedef" && tokens.back().text == ";" &&
           std::ranges::all_of(tokens.first(tokens.size() - 1), [&](const Token& token) {
               return token.is_identifier() && !outline.macros.contains(token.text);
           });
}

void add_declaration(Chunks& chunks, const Outline& outline, std::size_t begin, std::size_t last) {
    const Tokens tokens = Tokens(outline.code).subspan(begin, last + 1 - begin);
    if (is_plain_typedef(outline, tokens)) {
        chunks.named.emplace(outline.word(last - 1), tokens);
        return;
    }
    const std::optional<std::size_t> name = function_name(outline, begin, last);
    if (!name) {
        chunks.roots.push_back(tokens);
        return;
    }
    // A macro before the name may hold whole definitions, and a branch may belong to another one.
    const Tokens prefix = tokens.first(*name - begin);
    if (std::ranges::any_of(prefix, [&](const Token& token) {
            return is_marker(token.text) || outline.macros.contains(token.text);
        })) {
        chunks.roots.push_back(prefix);
    }
    chunks.named.emplace(outline.word(*name), tokens);
    chunks.declared_functions.insert(outline.word(*name));
    if (outline.word(last) != "}") return;
    chunks.defined_functions.insert(outline.word(*name));
    if (std::ranges::any_of(prefix,
                            [&](const Token& token) { return marks_a_kernel(outline, token); })) {
        chunks.defined_kernels.insert(outline.word(*name));
    }
}

std::vector<Tokens> roots_with(const Chunks& chunks, std::initializer_list<Tokens> more) {
    std::vector<Tokens> code = chunks.roots;
    code.insert(code.end(), more);
    return code;
}

}  // namespace

Chunks cut_into_chunks(const Outline& outline) {
    Chunks chunks;
    for (const auto& [name, definitions] : outline.macros) {
        for (const Macro& macro : definitions) chunks.named.emplace(name, macro.body);
    }
    if (!outline.balanced) return chunks;

    std::size_t begin = 0;
    for (std::size_t index = 0; index < outline.code.size(); index = outline.after(index)) {
        const std::string_view word = outline.word(index);
        if (index == begin && is_marker(word)) {
            ++begin;
        } else if (word == ";" || word == "{") {
            add_declaration(chunks, outline, begin, outline.partners[index]);
            begin = outline.after(index);
        }
    }
    chunks.roots.push_back(Tokens(outline.code).subspan(begin));
    return chunks;
}

Reach::Reach(const Chunks& chunks, std::vector<Tokens> code)
    : chunks_(&chunks), code_(std::move(code)) {
    follow_code();
}

Reach::Reach(const Reach& base, std::span<const std::string_view> names)
    : chunks_(base.chunks_), base_(&base), pastes_(base.pastes_) {
    for (const std::string_view name : names) add(name);
    follow_code();
}

bool Reach::has(std::string_view name) const {
    return has_word(name) || (pastes_ && spell(name, false).is_possible);
}

bool Reach::has_built_in(std::string_view name) const {
    return has(name) && !chunks_->defined_functions.contains(name);
}

bool Reach::has_prefix(std::string_view prefix) const {
    return has_word_from(prefix) || (pastes_ && spell(prefix, true).is_possible);
}

bool Reach::has_any(std::initializer_list<std::string_view> names) const {
    return std::ranges::any_of(names, [&](auto name) { return has(name); });
}

bool Reach::has_any_prefix(std::initializer_list<std::string_view> prefixes) const {
    return std::ranges::any_of(prefixes, [&](auto prefix) { return has_prefix(prefix); });
}

void Reach::add(std::string_view word) {
    if (has_word(word)) return;
    words_.insert(word);
    if (chunks_->defined_functions.contains(word)) functions_.push_back(word);
    const auto [first, last] = chunks_->named.equal_range(word);
    for (auto chunk = first; chunk != last; ++chunk) code_.push_back(chunk->second);
}

void Reach::follow_code() {
    for (std::size_t next = 0; next < code_.size();) {
        const Tokens tokens = code_[next++];
        for (const Token& token : tokens) {
            if (token.is_identifier() || token.kind == Token::Kind::number) add(token.text);
            if (token.text == "##") pastes_ = true;
        }
        if (pastes_ && next == code_.size()) add_pasted_names();
    }
}

void Reach::add_pasted_names() {
    if (has_word("__LINE__") || has_word("__COUNTER__")) {
        for (const char* digit : {"0", "1", "2", "3", "4", "5", "6", "7", "8", "9"}) add(digit);
    }
    const auto& named = chunks_->named;
    for (auto chunk = named.begin(); chunk != named.end();) {
        const std::string_view name = chunk->first;
        const Spelling spelling = spell(name, false);
        if (spelling.is_possible) add(name);
        std::string last(name);
        if (!spelling.is_possible && spelling.bytes_read < name.size()) {
            // No other name that starts so can be spelt.
            last.resize(spelling.bytes_read);
            last.push_back('\xff');
        }
        chunk = named.upper_bound(std::max<std::string_view>(name, last));
    }
}

bool Reach::has_word(std::string_view word) const {
    return words_.contains(word) || (base_ != nullptr && base_->has_word(word));
}

bool Reach::has_word_from(std::string_view prefix) const {
    const auto word = words_.lower_bound(prefix);
    return (word != words_.end() && word->starts_with(prefix)) ||
           (base_ != nullptr && base_->has_word_from(prefix));
}

/// Whether a row of reached words spells `name` or, if `open_ended`, something that starts so.
Reach::Spelling Reach::spell(std::string_view name, bool open_ended) const {
    // Past this the answer is "may", since the work grows faster than the length.
    constexpr std::size_t max_pasted_bytes = 256;
    if (name.size() > max_pasted_bytes) return {true, name.size()};
    std::vector<bool> spelt(name.size() + 1);
    spelt[0] = true;
    std::size_t bytes_read = 0;
    for (std::size_t begin = 0; begin < name.size(); ++begin) {
        if (!spelt[begin]) continue;
        for (std::size_t end = begin + 1; end <= name.size(); ++end) {
            const std::string_view piece = name.substr(begin, end - begin);
            bytes_read = std::max(bytes_read, end);
            if (!has_word_from(piece)) break;
            if (has_word(piece) || (open_ended && end == name.size())) spelt[end] = true;
        }
    }
    return {spelt.back(), bytes_read};
}

KernelReaches::KernelReaches(const Outline& outline, const Chunks& chunks, Tokens common)
    : chunks_(&chunks),
      roots_(chunks, roots_with(chunks, {common})),
      everything_(chunks, {common, Tokens(outline.code)}) {}

Reach KernelReaches::of(std::string_view kernel) const {
    return {chunks_->defined_functions.contains(kernel) ? roots_ : everything_,
            std::span(&kernel, 1)};
}

}  // namespace yoke::detail
