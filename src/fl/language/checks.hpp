#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "fl/language/program.hpp"

namespace yoke::fl::detail {

/// What a script may give a kernel's parameter.
struct Slot {
    enum class Kind : std::uint8_t {
        real,
        integer,  ///< The nearest, which must be from `min` to `max`.
        buffer,   ///< A texture, a function, a script or an array.
        array,
    };
    Kind kind = Kind::real;
    std::int64_t min = 0;
    std::int64_t max = 0;
};

/// The kernels that scripts can name, built in or custom.
class KernelTable {
public:
    virtual ~KernelTable() = default;

    /// Each list of arguments that it takes; none if there is no such kernel. Throws Error if there
    /// is, but it cannot be used.
    [[nodiscard]] virtual std::vector<std::vector<Slot>> forms(std::string_view name,
                                                               Dialect dialect) const = 0;
    [[nodiscard]] virtual std::vector<std::string> names() const = 0;
};

/// The program's own diagnostics, and those of validating it and its external scripts, in the order
/// of their places. With no error among them, every instruction has operands of the right kinds.
[[nodiscard]] std::vector<Diagnostic> check_program(const Program& program,
                                                    const KernelTable& kernels);

/// The instructions of control, each with its arguments for people to read.
[[nodiscard]] std::vector<std::pair<std::string_view, std::string_view>> control_instructions();

}  // namespace yoke::fl::detail
