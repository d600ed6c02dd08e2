#pragma once

#include <memory>
#include <string_view>

#include "device/backend.hpp"
#include "program/binary_cache.hpp"
#include "program/signature.hpp"
#include "support/log.hpp"
#include "support/trace.hpp"

namespace yoke::detail {

/// One text, built for one device.
struct Build {
    std::shared_ptr<Backend> backend;  ///< Outlives the module.
    std::unique_ptr<Module> module;
    Signatures signatures;
    std::string warnings;  ///< The compiler's log, if it has any. Only an original's are kept.

    /// Null if there is none of that name.
    [[nodiscard]] const BuiltKernel* kernel(std::string_view name) const;
    /// See Module::sub_group_size().
    [[nodiscard]] std::uint64_t sub_group_size(std::string_view name, const Grid& grid) const {
        return module->sub_group_size(kernel(name)->id, grid.dimensions, grid.group);
    }
};

/// Builds through the binary cache, whose faults cost only time. Any thread may use it.
class Compiler {
public:
    Compiler(std::filesystem::path cache_dir, const Log& log, const Trace& trace)
        : cache_(std::move(cache_dir)), log_(&log), trace_(&trace) {}

    /// `name` is for the log. Only an original, which is a text as the user gave it, has the types
    /// of its parameters resolved. Throws BuildError with the compiler's own.
    [[nodiscard]] std::shared_ptr<const Build> build(const std::shared_ptr<Backend>& backend,
                                                     std::string_view name, std::string_view text,
                                                     std::string_view flags,
                                                     bool is_original) const;

    /// For whoever keeps entries of their own there.
    [[nodiscard]] const BinaryCache& cache() const { return cache_; }

private:
    bool load(Build& build, const std::string& key, std::string_view flags) const;
    void store(const Build& build, const std::string& key) const;

    BinaryCache cache_;
    const Log* log_;
    const Trace* trace_;
};

}  // namespace yoke::detail
