#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "device/backend.hpp"
#include "program/signature.hpp"

namespace yoke::detail {

/// What one device's compiler has told of a text.
struct BuildRecord {
    Signatures signatures;
    /// By name. Their ids are good only in a Build.
    std::map<std::string, BuiltKernel, std::less<>> kernels;
    std::string warnings;  ///< The compiler's log, if it has any.

    /// Null if there is none of that name.
    [[nodiscard]] const BuiltKernel* kernel(std::string_view name) const {
        const auto found = kernels.find(name);
        return found != kernels.end() ? &found->second : nullptr;
    }
};

/// A build as the cache keeps it.
struct BuildEntry {
    /// Part of each key. Change it when the layout changes.
    static constexpr std::string_view format = "build 5";

    BuildRecord record;
    std::string binary;  ///< Empty if the driver is left to keep it.
};

/// The parser throws Error for anything that serialise() does not give.
[[nodiscard]] std::string serialise(const BuildRecord& record, std::string_view binary);
[[nodiscard]] BuildEntry parse_build_entry(std::string_view text);

}  // namespace yoke::detail
