#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include <yoke/kernel.hpp>

#include "program/outline.hpp"

namespace yoke::detail {

/// The names that a program has for images and samplers: OpenCL C's own, and its typedefs.
class ImageTypes {
public:
    explicit ImageTypes(const Outline& outline);

    /// The access is that of the typedef, if it has one.
    [[nodiscard]] std::optional<ImageParameter> image(std::string_view name) const;
    [[nodiscard]] bool is_sampler(std::string_view name) const;

private:
    /// A sampler has no value.
    std::map<std::string, std::optional<ImageParameter>, std::less<>> types_;
};

/// Nothing unless the word is an access qualifier.
[[nodiscard]] std::optional<ImageParameter::Access> image_access_of(std::string_view word);

}  // namespace yoke::detail
