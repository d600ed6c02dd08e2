#include "program/image_types.hpp"

#include <functional>
#include <map>
#include <utility>
#include <vector>

#include "plan/image_shape.hpp"
#include "program/outline.hpp"
#include "program/text_edit.hpp"
#include "support/text.hpp"

namespace yoke::detail {
namespace {

/// What each name stands for. It is empty for one that the program also gives to another type.
using Typedefs = std::map<std::string, std::string, std::less<>>;

Typedefs image_typedefs(const Outline& outline) {
    Typedefs typedefs;
    for (std::size_t at = 0; at < outline.code.size(); ++at) {
        if (outline.word(at) != "typedef") continue;
        std::vector<std::string> words;
        bool is_image_type = false;
        for (++at; at + 1 < outline.code.size() && outline.code[at + 1].is_identifier(); ++at) {
            const std::string_view word = outline.word(at);
            const auto earlier = typedefs.find(word);
            const bool is_earlier = earlier != typedefs.end() && !earlier->second.empty();
            words.emplace_back(is_earlier ? earlier->second : word);
            is_image_type |= is_earlier || word == "sampler_t" || image_kind_of(word);
        }
        if (outline.word(at + 1) != ";") continue;
        const std::string type = is_image_type ? join(words, " ") : "";
        std::string& known = typedefs.try_emplace(outline.code[at].text, type).first->second;
        if (known != type) known.clear();
    }
    return typedefs;
}

}  // namespace

std::optional<ImageParameter::Access> image_access_of(std::string_view word) {
    using enum ImageParameter::Access;
    if (word.starts_with("__")) word.remove_prefix(2);
    for (const ImageParameter::Access access : {read_only, write_only, read_write}) {
        if (word == to_string(access)) return access;
    }
    return std::nullopt;
}

std::optional<ImageKind> image_kind_of(std::string_view word) {
    for (std::size_t index = 0; index < image_kinds; ++index) {
        if (word == to_string(static_cast<ImageKind>(index))) return static_cast<ImageKind>(index);
    }
    return std::nullopt;
}

std::string with_plain_image_types(std::string_view text) {
    const auto has = [&](std::string_view part) {
        return text.find(part) != std::string_view::npos;
    };
    if (!has("typedef") || !(has("image") || has("sampler_t"))) return std::string(text);
    const Outline outline(text);
    const Typedefs typedefs = image_typedefs(outline);
    std::vector<TextEdit> edits;
    const auto edit_declarations = [&](const std::vector<Token>& tokens) {
        for (std::size_t at = 0; at + 1 < tokens.size(); ++at) {
            const auto found = typedefs.find(tokens[at].text);
            if (found != typedefs.end() && !found->second.empty() && tokens[at + 1].is_identifier())
                edits.push_back({tokens[at].begin, tokens[at].end, found->second});
        }
    };
    edit_declarations(outline.code);
    for (const auto& [name, definitions] : outline.macros) {
        for (const Macro& macro : definitions) edit_declarations(macro.body);
    }
    return apply_edits(text, std::move(edits));
}

}  // namespace yoke::detail
