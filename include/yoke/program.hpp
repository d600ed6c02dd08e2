#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <yoke/kernel.hpp>

namespace yoke {

namespace detail {
class ProgramState;
}

struct BuildOptions {
    /// Macros, by name. A value is one line of OpenCL C.
    std::map<std::string, std::string> defines{};

    /// Searched for `#include`, after the including file's own folder.
    std::vector<std::filesystem::path> include_dirs{};

    /// For the OpenCL compiler, such as "-cl-fast-relaxed-math". Not -D or -I: use the above.
    std::string flags{};

    /// OpenCL C that goes ahead of the source, such as a struct_source(). It moves no line numbers.
    std::string preamble{};

    /// Whether `+`, `-`, `*`, `/` and `sqrt` round as on the host: a product is never fused with a
    /// sum, and floats are divided, and their roots taken, exactly on each device that can.
    bool exact_rounding = false;
};

/// OpenCL C source, built for every device of a Runtime that can build it.
class Program {
public:
    /// A handle to nothing, to be assigned later.
    Program() = default;

    /// Throws ArgumentError if there is no such kernel, or if yoke cannot launch it.
    [[nodiscard]] Kernel kernel(std::string_view name) const;

    /// In alphabetical order.
    [[nodiscard]] std::vector<std::string> kernel_names() const;

    /// The log of each compiler that warned, under its devices' names. Empty if none did.
    [[nodiscard]] std::string warnings() const;

private:
    friend struct detail::Internals;

    std::shared_ptr<detail::Core> core_;
    std::shared_ptr<detail::ProgramState> state_;
};

}  // namespace yoke
