#include "recovery/exact_writes.hpp"

#include <map>
#include <utility>

#include "issue/launch_job.hpp"
#include "prepare/footprints.hpp"

namespace yoke::detail {

void narrow_failed_writes(RedoHistory& history) {
    // By a record's serial and an array.
    std::map<std::pair<std::uint64_t, const ArrayState*>, Region> exact;
    for (const RedoRecordPtr& record : history.records) {
        const TaskPtr task = record->task.lock();
        const auto writes_all = [](const RedoRecord::Use& use) {
            return use.written.contains(use.array->all());
        };
        if (!task || !task->failure || std::ranges::none_of(record->uses, writes_all)) continue;
        for (const RedoRecord::LaunchPiece& piece : record->pieces) {
            const PreparedLaunch& launch = launch_of(*piece.job);
            const SplitAnalysisPtr analysis = launch.analysis ? launch.analysis : analyse(launch);
            for (std::size_t u = 0; u < piece.uses.size(); ++u) {
                exact[{record->serial, record->uses[piece.uses[u]].array.get()}] |=
                    launch.regions(analysis.get(), u, piece.ids).written;
            }
        }
    }
    for (LoggedWrite& write : history.writes) {
        const auto found = exact.find({write.record, write.array});
        if (found != exact.end()) write.region = write.region & found->second;
    }
}

}  // namespace yoke::detail
