#include "reals.hpp"

#include <algorithm>
#include <span>

namespace yoke::analyser {

RealId Reals::add(const Real& real) {
    std::size_t depth = 0;
    for (const RealId operand : std::span(real.operands).first(real.operand_count())) {
        if (operand == unknown) return unknown;
        depth = std::max(depth, depths_[operand]);
    }
    if (depth == detail::max_real_depth || reals_.size() == detail::max_summary_nodes)
        return unknown;
    reals_.push_back(real);
    depths_.push_back(depth + 1);
    return static_cast<RealId>(reals_.size() - 1);
}

std::vector<bool> Reals::used_by(const std::vector<RealId>& roots) const {
    std::vector<bool> used(reals_.size());
    for (const RealId root : roots) used[root] = true;
    for (std::size_t id = reals_.size(); id-- > 0;) {
        if (!used[id]) continue;
        for (const RealId operand : reals_[id].operands) used[operand] = true;
    }
    return used;
}

std::vector<detail::NodeId> Reals::nodes_in(RealId root) const {
    const std::vector<bool> used = used_by({root});
    std::vector<detail::NodeId> nodes;
    for (RealId id = 0; id <= root; ++id) {
        if (used[id] && reals_[id].has_node()) nodes.push_back(reals_[id].node);
    }
    return nodes;
}

void Reals::export_to(detail::KernelSummary& kernel) const {
    std::vector<RealId*> uses;
    for (detail::Access& access : kernel.accesses) {
        if (!access.sampling) continue;
        for (RealId& coordinate : access.sampling->coordinates) uses.push_back(&coordinate);
    }
    for (auto& [id, source] : kernel.sources) {
        if (source.kind == detail::ValueSource::Kind::rounded) uses.push_back(&source.owner);
    }
    std::vector<RealId> roots(uses.size());
    std::ranges::transform(uses, roots.begin(), [](const RealId* use) { return *use; });

    const std::vector<bool> used = used_by(roots);
    std::vector<RealId> renumbered(reals_.size());
    for (RealId id = 0; id < reals_.size(); ++id) {
        if (!used[id]) continue;
        renumbered[id] = static_cast<RealId>(kernel.reals.size());
        Real& real = kernel.reals.emplace_back(reals_[id]);
        for (RealId& operand : real.operands) operand = renumbered[operand];
    }
    for (RealId* use : uses) *use = renumbered[*use];
}

}  // namespace yoke::analyser
