#include "program/built_program.hpp"

#include <algorithm>
#include <future>
#include <map>
#include <set>
#include <span>
#include <utility>

#include <fmt/core.h>

#include <yoke/error.hpp>

#include "program/rewrite.hpp"
#include "program/usage.hpp"
#include "support/text.hpp"

namespace yoke::detail {
namespace {

std::string describe(const Signatures& signatures, std::string_view kernel) {
    const auto found = signatures.find(kernel);
    if (found == signatures.end()) return "no such kernel";
    std::vector<std::string> types;
    for (const Parameter& parameter : found->second.parameters) {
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

}  // namespace

BuiltProgram::BuiltProgram(Source source, const std::vector<std::shared_ptr<Backend>>& backends,
                           const Compiler& compiler)
    : source_(std::move(source)), compiler_(&compiler), devices_(backends.size()) {
    build_originals(backends);
    enqueues_ = may_enqueue(source_.text) && compiles_a_call_to_enqueue();
}

/// Unlike devices build at once. The first of each kind fills the cache for the others.
void BuiltProgram::build_originals(const std::vector<std::shared_ptr<Backend>>& backends) {
    std::map<std::string, std::vector<std::size_t>> alike;
    for (std::size_t d = 0; d < backends.size(); ++d)
        alike[backends[d]->behaviour().build_identity].push_back(d);

    std::vector<std::string> logs(backends.size());
    std::vector<std::exception_ptr> faults(backends.size());
    const auto build_one = [&](std::size_t d) {
        try {
            devices_[d].original =
                compiler_->build(backends[d], source_.name, source_.text, source_.flags, true);
        } catch (const BuildError& error) {
            devices_[d].failure =
                fmt::format("{} does not compile there:\n{}", source_.name, trim(error.what()));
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

    for (const Builds& builds : devices_) {
        if (builds.original) originals_.push_back(builds.original);
    }
    if (!originals_.empty()) return;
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
    throw BuildError(
        fmt::format("{} does not compile{}{}", source_.name, enqueue_refusals(source_.text), text));
}

// Portable code keeps the call under a condition, which only a device's compiler can decide. So
// each builds the text once more, with the call made an error.
bool BuiltProgram::compiles_a_call_to_enqueue() const {
    const std::string probe = "#define enqueue_kernel(...) yoke_undeclared\n" + source_.text;
    try {
        for (const auto& original : originals_) {
            (void)compiler_->build(original->backend, fmt::format("a probe of {}", source_.name),
                                   probe, source_.flags, false);
        }
        return false;
    } catch (const BuildError&) {
        return true;
    }
}

std::vector<std::string> BuiltProgram::kernel_names() const {
    std::set<std::string> names;
    for (const auto& original : originals_) {
        for (const auto& entry : original->signatures) names.insert(entry.first);
    }
    return {names.begin(), names.end()};
}

const std::vector<Parameter>& BuiltProgram::parameters(std::string_view kernel) const {
    const Build& first = *originals_.front();
    for (const auto& original : originals_) {
        const std::string here = describe(original->signatures, kernel);
        const std::string there = describe(first.signatures, kernel);
        if (here == there) continue;
        throw ArgumentError(fmt::format(
            "kernel '{}' differs between devices: {} has {}, and {} has {}. Make its parameters "
            "the same for all, or choose devices that agree",
            kernel, first.backend->info().name, there, original->backend->info().name, here));
    }
    const auto found = first.signatures.find(kernel);
    if (found == first.signatures.end()) {
        const std::string names = join(kernel_names());
        throw ArgumentError(fmt::format("{} has no kernel '{}'; it has {}", source_.name, kernel,
                                        names.empty() ? "none" : names));
    }
    if (enqueues_ && may_enqueue(source_.text, kernel)) {
        throw ArgumentError(enqueue_refusal(fmt::format("kernel '{}'", kernel)));
    }
    if (!found->second.refusal.empty()) {
        throw ArgumentError(fmt::format("kernel '{}': {}", kernel, found->second.refusal));
    }
    return found->second.parameters;
}

const BuiltKernel& BuiltProgram::original(std::size_t device, std::string_view kernel) const {
    const auto& own = devices_[device].original;
    return *(own ? own : originals_.front())->kernel(kernel);
}

std::optional<std::string> BuiltProgram::rebased_text(std::string_view kernel) const {
    std::vector<std::string> pointers;
    for (const Parameter& parameter : parameters(kernel)) {
        if (takes_array(parameter)) pointers.push_back(parameter.name);
    }
    return rebase_pointers(source_.text, kernel, pointers);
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
    const auto text = kernel.empty() ? source_.text : rebased_text(kernel);
    if (!text) throw BuildError(fmt::format("kernel '{}' cannot be rewritten for slices", kernel));
    auto build = compiler_->build(devices_[device].original->backend,
                                  fmt::format("a variant of {}", source_.name),
                                  variant.prelude + *text, source_.flags, false);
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
