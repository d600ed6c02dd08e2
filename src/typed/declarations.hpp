#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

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

/// A run of a struct's bytes that no described field has. It is an array of uchar in a kernel.
struct Gap {
    std::size_t offset = 0;
    std::size_t bytes = 0;

    [[nodiscard]] std::string name() const { return "yoke_padding_" + std::to_string(offset); }
};

/// In the order of their offsets.
[[nodiscard]] std::vector<Gap> gaps_of(const Layout& layout);

/// A C++ name as kernels spell it: with a `_` after it if OpenCL C has taken it.
[[nodiscard]] std::string device_name(std::string_view name);

}  // namespace yoke::detail
