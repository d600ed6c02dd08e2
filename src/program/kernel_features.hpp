#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "program/parsed_text.hpp"
#include "program/prelude_clashes.hpp"

namespace yoke::detail {

/// What a kernel, with every helper and macro that it can reach, may use. Each field errs on the
/// side of "may".
struct KernelFeatures {
    bool global_size = false;    ///< get_global_size, get_num_groups or get_global_linear_id.
    bool global_offset = false;  ///< get_global_offset, get_group_id or get_global_linear_id.
    bool groups = false;         ///< Anything that can tell one work-group size from another.
    bool program_state = false;  ///< A writable program-scope variable, which each build has anew.
    /// A prelude would not hide a cut from it: it has a driver's own symbols or inline assembly
    /// that may read an id, or the program redefines the built-ins.
    bool uncorrectable_range = false;
    bool uncorrectable_ids = false;  ///< The same, of the prelude for large offsets.
    /// In bytes, of the widest type that it names. Only the analyser knows what its accesses
    /// assume.
    std::size_t alignment = 1;

    /// Whether a piece of a launch could tell itself from the whole.
    [[nodiscard]] bool sees_range() const { return global_size || global_offset; }

    /// Makes them hold for another text too.
    void add(const KernelFeatures& other);
    /// Takes account of what the program's text does to a prelude.
    void add(const PreludeClashes& clashes);
};

/// Guesses each kernel's KernelFeatures from its words, for when the analyser cannot tell. They
/// hold for all branches, and leave out PreludeClashes. It refers to the text.
class FeatureScan {
public:
    explicit FeatureScan(const ParsedText& text);

    [[nodiscard]] KernelFeatures of(std::string_view kernel) const;

private:
    const ParsedText* text_;
    std::vector<std::string_view> drivers_functions_;  ///< Those that the program declares.
    bool holds_state_;
};

[[nodiscard]] bool uses_sub_groups(const Reach& reach);

/// Whether any of the code may have inline assembly.
[[nodiscard]] bool may_use_assembly(const ParsedText& text);

/// Whether a kernel may reach the built-in `enqueue_kernel`. With no kernel, whether any of the
/// code may.
[[nodiscard]] bool may_enqueue(const ParsedText& text, std::string_view kernel = {});

/// The kernels that may, for text that does not build. It misses those whose names a macro makes.
[[nodiscard]] std::vector<std::string> kernels_that_may_enqueue(const ParsedText& text);

}  // namespace yoke::detail
