#include "flow/sequence/folded_kernel.hpp"

#include <algorithm>
#include <bit>

#include "flow/sequence/proof.hpp"
#include "program/unused_code.hpp"
#include "runtime/core.hpp"

namespace yoke::detail {
namespace {

/// Adds what a call touches to the folded kernel's summary.
void append(KernelSummary& folded, const KernelSummary& callee, const FoldShape::Call& call) {
    folded.memory.alignment = std::max(folded.memory.alignment, callee.memory.alignment);
    folded.memory.copied_bytes = std::max(folded.memory.copied_bytes, callee.memory.copied_bytes);
    folded.uses.add(callee.uses);
    const auto first_node = static_cast<NodeId>(folded.nodes.size());
    const auto first_loop = static_cast<std::uint32_t>(folded.loops.size());
    for (Node node : callee.nodes) {
        for (std::size_t i = 0; i < operand_count(node.op); ++i) node.operands.at(i) += first_node;
        if (node.op == Op::in_loop || node.op == Op::recurrence) node.value += first_loop;
        if (node.op == Op::parameter) {
            node.value = static_cast<std::int64_t>(
                call.arguments[static_cast<std::size_t>(node.value)].slot);
        }
        folded.nodes.push_back(node);
    }
    for (Loop loop : callee.loops) {
        if (loop.parent) *loop.parent += first_loop;
        for (NodeId& stay : loop.conditions) stay += first_node;
        folded.loops.push_back(std::move(loop));
    }
    for (Access access : callee.accesses) {
        const FoldShape::Argument& argument = call.arguments[access.parameter];
        access.parameter = static_cast<std::uint32_t>(argument.slot);
        access.offset += first_node;
        access.guard += first_node;
        access.reads = access.reads && argument.reads_old;
        access.reduction.reset();
        if (access.reads || access.writes) folded.accesses.push_back(std::move(access));
    }
}

/// The analyser could not see through the covers, and need not: many passes touch what one does.
ProgramAnalysis analysis_of(const FoldShape& shape) {
    ProgramAnalysis analysis;
    // A kernel that some devices lack has fewer variants.
    for (const FoldShape::Call& call : shape.calls)
        analysis.variants.resize(
            std::max(analysis.variants.size(), call.kernel->analysis.variants.size()));
    for (std::size_t r = 0; r < analysis.variants.size(); ++r) {
        KernelSummary& folded = analysis.variants[r].kernels[std::string(folded_kernel_name)];
        folded.parameter_count = static_cast<std::uint32_t>(shape.slots.size() + own_parameters);
        for (const FoldShape::Call& call : shape.calls) {
            const std::vector<KernelSummary>& variants = call.kernel->analysis.variants;
            append(folded, variants[r % variants.size()], call);
        }
        for (std::size_t slot = 0; slot < shape.slots.size(); ++slot) {
            if (shape.slots[slot].counter) forget_value(folded, slot);
        }
    }
    return analysis;
}

/// A fold has at most so many calls, counting their copies, and each has its own private arrays.
Requirements requirements_of_fold(const FoldShape& shape) {
    Requirements all{std::vector<Semantics>(shape.calls.front().kernel->exclusions.size())};
    for (const FoldShape::Call& call : shape.calls) {
        const Requirements& own = call.kernel->requirements;
        for (std::size_t d = 0; d < all.semantics.size(); ++d)
            all.semantics[d].add(own.semantics[d]);
        all.alignment = std::max(all.alignment, own.alignment);
        all.private_bytes = std::max(all.private_bytes, max_calls * own.private_bytes);
    }
    return all;
}

Source source_of(const FoldShape& shape, std::string_view kernel) {
    const Source& original = shape.calls.front().kernel->program.source();
    const std::string text = with_folded_kernel(original.text, shape, kernel);
    return {"a fold of " + original.name, without_unused_code(ParsedText(text), folded_kernel_name),
            original.flags};
}

}  // namespace

FoldedKernel::FoldedKernel(const Core& core, const FoldShape& shape, std::string_view text)
    : analysis_(analysis_of(shape)),
      requirements_(requirements_of_fold(shape)),
      program_(source_of(shape, text), core.backends, core.compiler),
      builds_(program_, core.analyser_client.packing_rewrite()) {
    (void)program_.parameters(folded_kernel_name);  // Throws if no device takes it.
}

std::shared_ptr<KernelState> FoldedKernel::state(std::uint64_t times) {
    const std::lock_guard lock(mutex_);
    const auto state = states_.try_emplace(static_cast<int>(std::bit_width(times)), builds_,
                                           analysis_, folded_kernel_name, &requirements_);
    return {shared_from_this(), &state.first->second};
}

}  // namespace yoke::detail
