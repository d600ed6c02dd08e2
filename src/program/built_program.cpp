#include "program/built_program.hpp"

#include <algorithm>
#include <array>
#include <future>
#include <map>
#include <set>
#include <span>
#include <tuple>
#include <utility>

#include <fmt/core.h>

#include <yoke/error.hpp>

#include "program/rewrite.hpp"
#include "program/usage.hpp"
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
std::string enqueue_refusals(std::string_view text) {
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

BuiltProgram::BuiltProgram(std::shared_ptr<DeviceTexts> texts, const Compiler& compiler)
    : texts_(std::move(texts)),
      prefers_doubles_(mentions_doubles(source().text)),
      compiler_(&compiler),
      devices_(texts_->backends().size()) {
    build_originals();
    if (!may_enqueue(source().text)) return;
    for (const std::size_t d : built_) devices_[d].enqueues = compiles_a_call_to_enqueue(d);
}

BuiltProgram::BuiltProgram(Source source, const std::vector<std::shared_ptr<Backend>>& backends,
                           const Compiler& compiler)
    : BuiltProgram(std::make_shared<DeviceTexts>(std::move(source), backends, compiler.cache()),
                   compiler) {}

void BuiltProgram::refuse_fatal_assembly(std::size_t device) const {
    if (!texts_->backends()[device]->behaviour().aborts_on_assembly ||
        !may_use_assembly(source().text))
        return;
    const std::string* const text = texts_->of(device);
    if (text != nullptr && !may_use_assembly(*text)) return;
    throw BuildError(
        "this driver's compiler ends the process on inline assembly, so it was not given the "
        "program; put the assembly under an #if that this device skips");
}

/// Unlike devices build at once. The first of each kind fills the cache for the others.
void BuiltProgram::build_originals() {
    const auto& backends = texts_->backends();
    std::map<std::string, std::vector<std::size_t>> alike;
    for (std::size_t d = 0; d < backends.size(); ++d)
        alike[backends[d]->behaviour().build_identity].push_back(d);

    std::vector<std::string> logs(backends.size());
    std::vector<std::exception_ptr> faults(backends.size());
    const auto build_one = [&](std::size_t d) {
        try {
            refuse_fatal_assembly(d);
            devices_[d].original =
                compiler_->build(backends[d], source().name, source().text, source().flags, true);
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
            const bool is_remote = backends[d]->behaviour().network != nullptr;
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
        if (devices_[d].original) built_.push_back(d);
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
                                 enqueue_refusals(source().text), text));
}

// Portable code keeps the call under a condition, which only a device's compiler can decide. So
// each builds the text once more, with the call made an error.
bool BuiltProgram::compiles_a_call_to_enqueue(std::size_t device) const {
    const std::string probe = "#define enqueue_kernel(...) yoke_undeclared\n" + source().text;
    try {
        (void)compiler_->build(texts_->backends()[device],
                               fmt::format("a probe of {}", source().name), probe, source().flags,
                               false);
        return false;
    } catch (const BuildError&) {
        return true;
    }
}

bool BuiltProgram::has_unlike_devices() const {
    const auto identity = [&](std::size_t d) -> const std::string& {
        return texts_->backends()[d]->behaviour().build_identity;
    };
    return std::ranges::any_of(
        built_, [&](std::size_t d) { return identity(d) != identity(built_.front()); });
}

std::size_t BuiltProgram::home_device() const {
    return std::ranges::max(built_, {}, [&](std::size_t d) {
        return std::pair(prefers_doubles_ && texts_->backends()[d]->info().has_double,
                         devices_[d].original->signatures.size());
    });
}

std::string BuiltProgram::warnings() const {
    std::map<std::string_view, std::vector<std::string>> names;  // By log.
    for (const std::size_t d : built_) {
        const Build& build = *devices_[d].original;
        if (!build.warnings.empty()) names[build.warnings].push_back(build.backend->info().name);
    }
    std::string text;
    for (const auto& [log, devices] : names)
        text += fmt::format("on {}:\n{}\n", join(devices), log);
    return text;
}

std::vector<std::string> BuiltProgram::kernel_names() const {
    std::set<std::string> names;
    for (const std::size_t d : built_) {
        for (const auto& entry : devices_[d].original->signatures) names.insert(entry.first);
    }
    return {names.begin(), names.end()};
}

/// Why yoke cannot launch a kernel that the device has, or empty.
std::string BuiltProgram::refusal(std::size_t device, std::string_view kernel) const {
    if (devices_[device].enqueues && may_enqueue(source().text, kernel))
        return enqueue_refusal(fmt::format("kernel '{}'", kernel));
    const std::string& why = devices_[device].original->signatures.find(kernel)->second.refusal;
    return why.empty() ? why : fmt::format("kernel '{}': {}", kernel, why);
}

/// The build whose signature of the kernel is the one that callers see. The choice depends on the
/// devices' order only where nothing else tells them apart.
const Build& BuiltProgram::reference_build(std::string_view kernel) const {
    std::vector<std::size_t> candidates = built_;
    std::erase_if(candidates, [&](std::size_t d) {
        return !devices_[d].original->signatures.contains(kernel);
    });
    if (candidates.empty()) {
        const std::string names = join(kernel_names());
        throw ArgumentError(fmt::format("{} has no kernel '{}'; it has {}", source().name, kernel,
                                        names.empty() ? "none" : names));
    }
    const std::size_t best = std::ranges::max(candidates, {}, [&](std::size_t d) {
        const Build& build = *devices_[d].original;
        std::size_t bytes = 0;
        for (const Parameter& parameter : build.signatures.find(kernel)->second.parameters)
            bytes += parameter.type.size;
        return std::tuple(refusal(d, kernel).empty(),
                          prefers_doubles_ && build.backend->info().has_double, bytes);
    });
    if (const std::string why = refusal(best, kernel); !why.empty()) throw ArgumentError(why);
    return *devices_[best].original;
}

const std::vector<Parameter>& BuiltProgram::parameters(std::string_view kernel) const {
    return reference_build(kernel).signatures.find(kernel)->second.parameters;
}

std::vector<std::string> BuiltProgram::exclusions(std::string_view kernel) const {
    const Build& reference = reference_build(kernel);
    const std::string wanted = describe(reference.signatures, kernel);
    const auto exclusion = [&](std::size_t device) -> std::string {
        const Builds& builds = devices_[device];
        if (!builds.original) return builds.failure;
        if (!builds.original->signatures.contains(kernel))
            return "its build of the program has no such kernel";
        if (std::string why = refusal(device, kernel); !why.empty()) return why;
        const std::string own = describe(builds.original->signatures, kernel);
        if (own == wanted) return {};
        return fmt::format("the kernel's parameters are {} there, but {} on {}", own, wanted,
                           reference.backend->info().name);
    };
    std::vector<std::string> all(devices_.size());
    for (std::size_t d = 0; d < all.size(); ++d) all[d] = exclusion(d);
    return all;
}

const BuiltKernel& BuiltProgram::original(std::size_t device, std::string_view kernel) const {
    return *devices_[device].original->kernel(kernel);
}

std::optional<std::string> BuiltProgram::rebased_text(std::string_view kernel) const {
    std::vector<std::string> pointers;
    for (const Parameter& parameter : parameters(kernel)) {
        if (takes_array(parameter)) pointers.push_back(parameter.name);
    }
    return rebase_pointers(source().text, kernel, pointers);
}

std::shared_ptr<const Build> BuiltProgram::find(std::size_t device, const Variant& variant) {
    if (variant == Variant{}) return devices_[device].original;
    const std::lock_guard lock(mutex_);
    const auto* found = devices_[device].variants.find(variant);
    return found != nullptr ? *found : nullptr;
}

std::shared_ptr<const Build> BuiltProgram::build(std::size_t device, const Variant& variant) {
    if (auto known = find(device, variant)) return known;

    const std::string& kernel = variant.rebased_kernel;
    const auto text = kernel.empty() ? source().text : rebased_text(kernel);
    if (!text) throw BuildError(fmt::format("kernel '{}' cannot be rewritten for slices", kernel));
    auto build = compiler_->build(devices_[device].original->backend,
                                  fmt::format("a variant of {}", source().name),
                                  variant.prelude + *text, source().flags, false);
    if (!kernel.empty()) {
        // The text that was rewritten may not be the one that the preprocessor chose.
        const auto& before = parameters(kernel);
        const auto expected = before.size() + std::ranges::count_if(before, takes_array);
        if (build->signatures.at(kernel).parameters.size() != expected) {
            throw BuildError(fmt::format("kernel '{}' is not the one in the text", kernel));
        }
    }
    const std::lock_guard lock(mutex_);
    devices_[device].variants.put(variant, build);
    return build;
}

}  // namespace yoke::detail
