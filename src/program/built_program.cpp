#include "program/built_program.hpp"

#include <algorithm>
#include <array>
#include <future>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <tuple>
#include <utility>

#include <fmt/core.h>

#include <yoke/error.hpp>

#include "program/kernel_features.hpp"
#include "support/text.hpp"

namespace yoke::detail {
namespace {

std::string describe(const Signatures& signatures, std::string_view kernel) {
    std::vector<std::string> types;
    for (const Parameter& parameter : signatures.find(kernel)->second.parameters) {
        types.push_back(fmt::format("{} {}", describe_type(parameter), parameter.name));
    }
    return fmt::format("({})", join(types));
}

std::string enqueue_refusal(std::string_view who) {
    return fmt::format(
        "{} can reach enqueue_kernel(), but device-side enqueue is not supported. Launch the child "
        "kernel from the host, or record the launches in a yoke::Sequence",
        who);
}

/// A line for each kernel that enqueues. A driver's log would only say that some name is unknown.
std::string enqueue_refusals(const ParsedText& text) {
    if (!may_enqueue(text)) return {};
    std::string lines;
    for (const std::string& kernel : kernels_that_may_enqueue(text)) {
        lines += '\n' + enqueue_refusal(fmt::format("kernel '{}'", kernel));
    }
    return lines.empty() ? '\n' + enqueue_refusal("its code") : lines;
}

bool mentions_doubles(std::string_view text) {
    return std::ranges::any_of(std::array{"double", "fp64", "DBL_"}, [&](const char* word) {
        return text.find(word) != std::string_view::npos;
    });
}

}  // namespace

BuiltProgram::BuiltProgram(std::shared_ptr<DeviceTexts> texts, const Compiler& compiler,
                           BuildKind kind, std::optional<LeadBuild> lead)
    : texts_(std::move(texts)),
      scan_(*texts_),
      prefers_doubles_(mentions_doubles(source().text)),
      compiler_(&compiler),
      kind_(kind),
      lead_(std::move(lead)),
      devices_(texts_->backends().size()) {
    build_on_all_devices();
    for (const std::size_t d : built_) {
        if (const std::string& log = devices_[d].record->warnings; !log.empty())
            compiler.log()(LogLevel::warning, "{} has warnings on {}:\n{}", source().name,
                           info(d).name, log);
    }
    if (!may_enqueue(scan_.source())) return;
    for (const std::size_t d : built_) devices_[d].enqueues = compiles_a_call_to_enqueue(d);
}

BuiltProgram::BuiltProgram(Source source, const std::vector<std::shared_ptr<Backend>>& backends,
                           const Compiler& compiler, BuildKind kind)
    : BuiltProgram(std::make_shared<DeviceTexts>(std::move(source), backends, compiler.cache()),
                   compiler, kind) {}

void BuiltProgram::refuse_fatal_assembly(std::size_t device) {
    if (!texts_->backends()[device]->driver().aborts_on_assembly ||
        !may_use_assembly(scan_.source()) || !may_use_assembly(scan_.preprocessed(device)))
        return;
    throw BuildError(
        "this driver's compiler ends the process on inline assembly, so it was not given the "
        "program; put the assembly under an #if that this device skips");
}

/// A driver whose binaries are not kept takes tens of milliseconds even from its own cache, where
/// others take less than one.
bool BuiltProgram::may_defer_build(std::size_t device) const {
    if (kind_ == BuildKind::listing) return true;
    const auto is_slow = [](const std::shared_ptr<Backend>& backend) {
        return backend->driver().binary_compiles_all_kernels;
    };
    // Only a build tells the size of sub-groups, which decides where a launch may run.
    return is_slow(texts_->backends()[device]) &&
           !std::ranges::all_of(texts_->backends(), is_slow) &&
           !uses_sub_groups(scan_.source().reaches.everything());
}

/// Where there is a lead, only its warnings count.
Source BuiltProgram::source_for_others() const {
    Source own = source();
    if (lead_) own.flags = without_warnings(own.flags);
    return own;
}

void BuiltProgram::build_or_find_record(std::size_t device) {
    if (lead_ && lead_->device == device) {
        OnDevice& there = devices_[device];
        there.record = there.build = lead_->build.get();
        there.is_built = true;
        return;
    }
    if (source().is_opaque()) {
        devices_[device].failure = "the program is built for one device only";
        return;
    }
    refuse_fatal_assembly(device);
    std::optional<BuildRecord> record;
    if (may_defer_build(device))
        record = compiler_->find_record(*texts_->backends()[device], source_for_others());
    devices_[device].record =
        record ? std::make_shared<const BuildRecord>(std::move(*record)) : build_original(device);
}

std::shared_ptr<const Build> BuiltProgram::build_original(std::size_t device) {
    OnDevice& there = devices_[device];
    const std::lock_guard lock(there.building);
    if (!there.build) {
        there.build = compiler_->build(texts_->backends()[device], source_for_others(), kind_);
        there.is_built.store(true, std::memory_order_release);
    }
    return there.build;
}

/// Unlike devices build at once. The first of each kind fills the cache for the others.
void BuiltProgram::build_on_all_devices() {
    const auto& backends = texts_->backends();
    std::map<std::string, std::vector<std::size_t>> alike;
    for (std::size_t d = 0; d < backends.size(); ++d)
        alike[backends[d]->driver().build_identity].push_back(d);

    std::vector<std::string> logs(backends.size());
    std::vector<std::exception_ptr> faults(backends.size());
    const auto build_one = [&](std::size_t d) {
        try {
            build_or_find_record(d);
        } catch (const BuildError& error) {
            devices_[d].failure =
                fmt::format("{} does not compile there:\n{}", source().name, trim(error.what()));
            logs[d] = trim(error.what());
        } catch (const DeviceError& error) {
            devices_[d].failure = error.what();
            faults[d] = std::current_exception();
        }
    };
    const auto build_each = [&](std::span<const std::size_t> devices) {
        build_one(devices.front());
        std::vector<std::future<void>> rest;
        for (const std::size_t d : devices.subspan(1)) {
            const bool is_remote = backends[d]->driver().network != nullptr;
            rest.push_back(
                std::async(is_remote ? std::launch::async : std::launch::deferred, build_one, d));
        }
        for (std::future<void>& build : rest) build.get();
    };
    std::vector<std::future<void>> kinds;
    for (const auto& [identity, devices] : alike) {
        const auto policy = kinds.empty() ? std::launch::deferred : std::launch::async;
        kinds.push_back(std::async(policy, build_each, std::span(devices)));
    }
    for (std::future<void>& kind : kinds) kind.get();

    for (std::size_t d = 0; d < devices_.size(); ++d) {
        if (devices_[d].record) built_.push_back(d);
    }
    if (!built_.empty()) return;
    std::string text;
    for (const auto& [identity, devices] : alike) {
        std::vector<std::string> names;
        std::string_view log;
        for (const std::size_t d : devices) {
            if (faults[d]) continue;
            names.push_back(backends[d]->info().name);
            if (log.empty()) log = logs[d];
        }
        if (!names.empty()) text += fmt::format("\non {}:\n{}", join(names), log);
    }
    if (text.empty()) std::rethrow_exception(faults.front());
    throw BuildError(fmt::format("{} does not compile{}{}", source().name,
                                 enqueue_refusals(scan_.source()), text));
}

// Portable code keeps the call under a condition, which only a device's compiler can decide. So
// each builds the text once more, with the call made an error.
bool BuiltProgram::compiles_a_call_to_enqueue(std::size_t device) const {
    const Source probe{"a probe of " + source().name,
                       "#define enqueue_kernel(...) yoke_undeclared\n" + source().text,
                       source().flags};
    try {
        (void)compiler_->build(texts_->backends()[device], probe, BuildKind::variant);
        return false;
    } catch (const BuildError&) {
        return true;
    }
}

bool BuiltProgram::has_unlike_devices() const {
    const auto identity = [&](std::size_t d) -> const std::string& {
        return texts_->backends()[d]->driver().build_identity;
    };
    return std::ranges::any_of(
        built_, [&](std::size_t d) { return identity(d) != identity(built_.front()); });
}

std::size_t BuiltProgram::home_device() const {
    if (lead_ && devices_[lead_->device].record) return lead_->device;
    return std::ranges::max(built_, {}, [&](std::size_t d) {
        return std::pair(prefers_doubles_ && info(d).has_double,
                         devices_[d].record->signatures.size());
    });
}

std::string BuiltProgram::warnings() const {
    std::map<std::string_view, std::vector<std::string>> names;  // By log.
    for (const std::size_t d : built_) {
        const std::string& log = devices_[d].record->warnings;
        if (!log.empty()) names[log].push_back(info(d).name);
    }
    std::string text;
    for (const auto& [log, devices] : names)
        text += fmt::format("on {}:\n{}\n", join(devices), log);
    return text;
}

std::vector<std::string> BuiltProgram::kernel_names() const {
    std::set<std::string> names;
    for (const std::size_t d : built_) {
        for (const auto& entry : devices_[d].record->signatures) names.insert(entry.first);
    }
    return {names.begin(), names.end()};
}

Signatures BuiltProgram::signatures() const {
    Signatures all;
    for (const std::size_t d : built_)
        all.insert(devices_[d].record->signatures.begin(), devices_[d].record->signatures.end());
    return all;
}

/// Why yoke cannot launch a kernel that the device has, or empty.
std::string BuiltProgram::refusal(std::size_t device, std::string_view kernel) const {
    if (devices_[device].enqueues && may_enqueue(scan_.source(), kernel))
        return enqueue_refusal(fmt::format("kernel '{}'", kernel));
    const std::string& why = devices_[device].record->signatures.find(kernel)->second.refusal;
    return why.empty() ? why : fmt::format("kernel '{}': {}", kernel, why);
}

/// The device whose signature of the kernel is the one that callers see. The choice depends on the
/// devices' order only where nothing else tells them apart.
std::size_t BuiltProgram::reference_device(std::string_view kernel) const {
    std::vector<std::size_t> candidates = built_;
    std::erase_if(candidates,
                  [&](std::size_t d) { return !devices_[d].record->signatures.contains(kernel); });
    if (candidates.empty()) {
        const std::string names = join(kernel_names());
        throw ArgumentError(fmt::format("{} has no kernel '{}'; it has {}", source().name, kernel,
                                        names.empty() ? "none" : names));
    }
    const std::size_t best = std::ranges::max(candidates, {}, [&](std::size_t d) {
        const BuildRecord& build = *devices_[d].record;
        std::size_t bytes = 0;
        for (const Parameter& parameter : build.signatures.find(kernel)->second.parameters)
            bytes += parameter.type.size;
        return std::tuple(lead_ && lead_->device == d, refusal(d, kernel).empty(),
                          prefers_doubles_ && info(d).has_double, bytes);
    });
    if (const std::string why = refusal(best, kernel); !why.empty()) throw ArgumentError(why);
    return best;
}

const std::vector<Parameter>& BuiltProgram::parameters(std::string_view kernel) const {
    return devices_[reference_device(kernel)].record->signatures.find(kernel)->second.parameters;
}

std::vector<std::string> BuiltProgram::exclusions(std::string_view kernel) const {
    const std::size_t reference = reference_device(kernel);
    const std::string wanted = describe(devices_[reference].record->signatures, kernel);
    const auto exclusion = [&](std::size_t device) -> std::string {
        const OnDevice& there = devices_[device];
        if (!there.record) return there.failure;
        if (!there.record->signatures.contains(kernel))
            return "its build of the program has no such kernel";
        if (std::string why = refusal(device, kernel); !why.empty()) return why;
        const std::string own = describe(there.record->signatures, kernel);
        if (own == wanted) return {};
        return fmt::format("the kernel's parameters are {} there, but {} on {}", own, wanted,
                           info(reference).name);
    };
    std::vector<std::string> all(devices_.size());
    for (std::size_t d = 0; d < all.size(); ++d) all[d] = exclusion(d);
    return all;
}

std::vector<bool> BuiltProgram::usable_devices(std::string_view kernel) const {
    std::vector<bool> usable;
    for (const std::string& why : exclusions(kernel)) usable.push_back(why.empty());
    return usable;
}

const BuiltKernel& BuiltProgram::original(std::size_t device, std::string_view kernel) const {
    return *devices_[device].record->kernel(kernel);
}

}  // namespace yoke::detail
