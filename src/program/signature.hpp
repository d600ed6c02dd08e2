#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <yoke/kernel.hpp>

#include "device/backend.hpp"

namespace yoke::detail {

struct Signature {
    std::vector<Parameter> parameters;
    std::string refusal;                      ///< Why yoke cannot launch the kernel, or empty.
    std::vector<std::uint64_t> qualifiers{};  ///< By parameter; see RawParameter.
    std::string attributes{};                 ///< As the driver words them.

    friend bool operator==(const Signature&, const Signature&) = default;
};

using Signatures = std::map<std::string, Signature, std::less<>>;  ///< By kernel.

/// The scalar or vector type of that name. Its size is zero if there is none.
[[nodiscard]] ElementType built_in_type(const std::string& name);

/// The signatures of a module that was built from these units. Drivers report typedefs and structs
/// by name alone, so, with `resolve`, the device's compiler is asked what they are.
[[nodiscard]] Signatures read_signatures(Backend& backend, const Module& module,
                                         std::span<const TranslationUnit> units, bool resolve);

/// One line of text, for the cache. The parser throws Error if it is anything else.
[[nodiscard]] std::string serialise(const Signatures& signatures);
[[nodiscard]] Signatures parse_signatures(std::string_view line);

/// As it would be declared: "global const float* x".
[[nodiscard]] std::string describe(const Parameter& parameter);

/// Its type, and what that resolves to: "real (float)".
[[nodiscard]] std::string describe_type(const Parameter& parameter);

[[nodiscard]] inline bool takes_image_or_sampler(const Parameter& parameter) {
    return parameter.image || parameter.is_sampler;
}

/// An image is an array too.
[[nodiscard]] inline bool takes_array(const Parameter& parameter) {
    return parameter.space == AddressSpace::global || parameter.space == AddressSpace::constant;
}

}  // namespace yoke::detail
