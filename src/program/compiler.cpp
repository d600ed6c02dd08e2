#include "program/compiler.hpp"

#include <algorithm>
#include <chrono>
#include <exception>

#include <yoke/error.hpp>

#include "program/build_log.hpp"
#include "program/rewrite.hpp"
#include "support/text.hpp"

namespace yoke::detail {
namespace {

/// An entry is a line of signatures, the warnings, a NUL and the binary. Change this when that
/// layout changes.
constexpr std::string_view entry_format = "build 2";

/// Some compilers log each step of a build that went well.
std::string warnings_of(const Build& build, std::string_view text) {
    std::string log = build.module->log();
    std::erase(log, '\0');
    if (lower_case(log).find("warning") == std::string::npos) return {};
    return with_users_lines(trim(log), build.backend->behaviour().source_name_in_logs, text);
}

}  // namespace

const BuiltKernel* Build::kernel(std::string_view name) const {
    const auto found = std::ranges::find(module->kernels(), name, &BuiltKernel::name);
    return found != module->kernels().end() ? &*found : nullptr;
}

bool Compiler::load(Build& build, const std::string& key, std::string_view flags) const {
    const auto entry = cache_.load(key);
    if (!entry) return false;
    try {
        const std::string_view contents = *entry;
        const std::size_t line_end = contents.find('\n');
        build.signatures = parse_signatures(contents.substr(0, line_end));
        const std::size_t warnings_end = contents.find('\0', line_end);
        if (warnings_end == std::string_view::npos) throw Error("it has no binary");
        build.warnings = contents.substr(line_end + 1, warnings_end - line_end - 1);
        build.module = build.backend->load(contents.substr(warnings_end + 1), flags);
        return build.module->kernels().size() == build.signatures.size();
    } catch (const std::exception& error) {
        (*log_)(LogLevel::warning, "cache entry {} is being rebuilt: {}", key, error.what());
        return false;
    }
}

void Compiler::store(const Build& build, const std::string& key) const {
    if (!cache_.enabled() || build.signatures.empty()) return;
    try {
        const std::string binary = build.module->binary();
        if (binary.empty() ||
            cache_.store(key, serialise(build.signatures) + '\n' + build.warnings + '\0' + binary))
            return;
        (*log_)(LogLevel::warning, "the cache cannot be written, so builds are not kept");
    } catch (const std::exception& error) {
        (*log_)(LogLevel::warning, "a build is not kept in the cache: {}", error.what());
    }
}

std::shared_ptr<const Build> Compiler::build(const std::shared_ptr<Backend>& backend,
                                             std::string_view name, std::string_view text,
                                             std::string_view flags, bool is_original) const {
    const auto trace = [&, start = std::chrono::steady_clock::now()](std::string_view verb) {
        const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
        trace_->record({backend.get(), "builds", "build", fmt::format("{} {}", verb, name), start,
                        taken.count()});
    };
    auto build = std::make_shared<Build>();
    build->backend = backend;
    const auto log_warnings = [&] {
        if (!build->warnings.empty())
            (*log_)(LogLevel::warning, "{} has warnings on {}:\n{}", name, backend->info().name,
                    build->warnings);
    };
    const std::string key = BinaryCache::key({entry_format, backend->behaviour().build_identity,
                                              flags, is_original ? "typed" : "untyped", text});
    if (load(*build, key, flags)) {
        (*log_)(LogLevel::info, "loaded {} for {} from the cache", name, backend->info().name);
        log_warnings();
        trace("load");
        return build;
    }
    const std::string filled =
        backend->behaviour().needs_a_parameter ? with_filler_parameters(text) : "";
    if (!filled.empty()) text = filled;
    try {
        build->module = backend->build(text, flags);
    } catch (const BuildError& error) {
        throw BuildError(
            with_users_lines(error.what(), backend->behaviour().source_name_in_logs, text));
    }
    build->signatures = read_signatures(*backend, *build->module, text, flags, is_original);
    build->warnings = is_original ? warnings_of(*build, text) : "";
    (*log_)(LogLevel::info, "built {} for {}", name, backend->info().name);
    log_warnings();
    if (is_original || !backend->behaviour().binaries_are_dear) store(*build, key);
    trace("build");
    return build;
}

}  // namespace yoke::detail
