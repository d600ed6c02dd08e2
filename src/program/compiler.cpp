#include "program/compiler.hpp"

#include <algorithm>
#include <chrono>
#include <exception>
#include <utility>

#include <yoke/error.hpp>

#include "program/build_log.hpp"
#include "program/image_types.hpp"
#include "program/rewrite.hpp"
#include "support/text.hpp"

namespace yoke::detail {
namespace {

std::string build_key(const Backend& backend, const Source& source, BuildKind kind) {
    // A driver's settings may change the limits that an entry holds.
    return BinaryCache::key({BuildEntry::format, backend.driver().build_identity,
                             std::to_string(backend.info().max_group_size), source.flags,
                             kind == BuildKind::variant ? "untyped" : "typed", source.text});
}

/// Some compilers log each step of a build that went well.
std::string warnings_of(const Build& build, std::string_view text) {
    std::string log = build.module->log();
    std::erase(log, '\0');
    if (lower_case(log).find("warning") == std::string::npos) return {};
    return with_users_lines(trim(log), build.backend->driver().source_name_in_logs, text);
}

void set_module(Build& build, std::unique_ptr<Module> module) {
    build.module = std::move(module);
    build.kernels.clear();
    for (const BuiltKernel& kernel : build.module->kernels())
        build.kernels.emplace(kernel.name, kernel);
}

/// Whether it is of the same kernels, and then takes its signatures and warnings.
bool adopt_record(Build& build, const BuildRecord& record) {
    if (build.kernels.size() != record.kernels.size()) return false;
    build.signatures = record.signatures;
    build.warnings = record.warnings;
    return true;
}

/// With the changes that a driver needs.
TranslationUnit unit_for(const Backend& backend, std::string_view text, const std::string& flags) {
    const std::string plain = with_plain_image_types(text);
    return {backend.driver().needs_a_parameter ? with_filler_parameters(plain) : plain, flags};
}

/// Gives what `build()` does, or throws its error with the user's lines of the unit.
template <class Function>
auto with_users_errors(const Backend& backend, const TranslationUnit& unit, Function build) {
    try {
        return build();
    } catch (const BuildError& error) {
        throw BuildError(
            with_users_lines(error.what(), backend.driver().source_name_in_logs, unit.text));
    }
}

/// A record of an earlier build spares the probe of the parameters' types.
void compile_source(Build& build, const Source& source, BuildKind kind, const BuildRecord* known) {
    Backend& backend = *build.backend;
    std::vector<TranslationUnit> units;
    if (!source.is_opaque()) units.push_back(unit_for(backend, source.text, source.flags));
    for (const TranslationUnit& unit : source.units)
        units.push_back(unit_for(backend, unit.text, unit.flags));
    const TranslationUnit& first = units.front();
    set_module(build, units.size() > 1 ? backend.link(units, source.flags, LinkStage::executable)
                                       : with_users_errors(backend, first, [&] {
                                             return backend.build(first.text, first.flags);
                                         }));
    if (known != nullptr && adopt_record(build, *known)) return;
    const bool is_users = kind != BuildKind::variant;
    build.signatures = read_signatures(backend, *build.module, units, is_users);
    build.warnings = is_users ? warnings_of(build, first.text) : "";
}

bool uses_local_memory(const BuiltKernel& kernel) {
    return kernel.local_memory > 0 ||
           std::ranges::count(kernel.parameters, AddressSpace::local, &RawParameter::space) > 0;
}

/// A driver that compiles every kernel for a binary is asked only where a few later runs repay it:
/// for one kernel that is about to run. One with local memory has barriers, and may take seconds.
bool wants_binary(const Build& build, BuildKind kind) {
    return !build.backend->driver().binary_compiles_all_kernels ||
           (kind == BuildKind::original && build.kernels.size() == 1 &&
            !uses_local_memory(build.kernels.begin()->second));
}

}  // namespace

void require_compiles(Backend& backend, const TranslationUnit& unit) {
    const TranslationUnit own = unit_for(backend, unit.text, unit.flags);
    with_users_errors(backend, own, [&] { backend.link({&own, 1}, {}, LinkStage::objects); });
}

std::optional<BuildEntry> Compiler::load_entry(const std::string& key) const {
    const std::optional<std::string> text = cache_.load(key);
    if (!text) return std::nullopt;
    try {
        return parse_build_entry(*text);
    } catch (const std::exception& error) {
        log()(LogLevel::warning, "cache entry {} is being rebuilt: {}", key, error.what());
        return std::nullopt;
    }
}

bool Compiler::load_binary(Build& build, const BuildEntry& entry, const std::string& key,
                           std::string_view flags) const {
    if (entry.binary.empty()) return false;
    try {
        set_module(build, build.backend->load(entry.binary, flags));
        return adopt_record(build, entry.record);
    } catch (const std::exception& error) {
        log()(LogLevel::warning, "cache entry {} is being rebuilt: {}", key, error.what());
        return false;
    }
}

void Compiler::store(const Build& build, const std::string& key, bool with_binary) const {
    if (!cache_.enabled() || build.signatures.empty()) return;
    try {
        if (cache_.store(key, serialise(build, with_binary ? build.module->binary() : ""))) return;
        log()(LogLevel::warning, "the cache cannot be written, so builds are not kept");
    } catch (const std::exception& error) {
        log()(LogLevel::warning, "a build is not kept in the cache: {}", error.what());
    }
}

std::optional<BuildRecord> Compiler::find_record(const Backend& backend,
                                                 const Source& source) const {
    std::optional<BuildEntry> entry = load_entry(build_key(backend, source, BuildKind::original));
    if (!entry) return std::nullopt;
    return std::move(entry->record);
}

std::shared_ptr<const Build> Compiler::build(const std::shared_ptr<Backend>& backend,
                                             const Source& source, BuildKind kind) const {
    const auto start = std::chrono::steady_clock::now();
    auto build = std::make_shared<Build>();
    build->backend = backend;
    const std::string key = build_key(*backend, source, kind);
    const std::optional<BuildEntry> entry = source.is_opaque() ? std::nullopt : load_entry(key);
    const bool is_loaded = entry && load_binary(*build, *entry, key, source.flags);
    if (is_loaded) {
        log()(LogLevel::info, "loaded {} for {} from the cache", source.name, backend->info().name);
    } else {
        const bool is_recorded = entry && entry->binary.empty();
        compile_source(*build, source, kind, is_recorded ? &entry->record : nullptr);
        log()(LogLevel::info, "built {} for {}", source.name, backend->info().name);
        const bool with_binary = wants_binary(*build, kind);
        if (!source.is_opaque() && (with_binary || (!is_recorded && kind != BuildKind::variant)))
            store(*build, key, with_binary);
    }
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    trace_->record({backend.get(), "builds", "build",
                    fmt::format("{} {}", is_loaded ? "load" : "build", source.name), start,
                    taken.count()});
    return build;
}

}  // namespace yoke::detail
