#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string_view>
#include <vector>

#include "flow/pipeline/pipeline_stats.hpp"
#include "flow/pipeline/slots.hpp"
#include "flow/pipeline/stage_graph.hpp"
#include "support/lock.hpp"

namespace yoke::detail {

/// An item that has been pushed.
struct InFlightItem {
    struct StageJob {
        std::size_t stage = 0;
        JobPtr job;
    };
    struct Kept {
        std::shared_ptr<const Port> port;
        AnyArray array;
    };

    std::uint64_t index = 0;
    std::vector<StageJob> stage_jobs;
    std::vector<Kept> outputs;
    ItemContents contents;             ///< Until it has ended.
    std::shared_ptr<Failure> failure;  ///< Final once it has ended.
};

/// What the copies of a Pipeline share.
///
/// An item is ordinary launches on arrays of its own, so the core orders them, overlaps them and
/// moves their data. This only chooses the arrays, and bounds how many items there are.
class PipelineState {
public:
    PipelineState(std::span<const StagePlan> plans, const PipelineOptions& options);

    /// Notes that two items have these arrays, so that neither changes them in place. Throws
    /// ArgumentError if one is being filled.
    void share(const ItemContents& item);
    /// An array for an input, which no other item has. It keeps the item's contents unless those
    /// have been pushed.
    [[nodiscard]] AnyArray slot_to_fill(const Port& port, const ItemContents& item);
    /// One with these contents, which is the latest item's if that has them.
    [[nodiscard]] AnyArray slot_with(const Port& port, std::span<const std::byte> bytes);
    [[nodiscard]] const StageGraph& graph() const { return graph_; }

    // As Pipeline's.
    std::uint64_t push(const ItemContents& given);
    [[nodiscard]] std::shared_ptr<const InFlightItem> pop();
    [[nodiscard]] std::shared_ptr<const InFlightItem> try_pop();
    [[nodiscard]] std::vector<std::shared_ptr<const InFlightItem>> drain();
    void close();
    [[nodiscard]] std::size_t size();
    [[nodiscard]] std::size_t depth() const { return depth_; }
    [[nodiscard]] PipelineReport report();

private:
    using InFlightItemPtr = std::shared_ptr<InFlightItem>;

    [[nodiscard]] AnyArray take_slot(const Port& port);
    void launch(InFlightItem& item, const ItemContents& given) const;
    void reset(const Port& port, const AnyArray& array) const;
    [[nodiscard]] JobPtr fetch(const AnyArray& array) const;
    void require_unviewed(const ItemContents& given, std::string_view action) const;

    // These need the mutex, and those that are given its lock may release it.
    [[nodiscard]] ItemContents fill_in(const ItemContents& given);
    void make_room(Lock& lock);
    void land_oldest(Lock& lock);
    void land_ended(Lock& lock);
    [[nodiscard]] InFlightItemPtr take_result();
    [[nodiscard]] bool has_result() const { return unpopped_.size() > running_.size(); }

    const StageGraph graph_;
    const PipelineOptions options_;
    const std::size_t depth_;
    const std::uint64_t max_unpopped_;

    std::mutex push_mutex_;  ///< Held through a push, so that items do not mingle.
    std::mutex mutex_;       ///< Guards what follows. It is taken before the runtime's.
    std::condition_variable changed_;
    std::vector<Slots> slots_;                     ///< By port.
    std::vector<std::optional<Argument>> latest_;  ///< By port: what was last pushed.
    using SlotSet = std::set<std::weak_ptr<ArrayHandle>, std::owner_less<>>;
    SlotSet unpushed_;  ///< Inputs' slots that one item has, and has not pushed.
    SlotSet shared_;    ///< Those that were such when the item was copied.
    std::deque<InFlightItemPtr> unpopped_;
    std::deque<InFlightItemPtr> running_;  ///< The last of those.
    std::uint64_t pushed_ = 0;
    std::uint64_t listed_ = 0;  ///< The same, less a push that is under way.
    bool closed_ = false;
    PipelineStats stats_;
};

}  // namespace yoke::detail
