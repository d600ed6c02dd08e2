#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace yoke::detail {

/// What a kernel, with every helper and macro that it can reach, may use. Each field errs on the
/// side of "may".
struct Usage {
    bool global_size = false;    ///< get_global_size, get_num_groups or get_global_linear_id.
    bool global_offset = false;  ///< get_global_offset, get_group_id or get_global_linear_id.
    bool groups = false;         ///< Anything that can tell one work-group size from another.
    bool program_state = false;  ///< A writable program-scope variable, which each build has anew.
    bool assembly = false;       ///< Inline assembly, which can read ids behind a prelude's back.
    std::size_t alignment = 1;   ///< The most, in bytes, that it may assume of a global pointer.

    /// Whether a piece of a launch could tell itself from the whole.
    [[nodiscard]] bool sees_range() const { return global_size || global_offset; }
};

/// Reads `text`, a Source's, without knowing which way its conditionals go.
[[nodiscard]] Usage find_usage(std::string_view text, std::string_view kernel);

/// Whether a kernel may reach the built-in `enqueue_kernel`, read in the same way. With no kernel,
/// whether any of the code may.
[[nodiscard]] bool may_enqueue(std::string_view text, std::string_view kernel = {});

/// The kernels that may, for text that does not build. It misses those whose names a macro makes.
[[nodiscard]] std::vector<std::string> kernels_that_may_enqueue(std::string_view text);

}  // namespace yoke::detail
