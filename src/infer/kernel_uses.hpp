#pragma once

#include <string>
#include <string_view>

namespace yoke::detail {

/// Asks the analyser for KernelUses::code_digest.
inline constexpr std::string_view code_digest_flag = "-yoke-code-digest";

/// What a kernel and all that it calls use, besides memory. See KernelFeatures.
struct KernelUses {
    bool is_known = false;  ///< If not, the rest means nothing.
    bool global_size = false;
    bool global_offset = false;
    bool groups = false;
    bool program_state = false;
    /// A symbol that is no built-in, or assembly that does more than compute in registers.
    bool driver_internals = false;
    /// The same for kernels that compile to the same operations. It may be empty.
    std::string code_digest;

    /// Makes it that of a kernel that also runs the other's code.
    void add(const KernelUses& other) {
        is_known = other.is_known;
        global_size |= other.global_size;
        global_offset |= other.global_offset;
        groups |= other.groups;
        program_state |= other.program_state;
        driver_internals |= other.driver_internals;
        code_digest.clear();
    }
};

}  // namespace yoke::detail
