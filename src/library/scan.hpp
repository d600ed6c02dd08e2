#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>

namespace yoke::detail {

/// By name, the line of a Source's text on which each kernel is defined.
using KernelLines = std::map<std::string, std::size_t, std::less<>>;

/// What a Source's text shows of its kernels with no compiler.
struct Scan {
    Scan() = default;
    explicit Scan(std::string_view text);

    /// False only if no compiler would find a kernel of that name.
    [[nodiscard]] bool may_define(std::string_view name) const;

    KernelLines plain;        ///< Those that no macro or conditional can change.
    bool is_complete = true;  ///< Whether there surely are no others.

private:
    std::set<std::string, std::less<>> words_;  ///< Kept only if it is not complete.
};

/// With its macros expanded, for a text with no conditionals. Since a prototype can make
/// a function a kernel, all functions are given.
[[nodiscard]] KernelLines locate_kernels(std::string_view text);

}  // namespace yoke::detail
