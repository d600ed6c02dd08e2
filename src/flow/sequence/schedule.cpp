#include "flow/sequence/schedule.hpp"

#include <algorithm>
#include <set>

#include "prepare/footprints.hpp"
#include "runtime/arrays.hpp"
#include "support/internals.hpp"

namespace yoke::detail {

Schedule::Schedule(const Recording& recording, const Cycle& cycle, std::uint64_t round,
                   bool may_fold) {
    Core& core = *recording.core();
    // First, so that a resize on another thread outdates all that follows.
    note_arrays(recording);
    if (core.check) unfolded_reason_ = "each launch is being checked";
    if (!may_fold) unfolded_reason_ = "folding is turned off";

    std::vector<FoldFacts> all_facts;
    std::vector<BoundLaunch> scratch;
    const std::span<const BoundLaunch> steps =
        recording.numbered(recording.steps(), round, scratch);
    for (std::size_t s = 0; s < steps.size(); ++s) {
        const auto launch = core.launcher.prepare(steps[s], Scrutiny::usual).launch;
        if (unfolded_reason_.empty())
            all_facts.push_back(fold_facts_of(steps[s], *launch, recording.counters(s)));
        if (s + 1 == steps.size() && launch->items() > 0)
            account_.arguments = explain_split(*launch).arguments;
    }
    // A swap may bring a kernel a part at an offset that it cannot take.
    for (std::size_t r = 1; r < cycle.rounds() && recording.swaps().has_parts(); ++r) {
        for (const BoundLaunch& step : recording.numbered(cycle.round(r), round, scratch))
            (void)core.launcher.prepare(step, Scrutiny::usual);
    }
    if (recording.steps().size() == 1) account_.kernel = recording.steps()[0].kernel->name;
    if (!all_facts.empty()) {
        find_folds(recording, cycle, all_facts);
    } else {
        ranges_.push_back({0, recording.steps().size()});
    }
}

void Schedule::note_arrays(const Recording& recording) {
    const auto guard = recording.core()->scheduler.lock();
    std::set<const ArrayHandle*> known;
    for (const BoundLaunch& step : recording.steps()) {
        for (std::size_t i = 0; i < step.bindings.size(); ++i) {
            const AnyArray* array = step.array(i);
            if (array == nullptr) continue;
            const ArrayHandle& handle = *Internals::handle(*array);
            if (handle.is_released()) refuse(*step.kernel, i, "the array has been released");
            if (known.insert(&handle).second) arrays_.push_back({*array, handle.state()->size});
        }
    }
}

/// Swaps only rename like arrays, so what holds of the first round holds of each.
void Schedule::find_folds(const Recording& recording, const Cycle& cycle,
                          const std::vector<FoldFacts>& all_facts) {
    std::vector<Link> links;
    for (const BoundLaunch& step : cycle.steps())
        links.push_back({&step, &all_facts[links.size() % all_facts.size()]});

    const Chain round = Chain(links).first(all_facts.size());
    for (std::size_t first = 0; first < round.size(); first += ranges_.back().count) {
        StepRange range{first};
        for (; first + range.count < round.size(); ++range.count) {
            const std::string why = unfoldable_reason(round.subspan(first, range.count + 1));
            if (why.empty()) continue;
            if (unfolded_reason_.empty()) unfolded_reason_ = why;
            break;
        }
        if (range.count > 1) {
            range.fold = std::make_unique<Fold>(recording.core(), round.subspan(first, range.count),
                                                std::nullopt);
        }
        ranges_.push_back(std::move(range));
    }

    // A cycle that does not close is too long to fold.
    if (unfolded_reason_.empty()) unfolded_reason_ = unfoldable_reason(links);
    if (unfolded_reason_.empty())
        repeat_ = std::make_unique<Fold>(recording.core(), links, cycle.rounds());
}

bool Schedule::is_current() const {
    return std::ranges::all_of(arrays_, [](const Sized& sized) {
        const ArrayHandle& handle = *Internals::handle(sized.array);
        return !handle.is_released() && handle.state()->size == sized.bytes;
    });
}

bool Schedule::has_views() const {
    return std::ranges::any_of(arrays_, [](const Sized& sized) {
        const ArrayHandle& handle = *Internals::handle(sized.array);
        return !handle.is_released() && !handle.state()->views.empty();
    });
}

}  // namespace yoke::detail
