#include "platform/building.hpp"

#include <atomic>

#include <fmt/core.h>

#include <yoke/error.hpp>

#include "platform/compiler_options.hpp"
#include "platform/device_description.hpp"
#include "platform/process.hpp"

namespace yoke::detail::platform {
namespace {

/// Whether a unit has been compiled since the last executable was made. Only speed depends on it.
std::atomic<bool> has_unlinked_unit = false;

/// Has a compiler's macros say what the device does. A line for a name that the text never has
/// would only make it look harder to analyse.
std::string device_preamble(const ProgramRecord::Unit& unit) {
    const auto may_test = [&](std::string_view name) {
        return !unit.is_self_contained || unit.text.find(name) != std::string::npos;
    };
    std::string lines;
    if (may_test("__OPENCL_VERSION__"))
        lines = "#undef __OPENCL_VERSION__\n#define __OPENCL_VERSION__ 120\n";
    for (const std::string& name : DeviceDescription::get().hidden_extensions()) {
        if (may_test(name)) lines += fmt::format("#undef {}\n", name);
    }
    return unit.is_self_contained ? lines : lines + "#line 1 \"<source>\"\n";
}

TranslationUnit for_device(const ProgramRecord::Unit& unit) {
    return {device_preamble(unit) + unit.text, with_default_language(unit.flags)};
}

std::optional<Source> flatten(const std::string& text, const std::string& options,
                              const Headers& headers) {
    const std::optional<BuildOptions> parsed = parse_options(options);
    try {
        return parsed ? std::optional(source_from_text(text, *parsed, headers)) : std::nullopt;
    } catch (const Error&) {
        if (!headers.empty()) throw;
        return std::nullopt;
    }
}

Source source_of(const ProgramRecord& record) {
    Source source{"<source>", {}, record.link_flags};
    for (const ProgramRecord::Unit& unit : record.units) source.units.push_back(for_device(unit));
    if (record.units.size() == 1) {
        TranslationUnit& only = source.units.front();
        if (!record.link_flags.empty()) only.flags += ' ' + record.link_flags;
        if (record.units.front().is_self_contained)
            source = {source.name, std::move(only.text), std::move(only.flags)};
    }
    return source;
}

}  // namespace

ProgramRecord::Unit make_unit(const std::string& source, const std::string& options,
                              const Headers& headers,
                              const std::function<void(const ProgramRecord::Unit&)>& attempt) {
    if (std::optional<Source> flat = flatten(source, options, headers)) {
        try {
            ProgramRecord::Unit unit{std::move(flat->text), std::move(flat->flags)};
            attempt(unit);
            return unit;
        } catch (const BuildError&) {
            if (!flat->lacks_an_include || !headers.empty()) throw;
        }
    }
    ProgramRecord::Unit as_given{source, options, false};
    attempt(as_given);
    return as_given;
}

/// A unit is often linked alone, which is a plain build. So the first since a link is built, and
/// the next link may find it in a cache. If it does not build, it may only need other units.
void compile_unit(const ProgramRecord::Unit& unit) {
    const Process& process = Process::get();
    const std::shared_ptr<Backend>& lead = process.core->backends[process.lead];
    if (has_unlinked_unit.exchange(true)) return require_compiles(*lead, for_device(unit));
    try {
        (void)process.core->compiler.build(lead, source_of({.units = {unit}}), BuildKind::listing);
    } catch (const BuildError&) {
        require_compiles(*lead, for_device(unit));
    }
}

std::shared_ptr<BackgroundProgram> build_record(const ProgramRecord& record) {
    has_unlinked_unit = false;
    const Process& process = Process::get();
    return BackgroundProgram::build(process.core, source_of(record), process.lead);
}

}  // namespace yoke::detail::platform
