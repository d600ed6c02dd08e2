#pragma once

#include <map>
#include <string>
#include <string_view>

#include <yoke/detail/layout.hpp>

namespace yoke::detail {

inline constexpr std::string_view enable_double = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";

/// OpenCL C for C++ types, each struct once and after those that it holds.
class Declarations {
public:
    /// Whether a struct whose name is taken gets another, or is refused.
    explicit Declarations(bool renames) : renames_(renames) {}

    /// A declaration of `name`, such as "float name[2][3]". Throws ArgumentError.
    [[nodiscard]] std::string declare(const Layout& layout, std::string_view name);

    /// Of all the structs that have been named.
    [[nodiscard]] const std::string& text() const { return text_; }

private:
    const std::string& struct_name(const Layout& layout);
    [[nodiscard]] std::string free_name(const Layout& layout) const;

    bool renames_;
    std::map<const Layout*, std::string> names_;
    std::string text_;
};

/// A C++ name as kernels spell it: with a `_` after it if OpenCL C has taken it.
[[nodiscard]] std::string device_name(std::string_view name);

}  // namespace yoke::detail
