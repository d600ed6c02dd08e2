#include "flow/pipeline/pipeline_state.hpp"

#include <algorithm>
#include <cstring>
#include <ranges>
#include <utility>

#include <fmt/core.h>

#include <yoke/error.hpp>

#include "memory/filling.hpp"
#include "runtime/arrays.hpp"
#include "runtime/launching.hpp"
#include "support/bulk_copy.hpp"
#include "support/internals.hpp"

namespace yoke::detail {
namespace {

constexpr std::size_t max_depth = 1024;
/// One item goes up, one runs and one comes down, while the host has a fourth.
constexpr std::size_t usual_depth = 4;
/// About what a result takes beside its arrays.
constexpr std::uint64_t result_bytes = 16384;

std::size_t depth_for(const StageGraph& graph, const PipelineOptions& options) {
    const std::size_t depth = options.depth.value_or(usual_depth + graph.device_changes());
    if (depth >= 1 && depth <= max_depth) return depth;
    throw ArgumentError(
        fmt::format("a pipeline's depth is {}, but must be from 1 to {}", depth, max_depth));
}

std::uint64_t results_that_fit(const StageGraph& graph) {
    std::uint64_t bytes = result_bytes;
    for (const auto& port : graph.ports()) {
        if (port->kind == Port::Kind::output) bytes += array_bytes(port->type, port->count);
    }
    return host_memory_size() / 2 / bytes;
}

const AnyArray& array_in(const Argument& argument) {
    return std::get<AnyArray>(Internals::value(argument));
}

}  // namespace

PipelineState::PipelineState(std::span<const StagePlan> plans, const PipelineOptions& options)
    : graph_(plans),
      options_(options),
      depth_(depth_for(graph_, options)),
      max_unpopped_(std::max<std::uint64_t>(depth_, results_that_fit(graph_))),
      stats_(graph_) {
    for (const auto& port : graph_.ports()) {
        slots_.emplace_back(graph_.core(), *port, 2 * depth_ + 2);
        latest_.push_back(port->preset);
    }
    for (const StageGraph::Stage& stage : graph_.stages()) {
        in_stage(stage.name, [&] {
            for (const BoundLaunch& step : stage.initialisers) launch_kernel(*graph_.core(), step);
        });
    }
}

AnyArray PipelineState::take_slot(const Port& port) {
    const std::size_t index = graph_.index_of(port);
    const Lock lock(mutex_);
    AnyArray slot = slots_[index].take();
    for (SlotSet* slots : {&unpushed_, &shared_})
        std::erase_if(*slots, [](const auto& handle) { return handle.expired(); });
    shared_.erase(Internals::handle(slot));
    unpushed_.insert(Internals::handle(slot));
    return slot;
}

void PipelineState::share(const ItemContents& item) {
    require_unviewed(item, "the item is copied");
    const Lock lock(mutex_);
    for (const auto& [port, argument] : item) {
        if (port->kind != Port::Kind::input) continue;
        const auto& handle = Internals::handle(array_in(argument));
        if (unpushed_.erase(handle) > 0) shared_.insert(handle);
    }
}

AnyArray PipelineState::slot_to_fill(const Port& port, const ItemContents& item) {
    const auto own = std::ranges::find(item, &port, &ItemContents::value_type::first);
    if (own == item.end()) return take_slot(port);
    const AnyArray& old = array_in(own->second);
    Lock lock(mutex_);
    if (unpushed_.contains(Internals::handle(old))) return old;
    const bool is_shared = shared_.contains(Internals::handle(old));
    lock.unlock();
    AnyArray slot = take_slot(port);
    if (is_shared) {
        const View<const std::byte> bytes = old.read_bytes();
        bulk_copy(slot.overwrite_bytes().data(), bytes.data(), bytes.size());
    }
    return slot;
}

AnyArray PipelineState::slot_with(const Port& port, std::span<const std::byte> bytes) {
    if (bytes.size() != array_bytes(port.type, port.count)) {
        throw ArgumentError(fmt::format("{} has {} elements, but was given {}", describe(port),
                                        port.count, bytes.size() / port.type.size));
    }
    Lock lock(mutex_);
    const std::optional<Argument> latest = latest_[graph_.index_of(port)];
    lock.unlock();
    if (latest &&
        std::memcmp(array_in(*latest).read_bytes().data(), bytes.data(), bytes.size()) == 0)
        return array_in(*latest);
    AnyArray slot = take_slot(port);
    bulk_copy(slot.overwrite_bytes().data(), bytes.data(), bytes.size());
    return slot;
}

void PipelineState::require_unviewed(const ItemContents& given, std::string_view action) const {
    const auto guard = graph_.core()->scheduler.lock();
    for (const auto& [port, argument] : given) {
        if (port->kind != Port::Kind::input) continue;
        const ArrayState& array = *Internals::handle(array_in(argument))->state();
        if (!array.conflicts_with_view(array.all(), {})) continue;
        throw ArgumentError(fmt::format("a view of {} is still live; let it end before {}",
                                        describe(*port), action));
    }
}

ItemContents PipelineState::fill_in(const ItemContents& given) {
    std::vector<std::optional<Argument>> pushed = latest_;
    for (const auto& [port, argument] : given) {
        if (port->is_pushed()) pushed[graph_.index_of(*port)] = argument;
    }
    ItemContents contents;
    for (std::size_t p = 0; p < pushed.size(); ++p) {
        const Port& port = *graph_.ports()[p];
        const std::optional<Argument>& own = pushed[p];
        if (port.is_pushed() && !own)
            throw ArgumentError(
                fmt::format("{} has never been set, so the item has none", describe(port)));
        const bool is_lent = own && !graph_.may_write_input(p);
        contents.emplace_back(&port, is_lent ? *own : Argument(slots_[p].take()));
    }
    latest_ = std::move(pushed);
    for (const auto& [port, argument] : given) {
        if (port->kind == Port::Kind::input) unpushed_.erase(Internals::handle(array_in(argument)));
    }
    return contents;
}

/// The fill is lazy, so it costs nothing where a launch is known to set every element.
void PipelineState::reset(const Port& port, const AnyArray& array) const {
    Core& core = *graph_.core();
    const auto guard = core.scheduler.lock();
    const ArrayPtr& state = Internals::handle(array)->state();
    const Bytes element = port.initial.empty() ? Bytes(1) : port.initial;
    core.scheduler.submit({{state, state->all()}}, [&core, state, element](Job& job) {
        fill(core.transfers, *state, state->all(), {element.data(), element.size()}, job.tasks);
    });
}

/// Unlike a prefetch's, the job has no task that another has too.
JobPtr PipelineState::fetch(const AnyArray& array) const {
    Core& core = *graph_.core();
    const auto guard = core.scheduler.lock();
    const ArrayPtr& state = Internals::handle(array)->state();
    return core.scheduler.submit({{state, {}, state->all()}}, [&core, state](Job& job) {
        core.transfers.make_current_on_host(*state, state->all(), job.tasks);
    });
}

void PipelineState::launch(InFlightItem& item, const ItemContents& given) const {
    Core& core = *graph_.core();
    const auto steps = graph_.steps_for(item.contents);
    for (std::size_t p = 0; p < item.contents.size(); ++p) {
        const auto& [port, argument] = item.contents[p];
        if (!port->is_pushed()) reset(*port, array_in(argument));
        // Only a push changes what was last pushed, and this one holds the others back.
        if (graph_.may_write_input(p)) array_in(argument).copy_from(array_in(*latest_[p]));
    }
    for (std::size_t s = 0; s < graph_.stages().size(); ++s) {
        const StageGraph::Stage& stage = graph_.stages()[s];
        const auto add = [&](JobPtr job) {
            if (options_.serial) core.scheduler.await(*job);
            item.stage_jobs.push_back({s, std::move(job)});
        };
        in_stage(stage.name, [&] {
            for (const BoundLaunch& step : steps[s]) add(launch_kernel(core, step));
        });
        for (const std::size_t port : stage.finished) {
            const AnyArray& array = array_in(item.contents[port].second);
            item.outputs.push_back({graph_.ports()[port], array});
            if (std::ranges::count(given, graph_.ports()[port].get(),
                                   &ItemContents::value_type::first) == 0)
                add(fetch(array));
        }
    }
}

void PipelineState::make_room(Lock& lock) {
    if (options_.threaded)
        changed_.wait(lock, [&] { return closed_ || unpopped_.size() < depth_; });
    if (closed_) throw ArgumentError("the pipeline has been closed, so it takes no more items");
    if (unpopped_.size() >= max_unpopped_) {
        throw ArgumentError(fmt::format(
            "{} results have not been popped, and would soon fill the host's memory; pop them",
            unpopped_.size()));
    }
    while (running_.size() >= depth_) land_oldest(lock);
}

std::uint64_t PipelineState::push(const ItemContents& given) {
    require_unviewed(given, "the push");
    const std::lock_guard pushing(push_mutex_);
    Lock lock(mutex_);
    make_room(lock);
    const auto item = std::make_shared<InFlightItem>();
    item->contents = fill_in(given);
    item->index = pushed_++;
    stats_.item_started();
    const auto start = PipelineStats::Clock::now();
    {
        const Unlocked unlocked(lock);
        Core& core = *graph_.core();
        try {
            launch(*item, given);
        } catch (const std::exception&) {
            item->failure = std::make_shared<Failure>(std::current_exception());
            core.executor.note(item->failure);
        }
        // This also ends its batches, so that it shares no failure with the next item.
        core.executor.flush();
    }
    if (options_.serial) stats_.waited_since(start);
    ++listed_;
    unpopped_.push_back(item);
    running_.push_back(item);
    changed_.notify_all();
    while (options_.serial && !running_.empty()) land_oldest(lock);
    return item->index;
}

void PipelineState::land_oldest(Lock& lock) {
    const InFlightItemPtr item = running_.front();
    const auto start = PipelineStats::Clock::now();
    {
        const Unlocked unlocked(lock);
        // The last usually stands for all the others.
        for (const InFlightItem::StageJob& stage_job : item->stage_jobs | std::views::reverse)
            graph_.core()->scheduler.await(*stage_job.job);
    }
    if (running_.empty() || running_.front() != item) return;  // Another thread was first.
    running_.pop_front();
    stats_.waited_since(start);
    stats_.item_ended();
    for (const InFlightItem::StageJob& stage_job : item->stage_jobs) {
        stats_.add(stage_job.stage, *stage_job.job);
        if (!item->failure) item->failure = stage_job.job->first_failure();
    }
    item->contents.clear();
}

void PipelineState::land_ended(Lock& lock) {
    const auto has_ended = [&](const InFlightItem::StageJob& stage_job) {
        return graph_.core()->scheduler.poll(*stage_job.job);
    };
    while (!running_.empty() &&
           std::ranges::all_of(running_.front()->stage_jobs | std::views::reverse, has_ended)) {
        land_oldest(lock);
    }
}

PipelineState::InFlightItemPtr PipelineState::take_result() {
    if (!has_result()) return nullptr;
    InFlightItemPtr item = std::move(unpopped_.front());
    unpopped_.pop_front();
    changed_.notify_all();
    return item;
}

std::shared_ptr<const InFlightItem> PipelineState::pop() {
    Lock lock(mutex_);
    const auto is_finished = [&] { return closed_ && listed_ == pushed_; };
    while (!has_result()) {
        if (!running_.empty()) {
            land_oldest(lock);
        } else if (options_.threaded && !is_finished()) {
            changed_.wait(lock);
        } else {
            break;
        }
    }
    return take_result();
}

std::shared_ptr<const InFlightItem> PipelineState::try_pop() {
    Lock lock(mutex_);
    if (!has_result()) land_ended(lock);
    return take_result();
}

std::vector<std::shared_ptr<const InFlightItem>> PipelineState::drain() {
    std::vector<std::shared_ptr<const InFlightItem>> items;
    Lock lock(mutex_);
    for (const std::uint64_t end = listed_; !unpopped_.empty() && unpopped_.front()->index < end;) {
        if (has_result()) {
            items.push_back(take_result());
        } else {
            land_oldest(lock);
        }
    }
    return items;
}

void PipelineState::close() {
    const Lock lock(mutex_);
    closed_ = true;
    changed_.notify_all();
}

std::size_t PipelineState::size() {
    const Lock lock(mutex_);
    return unpopped_.size();
}

PipelineReport PipelineState::report() {
    Lock lock(mutex_);
    land_ended(lock);
    return stats_.report();
}

}  // namespace yoke::detail
