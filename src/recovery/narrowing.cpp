#include "recovery/narrowing.hpp"

#include <map>
#include <set>

#include "issue/launch_job.hpp"
#include "prepare/footprints.hpp"

namespace yoke::detail {
namespace {

void narrow(RedoRecord& record) {
    std::vector<Region> written(record.uses.size());
    for (const RedoRecord::LaunchPiece& piece : record.pieces) {
        const PreparedLaunch& launch = launch_of(*piece.job);
        const SplitAnalysisPtr split = launch.analysis ? launch.analysis : analyse(launch);
        for (std::size_t u = 0; u < piece.uses.size(); ++u)
            written[piece.uses[u]] |= launch.regions(split.get(), u, piece.ids).written;
    }
    for (std::size_t u = 0; u < written.size(); ++u) {
        RedoRecord::Use& use = record.uses[u];
        use.unchanged = use.written - written[u];
        use.written -= use.unchanged;
    }
}

}  // namespace

void narrow_writes(RedoHistory& history) {
    std::map<std::pair<std::uint64_t, const ArrayState*>, const Region*> unchanged;
    for (const RedoRecordPtr& record : history.records) {
        if (record->pieces.empty()) continue;
        narrow(*record);
        for (const RedoRecord::Use& use : record->uses)
            unchanged[{record->serial, use.array.get()}] = &use.unchanged;
    }
    for (LoggedWrite& write : history.writes) {
        const auto found = unchanged.find({write.record, write.array});
        if (found != unchanged.end()) write.region -= *found->second;
    }
}

void keep_only_unchanged(RedoHistory& history) {
    std::set<const ArrayState*> arrays;
    for (const RedoRecordPtr& record : history.records) {
        for (const RedoRecord::Use& use : record->uses) {
            if (record->has_failed() && !use.unchanged.empty()) arrays.insert(use.array.get());
        }
    }
    const auto is_kept = [&](const RedoRecord::Use& use) {
        return arrays.contains(use.array.get());
    };
    std::erase_if(history.records, [&](const RedoRecordPtr& record) {
        return std::ranges::none_of(record->uses, is_kept);
    });
    for (const RedoRecordPtr& record : history.records) {
        for (RedoRecord::Use& use : record->uses) {
            if (!is_kept(use)) use.needed = use.filled = {};
        }
    }
}

}  // namespace yoke::detail
