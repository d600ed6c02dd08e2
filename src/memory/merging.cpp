#include "memory/merging.hpp"

#include <cstring>

#include "memory/combine.hpp"
#include "memory/filling.hpp"
#include "support/scalar.hpp"

namespace yoke::detail {
namespace {

template <class T>
void fold(Reduction op, const std::byte* parts, std::byte* totals, std::uint64_t bytes) {
    for (std::uint64_t at = 0; at < bytes; at += sizeof(T)) {
        T part{};
        T total{};
        std::memcpy(&part, parts + at, sizeof(T));
        std::memcpy(&total, totals + at, sizeof(T));
        total = combine(op, total, part);
        std::memcpy(totals + at, &total, sizeof(T));
    }
}

}  // namespace

ArrayPtr private_copy(TransferManager& transfers, const ArrayState& array, Launch::Reduce reduce,
                      Tasks& tasks) {
    auto copy = std::make_shared<ArrayState>(array.type, array.size, array.devices.size());
    copy->zero_copy = array.zero_copy;
    const auto start = visit_number(
        reduce.scalar, [&]<class T>(T) { return bytes_of(identity_of<T>(reduce.op)); });
    fill(transfers, *copy, copy->all(), start, tasks);
    return copy;
}

void merge(TransferManager& transfers, ArrayState& copy, ArrayState& array, Launch::Reduce reduce,
           Tasks& tasks) {
    transfers.fetch(copy, copy.all(), tasks);
    transfers.fetch(array, array.all(), tasks);
    const auto folder = visit_number(reduce.scalar, []<class T>(T) { return &fold<T>; });
    const TaskPtr task = transfers.host_task(
        [folder, op = reduce.op, parts = copy.host->data(), totals = array.host->data(),
         size = array.size] { folder(op, parts, totals, size); });
    transfers.journal().cover(task, [&] {
        return RedoRecord{{{copy.shared_from_this(), copy.all()},
                           {array.shared_from_this(), array.all(), array.all()}},
                          [&transfers, reduce](Retry& retry) {
                              merge(transfers, *retry.arrays[0], *retry.arrays[1], reduce,
                                    retry.tasks);
                              return true;
                          }};
    });
    TransferManager::reads(task, copy, copy.all());
    TransferManager::reads(task, array, array.all());
    transfers.writes(task, array, array.all());
    transfers.submit(task, tasks);
}

}  // namespace yoke::detail
