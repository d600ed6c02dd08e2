#include "memory/merge_bytes.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#include "memory/combine.hpp"
#include "support/scalar.hpp"

namespace yoke::detail {
namespace {

/// Most of a copy is often as it started, which is quickest to find in blocks.
constexpr std::uint64_t compared_block_bytes = 4096;

template <class T>
T load_as(const std::byte* from) {
    T value{};
    std::memcpy(&value, from, sizeof value);
    return value;
}

template <class T>
void store_as(std::byte* to, T value) {
    std::memcpy(to, &value, sizeof value);
}

void merge_reduced(MergeByReduction policy, const CopyBytes& copy, std::byte* array) {
    visit_number(policy.scalar, [&]<class T>(T) {
        for (const Interval run : copy.region.runs()) {
            for (std::uint64_t at = run.begin; at < run.end; at += sizeof(T)) {
                store_as(array + at,
                         combine(policy.op, load_as<T>(array + at), load_as<T>(copy.array + at)));
            }
        }
    });
}

/// Takes the changes of one copy into the array.
class ChangeMerger {
public:
    /// `old` is what the array held, from its byte `first` on.
    ChangeMerger(const std::byte* own, const std::byte* old, std::uint64_t first, std::byte* array)
        : own_(own), old_(old), first_(first), array_(array) {}

    void take_bytes(Interval run) const {
        if (run.empty()) return;
        const std::byte* const before = old_at(run.begin);
        const std::byte* const after = own_ + run.begin;
        std::byte* const total = array_ + run.begin;
        for (std::uint64_t i = 0, count = run.size(); i < count; ++i)
            total[i] = after[i] != before[i] ? after[i] : total[i];
    }

    /// An element that the run has only a part of is one that no other copy has written.
    void take_elements(const SharedElements& shared, Interval run) const {
        const Box& box = shared.places;
        run = run.overlap(box.hull());
        if (run.empty()) return;
        const std::uint64_t pitch = std::max(box.pitch, box.width);
        std::uint64_t at = run.begin - (run.begin - box.begin) % pitch;
        if (at < run.begin) {
            take_bytes(run.overlap({at, at + box.width}));
            at += pitch;
        }
        const std::uint64_t count =
            at + box.width <= run.end ? (run.end - box.width - at) / pitch + 1 : 0;
        const std::uint64_t block = std::max<std::uint64_t>(compared_block_bytes / pitch, 1);
        for (std::uint64_t done = 0; done < count; done += block) {
            const Box some{at + done * pitch, box.width, std::min(block, count - done), pitch};
            if (std::memcmp(own_ + some.begin, old_at(some.begin), some.hull().size()) != 0)
                take_whole(some, shared.reduction);
        }
        take_bytes(run.overlap({at + count * pitch, at + count * pitch + box.width}));
    }

private:
    [[nodiscard]] const std::byte* old_at(std::uint64_t at) const { return old_ + (at - first_); }

    /// `merged` is given an element's old value, the copy's, and the array's so far.
    template <class T, class Merged>
    void update(const Box& box, Merged merged) const {
        const std::byte* const before = old_at(box.begin);
        const std::byte* const after = own_ + box.begin;
        std::byte* const total = array_ + box.begin;
        for (std::uint64_t i = 0, end = box.rows * box.pitch, step = box.pitch; i < end; i += step)
            store_as(total + i,
                     merged(load_as<T>(before + i), load_as<T>(after + i), load_as<T>(total + i)));
    }

    void take_whole(const Box& box, const std::optional<MergeByReduction>& reduction) const {
        if (reduction) {
            const Reduction op = reduction->op;
            return visit_number(reduction->scalar, [&]<class T>(T) {
                update<T>(box, [op](T old, T own, T total) {
                    return combine(op, total, without(op, own, old));
                });
            });
        }
        const auto latest = [](auto old, auto own, auto total) { return own != old ? own : total; };
        if (box.width == 1) return update<std::uint8_t>(box, latest);
        if (box.width == 2) return update<std::uint16_t>(box, latest);
        if (box.width == 4) return update<std::uint32_t>(box, latest);
        if (box.width == 8) return update<std::uint64_t>(box, latest);
        for (std::uint64_t row = 0, at = box.begin; row < box.rows; ++row, at += box.pitch) {
            if (std::memcmp(own_ + at, old_at(at), box.width) != 0)
                std::memcpy(array_ + at, own_ + at, box.width);
        }
    }

    const std::byte* own_;
    const std::byte* old_;
    std::uint64_t first_;
    std::byte* array_;
};

void merge_changes(const MergeChanges& policy, std::span<const CopyBytes> copies,
                   std::byte* array) {
    Region all;
    for (const CopyBytes& copy : copies) all |= copy.region;
    std::vector<std::byte> old;
    for (const Interval span : all.runs()) {
        old.assign(array + span.begin, array + span.end);
        for (const CopyBytes& copy : copies) {
            const ChangeMerger merger(copy.array, old.data(), span.begin, array);
            const Region within = copy.region & span;
            for (const Interval run : within.runs()) {
                if (policy.shared.empty()) merger.take_bytes(run);
                for (const SharedElements& shared : policy.shared)
                    merger.take_elements(shared, run);
            }
        }
    }
}

}  // namespace

void merge_bytes(const MergePolicy& policy, std::span<const CopyBytes> copies, std::byte* array) {
    const auto* reduction = std::get_if<MergeByReduction>(&policy);
    if (reduction == nullptr) return merge_changes(std::get<MergeChanges>(policy), copies, array);
    for (const CopyBytes& copy : copies) merge_reduced(*reduction, copy, array);
}

}  // namespace yoke::detail
