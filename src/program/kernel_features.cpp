#include "program/kernel_features.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "program/program_state.hpp"

namespace yoke::detail {
namespace {

bool has_assembly(const Reach& reach) {
    return std::ranges::any_of(assembly_keywords,
                               [&](std::string_view word) { return reach.has(word); });
}

/// Whether it reaches below the built-ins, where no prelude can correct an id.
bool reaches_driver_internals(const Reach& reach) {
    return has_assembly(reach) ||
           reach.has_any_prefix({"__builtin_amdgcn_", "__builtin_r600_", "__ockl_", "__nvvm_",
                                 "__builtin_ptx_", "__builtin_IB_", "__builtin_spirv_", "__spirv_",
                                 "__clc_get_"}) ||
           // PoCL keeps ids in variables.
           (reach.has("extern") &&
            reach.has_any_prefix(
                {"_group_id_", "_num_groups_", "_global_offset_", "_local_id_", "_local_size_"}));
}

bool uses_groups(const Reach& reach) {
    return reach.has_any({"get_local_id", "get_local_size", "get_local_linear_id",
                          "get_enqueued_local_size", "get_group_id", "get_num_groups", "barrier",
                          "local", "__local", "to_local", "wait_group_events",
                          "reqd_work_group_size", "CLK_LOCAL_MEM_FENCE",
                          "memory_scope_work_group"}) ||
           reach.has_any_prefix({"async_work_group_", "work_group_", "intel_work_group_"}) ||
           uses_sub_groups(reach);
}

/// The size of `long16`, the largest built-in type.
constexpr std::size_t max_alignment = 128;

using SizedType = std::pair<std::string_view, std::size_t>;

/// Each also comes as vectors.
constexpr auto element_types = std::to_array<SizedType>({{"char", 1},
                                                         {"uchar", 1},
                                                         {"short", 2},
                                                         {"ushort", 2},
                                                         {"half", 2},
                                                         {"int", 4},
                                                         {"uint", 4},
                                                         {"float", 4},
                                                         {"long", 8},
                                                         {"ulong", 8},
                                                         {"double", 8}});

constexpr auto other_types = std::to_array<SizedType>({{"signed", 4},
                                                       {"unsigned", 4},
                                                       {"enum", 4},
                                                       {"size_t", 8},
                                                       {"ptrdiff_t", 8},
                                                       {"intptr_t", 8},
                                                       {"uintptr_t", 8},
                                                       {"atomic_int", 4},
                                                       {"atomic_uint", 4},
                                                       {"atomic_float", 4},
                                                       {"atomic_flag", 4},
                                                       {"atomic_half", 2},
                                                       {"atomic_long", 8},
                                                       {"atomic_ulong", 8},
                                                       {"atomic_double", 8},
                                                       {"atomic_size_t", 8},
                                                       {"atomic_ptrdiff_t", 8},
                                                       {"atomic_intptr_t", 8},
                                                       {"atomic_uintptr_t", 8}});

/// A vector type's suffix, and the elements that it has room for.
constexpr auto vector_widths =
    std::to_array<SizedType>({{"", 1}, {"2", 2}, {"3", 4}, {"4", 4}, {"8", 8}, {"16", 16}});

std::size_t alignment_of(const Reach& reach) {
    // Each of these can make a type, or a promise, that the names do not show.
    if (reach.has_any({"aligned",
                       "__aligned__",
                       "vector_size",
                       "__vector_size__",
                       "ext_vector_type",
                       "__ext_vector_type__",
                       "align_value",
                       "__align_value__",
                       "_Alignas",
                       "__builtin_assume_aligned",
                       "typeof",
                       "__typeof",
                       "__typeof__",
                       "__mode__",
                       "alignas",
                       "decltype",
                       "auto",
                       "__auto_type",
                       "assume_aligned",
                       "__assume_aligned__",
                       "__int128",
                       "__int128_t",
                       "__uint128_t",
                       "_BitInt",
                       "_Complex",
                       "_Atomic"}) ||
        (reach.has("mode") && reach.has_any({"__attribute__", "__attribute"}))) {
        return max_alignment;
    }
    std::size_t alignment = 1;
    for (const auto& [name, size] : other_types) {
        if (reach.has(name)) alignment = std::max(alignment, size);
    }
    for (const auto& [suffix, width] : vector_widths) {
        for (const auto& [name, size] : element_types) {
            if (reach.has(fmt::format("{}{}", name, suffix))) {
                alignment = std::max(alignment, size * width);
            }
        }
        if (reach.has_any_prefix(
                {fmt::format("vloada_half{}", suffix), fmt::format("vstorea_half{}", suffix)})) {
            alignment = std::max(alignment, 2 * width);
        }
    }
    return alignment;
}

}  // namespace

void KernelFeatures::add(const KernelFeatures& other) {
    global_size |= other.global_size;
    global_offset |= other.global_offset;
    groups |= other.groups;
    program_state |= other.program_state;
    uncorrectable_range |= other.uncorrectable_range;
    uncorrectable_ids |= other.uncorrectable_ids;
    alignment = std::max(alignment, other.alignment);
}

void KernelFeatures::add(const PreludeClashes& clashes) {
    uncorrectable_range |= clashes.symbols || (clashes.range && sees_range());
    uncorrectable_ids |= clashes.ids || uncorrectable_range;
    groups |= uncorrectable_range;
}

FeatureScan::FeatureScan(const ParsedText& text)
    : text_(&text), holds_state_(may_hold_state(text)) {
    for (const std::string_view name : text.chunks.declared_functions) {
        if (name.starts_with('_') && !text.chunks.defined_functions.contains(name))
            drivers_functions_.push_back(name);
    }
}

KernelFeatures FeatureScan::of(std::string_view kernel) const {
    const Reach reach = text_->reaches.of(kernel);
    KernelFeatures features{
        .global_size = reach.has_any({"get_global_size", "get_num_groups", "get_global_linear_id"}),
        .global_offset =
            reach.has_any({"get_global_offset", "get_group_id", "get_global_linear_id"}),
        .program_state = holds_state_,
        .alignment = alignment_of(reach),
    };
    features.uncorrectable_ids = features.uncorrectable_range =
        reaches_driver_internals(reach) ||
        std::ranges::any_of(drivers_functions_, [&](auto name) { return reach.has(name); });
    features.groups = uses_groups(reach) || features.uncorrectable_range;
    return features;
}

bool uses_sub_groups(const Reach& reach) {
    return reach.has_any({"get_max_sub_group_size", "get_num_sub_groups",
                          "get_enqueued_num_sub_groups", "memory_scope_sub_group"}) ||
           reach.has_any_prefix(
               {"sub_group_", "get_sub_group_", "intel_sub_group_", "qcom_sub_group_"});
}

bool may_use_assembly(const ParsedText& text) {
    return has_assembly(text.reaches.everything());
}

bool may_enqueue(const ParsedText& text, std::string_view kernel) {
    return text.reaches.of(kernel).has_built_in("enqueue_kernel");
}

std::vector<std::string> kernels_that_may_enqueue(const ParsedText& text) {
    std::vector<std::string> names;
    for (const std::string_view kernel : text.chunks.defined_kernels) {
        if (may_enqueue(text, kernel)) names.emplace_back(kernel);
    }
    return names;
}

}  // namespace yoke::detail
