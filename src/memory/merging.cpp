#include "memory/merging.hpp"

#include <utility>
#include <vector>

#include "memory/combine.hpp"
#include "memory/copying.hpp"
#include "memory/filling.hpp"
#include "memory/merge_bytes.hpp"
#include "support/scalar.hpp"

namespace yoke::detail {
namespace {

/// `arrays` are the real one and then its copies, and `regions` are by copy.
void merge_on_host(TransferManager& transfers, std::span<const ArrayPtr> arrays,
                   const std::vector<Region>& regions, const MergePolicy& policy, Tasks& tasks) {
    Region all;
    for (const Region& region : regions) all |= region;
    if (all.empty()) return;
    ArrayState& array = *arrays[0];
    std::vector<ArrayAccess> accesses{ArrayAccess::on_host(array, all, all)};
    transfers.make_current_on_host(array, all, tasks);
    std::vector<CopyBytes> sources;
    for (std::size_t c = 0; c < regions.size(); ++c) {
        ArrayState& own = *arrays[c + 1];
        transfers.make_current_on_host(own, regions[c], tasks);
        accesses.push_back(ArrayAccess::on_host(own, regions[c]));
        sources.push_back({own.host_data(), regions[c]});
    }
    const TaskPtr task = transfers.executor().host_task(
        [policy, sources, target = array.host_data()] { merge_bytes(policy, sources, target); });
    transfers.tracker().submit(
        task, accesses, tasks,
        {.reissue = [&transfers, regions, policy](std::span<const ArrayPtr> again, Tasks& redone) {
            merge_on_host(transfers, again, regions, policy, redone);
        }});
}

}  // namespace

void extend_private_copy(TransferManager& transfers, ArrayState& array, const MergePolicy& policy,
                         const AccessRegions& regions, MemoryId memory, PrivateCopy& own,
                         Tasks& tasks) {
    // Even what will be overwritten is copied, since only a change from it is taken.
    const Region fresh = regions.all() - own.started;
    own.started |= fresh;
    own.written |= regions.written;
    if (fresh.empty()) return;
    if (const auto* reduction = std::get_if<MergeByReduction>(&policy)) {
        const Bytes identity = visit_number(
            reduction->scalar, [&]<class T>(T) { return bytes_of(identity_of<T>(reduction->op)); });
        return fill(transfers, *own.array, fresh, identity, tasks);
    }
    const Region filled = array.directory.filled(fresh);
    if (!filled.empty()) fill(transfers, *own.array, filled, array.pattern, tasks);
    const Region copied = fresh - filled;
    for (const Interval run : copied.runs())
        copy(transfers, array, run, *own.array, run.begin, tasks, memory);
}

void merge(TransferManager& transfers, std::span<const PrivateCopy> copies, ArrayState& array,
           const MergePolicy& policy, Tasks& tasks) {
    std::vector<ArrayPtr> arrays{array.shared_from_this()};
    std::vector<Region> regions;
    for (const PrivateCopy& own : copies) {
        arrays.push_back(own.array);
        regions.push_back(own.written);
    }
    if (std::holds_alternative<MergeChanges>(policy)) {
        const Region overlap = in_several(regions);
        for (std::size_t c = 0; c < copies.size(); ++c) {
            const Region alone = regions[c] - overlap;
            for (const Interval run : alone.runs())
                copy(transfers, *copies[c].array, run, array, run.begin, tasks);
            regions[c] -= alone;
        }
    }
    merge_on_host(transfers, arrays, regions, policy, tasks);
}

}  // namespace yoke::detail
