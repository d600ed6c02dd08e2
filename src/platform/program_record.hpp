#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "platform/opencl.hpp"

namespace yoke::detail::platform {

/// What a client gets as a binary: the source, so that it divides as ever. The devices' own
/// binaries stay in yoke's cache.
struct ProgramRecord {
    struct Unit {
        std::string text;
        std::string flags;
        /// Its defines and includes are in the text. If not, both are as the client gave them.
        bool is_self_contained = true;
    };

    cl_program_binary_type type = CL_PROGRAM_BINARY_TYPE_NONE;
    std::vector<Unit> units{};
    std::string link_flags{};
};

[[nodiscard]] std::string to_binary(const ProgramRecord& record);

/// Nothing for any bytes that this version of to_binary() did not give. Zeros may follow them.
[[nodiscard]] std::optional<ProgramRecord> from_binary(std::string_view binary);

}  // namespace yoke::detail::platform
