#include "program/image_types.hpp"

#include "plan/image_shape.hpp"

namespace yoke::detail {

std::optional<ImageParameter::Access> image_access_of(std::string_view word) {
    using enum ImageParameter::Access;
    if (word.starts_with("__")) word.remove_prefix(2);
    for (const ImageParameter::Access access : {read_only, write_only, read_write}) {
        if (word == to_string(access)) return access;
    }
    return std::nullopt;
}

ImageTypes::ImageTypes(const Outline& outline) : types_{{"sampler_t", std::nullopt}} {
    for (std::size_t index = 0; index < image_kinds; ++index) {
        const auto kind = static_cast<ImageKind>(index);
        types_.emplace(to_string(kind), ImageParameter{kind});
    }
    for (std::size_t at = 0; at < outline.code.size(); ++at) {
        if (outline.word(at) != "typedef") continue;
        auto type = types_.end();
        std::optional<ImageParameter::Access> access;
        for (; at + 2 < outline.code.size() && outline.code[at + 1].is_identifier() &&
               outline.word(at + 2) != ";";
             ++at) {
            if (const auto said = image_access_of(outline.word(at + 1))) access = said;
            if (type == types_.end()) type = types_.find(outline.word(at + 1));
        }
        if (type == types_.end() || outline.word(at + 2) != ";") continue;
        std::optional<ImageParameter> named = type->second;
        if (named && access) named->access = *access;
        types_.emplace(outline.word(at + 1), named);
    }
}

std::optional<ImageParameter> ImageTypes::image(std::string_view name) const {
    const auto found = types_.find(name);
    return found != types_.end() ? found->second : std::nullopt;
}

bool ImageTypes::is_sampler(std::string_view name) const {
    const auto found = types_.find(name);
    return found != types_.end() && !found->second;
}

}  // namespace yoke::detail
