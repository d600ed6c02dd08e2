#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>

#include "program/parsed_text.hpp"

namespace yoke::detail {

/// What decides a kernel's results on one device, beyond its arguments and the rounding that OpenCL
/// allows. A field is empty where it makes no difference to this kernel.
struct Semantics {
    std::string code;     ///< Stands for the code that the kernel reaches there.
    std::string doubles;  ///< Whether the device has them.
    std::string driver;   ///< Whose macros the kernel reads as values.
    std::string address_bits;
    bool sub_groups = false;  ///< The size of the device's sub-groups counts too.

    /// Makes it that of a kernel that also calls another.
    void add(const Semantics& callee);

    /// Completes "it could give other results there than on X, as ...". Empty if it could not.
    [[nodiscard]] std::string_view difference(const Semantics& other) const;
};

/// The code that a kernel reaches in one device's text.
struct ReachedCode {
    std::string digest;  ///< Of its tokens.
    bool uses_doubles = false;
    bool uses_driver_macros = false;
    bool uses_sub_groups = false;
};

/// Finds each kernel's ReachedCode. It refers to the text.
class SemanticsScan {
public:
    SemanticsScan(const ParsedText& text, std::string_view flags);

    [[nodiscard]] ReachedCode of(std::string_view kernel) const;

private:
    [[nodiscard]] ReachedCode added_by(const Reach& reach) const;

    const Outline* outline_;
    bool has_float_constants_;
    KernelReaches reaches_;
    /// The name in each `#define` and `#undef`.
    std::multimap<std::string_view, const Token*> definitions_;
    ReachedCode roots_;
    ReachedCode everything_;
};

}  // namespace yoke::detail
