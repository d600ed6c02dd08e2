#include "prepare/kernel_state.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include <fmt/core.h>

#include <yoke/error.hpp>

#include "prepare/loop_bounds.hpp"
#include "prepare/writable.hpp"

namespace yoke::detail {
namespace {

constexpr std::size_t max_offsets = 4;

std::uint64_t fresh_kernel_id() {
    static std::atomic<std::uint64_t> last = 0;
    return ++last;
}

std::optional<Scalar> channel_scalar_of(const KernelAnalysis& analysis, std::size_t parameter) {
    std::set<Scalar> scalars;
    for (const KernelSummary& variant : analysis.variants) {
        for (const Access& access : variant.accesses) {
            if (access.parameter == parameter) scalars.insert(access.scalar);
        }
    }
    const bool is_one = scalars.size() == 1 && !scalars.contains(Scalar::opaque);
    return is_one ? std::optional(*scalars.begin()) : std::nullopt;
}

std::vector<ParameterAccess> accesses_of(const KernelState& kernel) {
    std::vector<ParameterAccess> accesses(kernel.parameters.size());
    for (const KernelSummary& variant : kernel.analysis.variants) {
        for (const Access& access : variant.accesses) {
            accesses[access.parameter].touches = true;
            accesses[access.parameter].writes |=
                access.writes && kernel.may_write[access.parameter];
        }
    }
    for (std::size_t i = 0; i < accesses.size(); ++i) {
        if (kernel.analysis.variants.empty()) accesses[i] = {true, kernel.may_write[i]};
        if (kernel.parameters[i].image)
            accesses[i].channel_scalar = channel_scalar_of(kernel.analysis, i);
        if (!kernel.may_write[i]) continue;
        accesses[i].label = std::make_shared<const std::string>(
            fmt::format("argument '{}' of kernel '{}'", kernel.parameters[i].name, kernel.name));
    }
    return accesses;
}

bool may_print(const Source& source) {
    const auto prints = [](const std::string& text) {
        return text.find("printf") != std::string::npos;
    };
    return prints(source.text) || std::ranges::any_of(source.units, prints, &TranslationUnit::text);
}

KernelFeatures features_of(const KernelState& kernel) {
    // As if it had global variables, it is never divided, rewritten, run twice or overlapped.
    if (kernel.program.source().is_opaque())
        return {.groups = true,
                .program_state = true,
                .uncorrectable_range = true,
                .uncorrectable_ids = true};
    ProgramScan& scan = kernel.program.scan();
    const std::vector<bool> usable = kernel.program.usable_devices(kernel.name);
    const KernelUses& uses = kernel.analysis.uses;
    KernelFeatures features{.global_size = uses.global_size,
                            .global_offset = uses.global_offset,
                            .groups = uses.groups,
                            .program_state = uses.program_state,
                            .uncorrectable_range = uses.driver_internals};
    if (uses.is_known) {
        features.add(scan.clashes(usable));
    } else {
        features = scan.features(kernel.name, usable);
    }
    // The analyser gives the most for what it does not understand, which is no ground to refuse.
    if (const auto& memory = kernel.analysis.memory;
        memory && memory->alignment < buffer_alignment) {
        features.alignment = memory->alignment;
    } else if (uses.is_known) {
        features.alignment = scan.features(kernel.name, usable).alignment;
    }
    return features;
}

/// Texts that differ still agree if they compile to the same operations.
std::vector<Semantics> semantics_of(const KernelState& kernel, const std::vector<bool>& usable) {
    if (!kernel.program.has_unlike_devices()) return std::vector<Semantics>(usable.size());
    std::vector<Semantics> semantics = kernel.program.scan().semantics(kernel.name, usable);
    const std::vector<std::string>& digests = kernel.analysis.code_digests;
    for (std::size_t d = 0; d < digests.size(); ++d) {
        for (std::size_t other = 0; other < d; ++other) {
            if (usable[other] && !digests[d].empty() && digests[d] == digests[other])
                semantics[d].code = semantics[other].code;
        }
    }
    return semantics;
}

Requirements requirements_of(const KernelState& kernel) {
    const std::vector<bool> usable = kernel.program.usable_devices(kernel.name);
    Requirements requirements{semantics_of(kernel, usable)};
    if (const std::optional<MemoryNeeds>& memory = kernel.analysis.memory) {
        requirements.alignment = memory->alignment;
        requirements.private_bytes = memory->private_bytes;
        return requirements;
    }
    requirements.alignment = std::numeric_limits<std::size_t>::max();
    requirements.private_bytes = kernel.program.scan().private_bytes(kernel.name, usable);
    return requirements;
}

}  // namespace

KernelState::KernelState(ProgramBuilds& owner, const ProgramAnalysis& analysed,
                         std::string_view kernel, const Requirements* given)
    : program(owner.program()),
      id(fresh_kernel_id()),
      name(kernel),
      parameters(program.parameters(kernel)),
      exclusions(program.exclusions(kernel)),
      analysis(analysed.kernel(kernel, parameters.size(), program.usable_devices(kernel))),
      bounds(analysis),
      has_short_items(
          !analysis.variants.empty() &&
          std::ranges::all_of(analysis.variants,
                              [](const KernelSummary& variant) { return variant.loops.empty(); })),
      prints(may_print(program.source()) &&
             (analysis.variants.empty() ||
              std::ranges::any_of(analysis.variants, &KernelSummary::other_effects))),
      loop_bounds(loop_bounds_of(analysis, parameters)),
      may_write(writable_parameters(program, kernel, analysis)),
      accesses(accesses_of(*this)),
      features(features_of(*this)),
      requirements(given != nullptr ? *given : requirements_of(*this)),
      builds(owner.of(kernel, features)),
      can_rebase(!features.program_state && builds.can_rebase()),
      splits(analysis, parameters) {}

std::uint64_t KernelState::sub_group_size(std::size_t device, const Grid& grid) {
    const std::lock_guard lock(mutex_);
    const std::tuple key(device, grid.dimensions, grid.group);
    if (const auto known = sub_group_sizes_.find(key); known != sub_group_sizes_.end())
        return known->second;
    return sub_group_sizes_[key] = program.build_original(device)->sub_group_size(name, grid);
}

bool KernelState::admits_offset(const Grid& grid) {
    const Sizes& offset = grid.offset;
    if (!features.global_offset || offset == Sizes{}) return true;
    const auto takes_a_build = [&](const std::shared_ptr<Backend>& backend) {
        return RunEncoder(builds.range_use(), backend->driver(), grid, false).compiles_range_in();
    };
    if (std::ranges::none_of(program.texts().backends(), takes_a_build)) return true;
    const std::lock_guard lock(mutex_);
    if (offsets_.size() < max_offsets) offsets_.insert(offset);
    return offsets_.contains(offset);
}

ProgramState::ProgramState(const Source& source,
                           const std::vector<std::shared_ptr<Backend>>& backends,
                           const Compiler& compiler, const AnalyserClient& analyser_client,
                           std::optional<LeadBuild> lead)
    : texts_(std::make_shared<DeviceTexts>(source, backends, compiler.cache())),
      analysing_(std::async(std::launch::async, [&] { return analyser_client.analyse(*texts_); })),
      built_(texts_, compiler, BuildKind::original, std::move(lead)),
      builds_(built_, analyser_client.packing_rewrite()),
      analysis_(analysing_.get()) {}

KernelState& ProgramState::kernel(std::string_view name) {
    const std::lock_guard lock(mutex_);
    return kernels_.try_emplace(std::string(name), builds_, analysis_, name).first->second;
}

std::string describe_argument(const KernelState& kernel, std::size_t parameter) {
    return fmt::format("kernel '{}', argument '{}' ({})", kernel.name,
                       kernel.parameters[parameter].name, describe(kernel.parameters[parameter]));
}

void refuse(const KernelState& kernel, std::size_t parameter, std::string_view why) {
    throw ArgumentError(fmt::format("{}: {}", describe_argument(kernel, parameter), why));
}

}  // namespace yoke::detail
