#include "memory/merging.hpp"

#include <cstring>

#include "memory/combine.hpp"
#include "memory/copying.hpp"
#include "memory/filling.hpp"
#include "support/scalar.hpp"

namespace yoke::detail {
namespace {

using Copies = std::vector<const std::byte*>;

void merge_bytes(MergeByReduction policy, const Copies& copies, std::byte* totals, Interval bytes) {
    visit_number(policy.scalar, [&]<class T>(T) {
        for (const std::byte* const parts : copies) {
            for (std::uint64_t at = bytes.begin; at < bytes.end; at += sizeof(T)) {
                T part{};
                T total{};
                std::memcpy(&part, parts + at, sizeof(T));
                std::memcpy(&total, totals + at, sizeof(T));
                total = combine(policy.op, total, part);
                std::memcpy(totals + at, &total, sizeof(T));
            }
        }
    });
}

/// Where several have changed, the last wins.
void merge_bytes(MergeChangedElements policy, const Copies& copies, std::byte* old,
                 Interval bytes) {
    const std::size_t size = policy.element_size;
    for (std::uint64_t at = bytes.begin; at < bytes.end; at += size) {
        const auto changed = std::find_if(
            copies.rbegin(), copies.rend(),
            [&](const std::byte* own) { return std::memcmp(own + at, old + at, size) != 0; });
        if (changed != copies.rend()) std::memcpy(old + at, *changed + at, size);
    }
}

}  // namespace

ArrayPtr make_private_copy(TransferManager& transfers, ArrayState& array, Interval bytes,
                           const MergePolicy& policy, Tasks& tasks) {
    ArrayPtr own = array.make_alike(array.size);
    if (const auto* reduction = std::get_if<MergeByReduction>(&policy)) {
        const Bytes identity = visit_number(
            reduction->scalar, [&]<class T>(T) { return bytes_of(identity_of<T>(reduction->op)); });
        fill(transfers, *own, bytes, identity, tasks);
    } else {
        copy(transfers, array, bytes, *own, bytes.begin, tasks);
    }
    return own;
}

void merge(TransferManager& transfers, std::span<const ArrayPtr> copies, ArrayState& array,
           Interval bytes, const MergePolicy& policy, Tasks& tasks) {
    std::vector<ArrayAccess> accesses{ArrayAccess::on_host(array, bytes, bytes)};
    transfers.make_current_on_host(array, bytes, tasks);
    Copies sources;
    for (const ArrayPtr& own : copies) {
        transfers.make_current_on_host(*own, bytes, tasks);
        accesses.push_back(ArrayAccess::on_host(*own, bytes));
        sources.push_back(own->host_data());
    }
    const TaskPtr task =
        transfers.executor().host_task([policy, sources, target = array.host_data(), bytes] {
            std::visit([&](auto how) { merge_bytes(how, sources, target, bytes); }, policy);
        });
    transfers.tracker().submit(
        task, accesses, tasks,
        {.reissue = [&transfers, bytes, policy](std::span<const ArrayPtr> arrays, Tasks& redone) {
            merge(transfers, arrays.subspan(1), *arrays[0], bytes, policy, redone);
        }});
}

}  // namespace yoke::detail
