#include "flow/sequence/fold_facts.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "infer/inference.hpp"
#include "prepare/argument_use.hpp"

namespace yoke::detail {
namespace {

bool relaxes_floats(std::string_view flags) {
    return std::ranges::any_of(
        std::array<std::string_view, 3>{"-math", "-cl-mad-enable", "-cl-no-signed-zeros"},
        [&](std::string_view word) { return flags.find(word) != std::string_view::npos; });
}

/// Completes "kernel 'k' ...".
std::string unfoldable_reason_of(const KernelState& kernel) {
    if (!kernel.analysis.failure.empty()) return "is not analysed, as " + kernel.analysis.failure;
    if (kernel.features.program_state) return "is in a program with a global variable";
    if (kernel.features.groups) return "uses work-groups";
    if (std::ranges::any_of(kernel.parameters, takes_image_or_sampler))
        return "takes an image or a sampler";
    for (const KernelSummary& variant : kernel.analysis.variants) {
        if (variant.folding.floats && relaxes_floats(kernel.program.source().flags))
            return "is built with flags that relax floats";
        if (!variant.folding.unfoldable_reason.empty())
            return "has " + variant.folding.unfoldable_reason;
        for (const Access& access : variant.accesses) {
            if (access.certain) continue;
            return fmt::format("has a pointer that cannot be followed at {}",
                               place_in_source(access));
        }
    }
    return {};
}

std::vector<ArgumentValue> values_from_byte_zero(const PreparedLaunch& launch) {
    std::vector<ArgumentValue> argument_values(launch.slots.size());
    for (std::size_t i = 0; i < argument_values.size(); ++i) {
        if (const auto* pointer = launch.pointer(i)) {
            argument_values[i].bytes = {0, pointer->bytes.size()};
        } else if (const Bytes* value = launch.value(i)) {
            argument_values[i].value.assign(value->begin(), value->end());
        }
    }
    return argument_values;
}

Footprint typed(Footprint footprint, const KernelSummary& variant) {
    for (std::vector<Pattern>* list : {&footprint.reads, &footprint.writes}) {
        for (Pattern& pattern : *list) {
            const Scalar scalar =
                pattern.source > 0 ? variant.accesses[pattern.source - 1].scalar : Scalar::opaque;
            pattern.source = static_cast<std::uint32_t>(alias_class(scalar));
        }
    }
    return footprint;
}

}  // namespace

Scalar alias_class(Scalar scalar) {
    if (scalar == Scalar::i8 || scalar == Scalar::u8) return Scalar::opaque;
    if (scalar == Scalar::i16) return Scalar::u16;
    if (scalar == Scalar::i32) return Scalar::u32;
    return scalar == Scalar::i64 ? Scalar::u64 : scalar;
}

FoldFacts fold_facts_of(const BoundLaunch& step, const PreparedLaunch& launch,
                        std::span<const RoundCounter> counters) {
    const KernelState& kernel = *step.kernel;
    const std::string unfoldable_reason =
        product(launch.grid.size) == 0 ? "has an empty range" : unfoldable_reason_of(kernel);
    if (!unfoldable_reason.empty())
        return {fmt::format("kernel '{}' {}", kernel.name, unfoldable_reason)};

    FoldFacts found{{},
                    {launch.grid.dimensions, launch.grid.offset, launch.grid.size},
                    launch.devices->eligible,
                    std::vector<FoldFacts::Parameter>(step.bindings.size())};
    const std::vector<ArgumentValue> argument_values = values_from_byte_zero(launch);
    for (const RoundCounter& counter : counters)
        found.parameters[counter.parameter].counter = counter;
    const bool moves_with_rounds = std::ranges::any_of(counters, [&](const RoundCounter& counter) {
        return kernel.splits.matters(counter.parameter);
    });
    for (KernelSummary variant : kernel.analysis.variants) {
        for (const RoundCounter& counter : counters) forget_value(variant, counter.parameter);
        const Inference inference = infer(variant, found.grid, argument_values);
        // Only a launch of its own is checked with each round's number.
        if (moves_with_rounds &&
            std::ranges::any_of(inference.parameters, &ParameterInference::may_overrun)) {
            return {fmt::format("kernel '{}' has an index that must be checked in each round",
                                kernel.name)};
        }
        for (std::size_t i = 0; i < argument_values.size(); ++i) {
            found.parameters[i].bytes = argument_values[i].bytes.size();
            for (std::size_t cut = 0; cut < 3; ++cut) {
                Footprint& footprint = found.parameters[i].by_cut[cut];
                footprint.add(typed(inference.parameters[i].by_cut[cut], variant));
                if (kernel.analysis.variants.size() > 1) footprint.overwrites.clear();
            }
        }
        for (const std::uint32_t i : variant.folding.hidden) found.parameters[i].hidden = true;
        // A later step could make one of two results dead.
        found.hides_aliasing |=
            variant.folding.hides_aliasing ||
            (variant.folding.floats &&
             std::ranges::count_if(found.parameters, &FoldFacts::Parameter::writes) > 1);
    }
    return found;
}

}  // namespace yoke::detail
