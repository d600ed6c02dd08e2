#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "device/backend.hpp"
#include "program/binary_cache.hpp"
#include "program/build_record.hpp"
#include "program/source.hpp"
#include "support/log.hpp"
#include "support/trace.hpp"

namespace yoke::detail {

/// One text, built for one device.
struct Build : BuildRecord {
    std::shared_ptr<Backend> backend;  ///< Outlives the module.
    std::unique_ptr<Module> module;

    /// See Module::sub_group_size().
    [[nodiscard]] std::uint64_t sub_group_size(std::string_view name, const Grid& grid) const {
        return module->sub_group_size(kernel(name)->id, grid.dimensions, grid.group);
    }
};

enum class BuildKind : std::uint8_t {
    original,  ///< A text as the user gave it.
    listing,   ///< The same, but none of its kernels is about to run.
    variant,   ///< Its warnings are dropped, and the types of its parameters are not resolved.
};

/// Compiles a unit with no link. Throws BuildError with the compiler's log.
void require_compiles(Backend& backend, const TranslationUnit& unit);

/// Builds through the binary cache, whose faults cost only time. Any thread may use it.
class Compiler {
public:
    Compiler(std::filesystem::path cache_dir, const Log& log, const Trace& trace)
        : cache_(std::move(cache_dir)), log_(&log), trace_(&trace) {}

    /// Throws BuildError with the compiler's log.
    [[nodiscard]] std::shared_ptr<const Build> build(const std::shared_ptr<Backend>& backend,
                                                     const Source& source, BuildKind kind) const;

    /// What the cache knows of an original. It does not call the driver.
    [[nodiscard]] std::optional<BuildRecord> find_record(const Backend& backend,
                                                         const Source& source) const;

    /// For whoever keeps entries of their own there.
    [[nodiscard]] const BinaryCache& cache() const { return cache_; }
    [[nodiscard]] const Log& log() const { return *log_; }

private:
    [[nodiscard]] std::optional<BuildEntry> load_entry(const std::string& key) const;
    [[nodiscard]] bool load_binary(Build& build, const BuildEntry& entry, const std::string& key,
                                   std::string_view flags) const;
    void store(const Build& build, const std::string& key, bool with_binary) const;

    BinaryCache cache_;
    const Log* log_;
    const Trace* trace_;
};

}  // namespace yoke::detail
