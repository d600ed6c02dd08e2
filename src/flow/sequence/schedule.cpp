#include "flow/sequence/schedule.hpp"

#include <algorithm>
#include <set>

#include "prepare/footprints.hpp"
#include "runtime/arrays.hpp"
#include "support/internals.hpp"

namespace yoke::detail {

Schedule::Schedule(const Recording& recording, const Cycle& cycle, bool may_fold) {
    Core& core = *recording.core();
    // First, so that a resize on another thread outdates all that follows.
    note_arrays(recording);
    if (core.check) obstacle_ = "each launch is being checked";
    if (!may_fold) obstacle_ = "folding is turned off";

    std::vector<FoldFacts> surveys;
    for (const BoundLaunch& step : recording.steps()) {
        const auto launch = core.launcher.prepare(step, Scrutiny::usual).launch;
        if (obstacle_.empty()) surveys.push_back(survey(step, *launch));
        if (&step == &recording.steps().back() && launch->items() > 0)
            account_.arguments = explain_split(*launch).arguments;
    }
    if (recording.steps().size() == 1) account_.kernel = recording.steps()[0].kernel->name;
    if (!surveys.empty()) {
        find_folds(recording, cycle, surveys);
    } else {
        stretches_.push_back({0, recording.steps().size()});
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
                          const std::vector<FoldFacts>& surveys) {
    std::vector<Link> links;
    for (const BoundLaunch& step : cycle.steps())
        links.push_back({&step, &surveys[links.size() % surveys.size()]});

    const Chain round = Chain(links).first(surveys.size());
    for (std::size_t first = 0; first < round.size(); first += stretches_.back().count) {
        StepRange stretch{first};
        for (; first + stretch.count < round.size(); ++stretch.count) {
            const std::string why = obstacle_to_folding(round.subspan(first, stretch.count + 1));
            if (why.empty()) continue;
            if (obstacle_.empty()) obstacle_ = why;
            break;
        }
        if (stretch.count > 1) {
            stretch.fold = std::make_unique<Fold>(recording.core(),
                                                  round.subspan(first, stretch.count), false);
        }
        stretches_.push_back(std::move(stretch));
    }

    // A cycle that does not close is too long to fold.
    if (obstacle_.empty()) obstacle_ = obstacle_to_folding(links);
    if (obstacle_.empty()) repeat_ = std::make_unique<Fold>(recording.core(), links, true);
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
