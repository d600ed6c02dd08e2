#include "kernel.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <vector>

#include <llvm/IR/Module.h>

#include "accesses.hpp"
#include "flatten.hpp"
#include "folding.hpp"
#include "limits.hpp"
#include "memory_needs.hpp"
#include "other_effects.hpp"
#include "sources.hpp"
#include "uses.hpp"

namespace yoke::analyser {
namespace {

using detail::Access;

/// Each device has its own copy of a program's variables, and no footprint can describe them.
void refuse_global_variables(const llvm::Function& kernel) {
    for (const llvm::GlobalVariable& variable : kernel.getParent()->globals()) {
        if (variable.getAddressSpace() == global_space && !variable.isConstant() &&
            !variable.use_empty()) {
            throw Unsupported(place_of(kernel), "the program keeps state in the global variable " +
                                                    variable.getName().str());
        }
    }
}

/// The plain stores, by parameter, offset and size.
using Stores = std::map<std::tuple<std::uint32_t, NodeId, std::uint32_t>, std::vector<const Site*>>;

Stores group_stores(const std::vector<Site>& sites) {
    Stores stores;
    for (const Site& site : sites) {
        const Access& access = site.access;
        if (site.plain && access.writes) {
            stores[{access.parameter, access.offset, access.size}].push_back(&site);
        }
    }
    return stores;
}

/// Whether a site reads only what its own work-item has written, as in `c[i] = 0; c[i] += x`.
bool reads_own_store(const Site& site, const Stores& stores, const ControlFlow& flow) {
    const Access& access = site.access;
    if (!site.plain || !access.reads) return false;
    const auto precedes = [&](const Site* store) {
        return flow.dominators().dominates(store->instruction, site.instruction);
    };
    return std::any_of(stores.lower_bound({access.parameter, access.offset, access.size}),
                       stores.lower_bound({access.parameter, access.offset + 1, 0}),
                       [&](const auto& group) { return llvm::any_of(group.second, precedes); });
}

/// The one exact store that stores to the same place add up to, as in
/// `if (c) y[i] = a; else y[i] = b;`, even where nothing is known of c.
std::optional<Access> joint_store(const std::vector<const Site*>& group, const ControlFlow& flow,
                                  Translator& translator, Nodes& nodes) {
    llvm::SmallPtrSet<Block, 4> blocks;
    Block top = group.front()->instruction->getParent();
    for (const Site* store : group) {
        blocks.insert(store->instruction->getParent());
        top = flow.dominators().findNearestCommonDominator(top, store->instruction->getParent());
    }
    const auto beside_top = [&](Block block) {
        return block != top && flow.loop_around(block) == flow.loop_around(top);
    };
    if (!llvm::all_of(blocks, beside_top) || !flow.must_reach(top, blocks)) return std::nullopt;

    Access access = group.front()->access;
    const Guard guard = translator.guard(top);
    if (!guard.exact || translator.uses_finished_loop(access.offset, top)) return std::nullopt;
    access.guard = nodes.both(guard.node, group.front()->condition);
    access.exact = true;
    return access;
}

detail::KernelSummary summarise_flattened(llvm::Function& kernel) {
    const ControlFlow flow(kernel);
    Pointers pointers(kernel);
    Nodes nodes;
    Translator translator(nodes, flow, pointers, llvm::any_of(kernel.args(), image_axes));
    detail::KernelSummary summary;

    const std::vector<Site> sites = find_accesses(flow, pointers, translator, nodes);
    summary.other_effects = has_other_effects(flow, pointers);
    summary.folding = folding_of(flow, pointers, sites);
    const Stores stores = group_stores(sites);
    for (const Site& site : sites) {
        if (!reads_own_store(site, stores, flow)) summary.accesses.push_back(site.access);
    }
    for (const auto& [key, group] : stores) {
        if (auto store = joint_store(group, flow, translator, nodes))
            summary.accesses.push_back(*store);
    }
    for (const llvm::Loop* loop : flow.loops()) summary.loops.push_back(translator.loop(*loop));
    translator.follow_carried_values();
    summary.sources = useful_sources(nodes, summary);

    nodes.export_to(summary);
    if (summary.nodes.size() > limits::nodes) {
        throw Unsupported(place_of(kernel),
                          "indices and conditions are too many to analyse: over " +
                              std::to_string(limits::nodes) + " operations");
    }
    return summary;
}

}  // namespace

detail::KernelSummary summarise(llvm::Function& kernel) {
    detail::KernelSummary summary;
    try {
        if (uses_of(kernel).program_state) refuse_global_variables(kernel);
        summary = summarise_flattened(flatten(kernel));
    } catch (const Unsupported& reason) {
        summary.failure = reason.what();
    }
    summary.memory = memory_needs_of(kernel);
    summary.parameter_count = static_cast<std::uint32_t>(kernel.arg_size());
    return summary;
}

}  // namespace yoke::analyser
