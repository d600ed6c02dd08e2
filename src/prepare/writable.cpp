#include "prepare/writable.hpp"

#include <algorithm>

#include "infer/inference.hpp"

namespace yoke::detail {

std::vector<bool> writable_parameters(BuiltProgram& program, std::string_view kernel,
                                      const KernelAnalysis& analysis) {
    const std::vector<Parameter>& parameters = program.parameters(kernel);
    const auto is_writable = [&](std::size_t i) {
        if (parameters[i].space != AddressSpace::global) return false;
        if (parameters[i].image && (parameters[i].is_const || analysis.variants.empty()))
            return !parameters[i].is_const;
        if (!analysis.variants.empty()) {
            return std::ranges::any_of(analysis.variants, [&](const KernelSummary& variant) {
                return writes_through(variant, i);
            });
        }
        return !parameters[i].is_const ||
               !program.scan().only_reads(kernel, parameters[i], program.usable_devices(kernel));
    };
    std::vector<bool> writable(parameters.size());
    for (std::size_t i = 0; i < parameters.size(); ++i) writable[i] = is_writable(i);
    return writable;
}

}  // namespace yoke::detail
