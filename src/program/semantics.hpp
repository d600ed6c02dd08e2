#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "program/built_program.hpp"

namespace yoke::detail {

/// What decides a kernel's results on one device, beyond its arguments and the rounding that OpenCL
/// allows. A field is empty where it makes no difference to this kernel.
struct Semantics {
    std::string code;     ///< Stands for the branches that the kernel reaches there.
    std::string doubles;  ///< Whether the device has them.
    std::string driver;   ///< Whose macros the kernel reads as values.
    std::string address_bits;
    bool sub_groups = false;  ///< The size of the device's sub-groups counts too.

    /// Makes it that of a kernel that also calls another.
    void add(const Semantics& callee);

    /// Completes "it could give other results there than on X, as ...". Empty if it could not.
    [[nodiscard]] std::string_view difference(const Semantics& other) const;
};

/// By device. They mean nothing for those that are not usable.
[[nodiscard]] std::vector<Semantics> find_semantics(const BuiltProgram& program,
                                                    std::string_view kernel,
                                                    const std::vector<bool>& usable);

}  // namespace yoke::detail
