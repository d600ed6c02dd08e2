#include "issue/refinement.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

namespace yoke::detail {
namespace {

/// To fetch a byte of a table and find its bounds.
constexpr double table_byte_seconds = 0.5e-9;
/// A table that failed work was to write may be there once that has been redone.
constexpr int max_table_attempts = 2;

}  // namespace

Refinement::Refinement(TransferManager& transfers, PreparedLaunchPtr launch, ArrayList tables,
                       Workload* payer)
    : transfers_(&transfers),
      launch_(std::move(launch)),
      tables_(std::move(tables)),
      payer_(payer) {}

std::vector<TableContents> Refinement::versions() const {
    std::vector<TableContents> all;
    for (const ArrayPtr& table : tables_)
        all.push_back({.version = table ? table->directory.version() : 0});
    return all;
}

/// Bounds that would serve one launch alone seldom repay the wait for the tables.
bool Refinement::are_tables_worth_reading() {
    if (payer_ == nullptr) return true;
    double seconds = 0;
    bool are_new = false;
    for (const ArrayPtr& table : tables_) {
        if (!table) continue;
        seconds += table_byte_seconds * static_cast<double>(table->size);
        const std::uint64_t version = table->directory.version();
        are_new = std::exchange(table->version_as_table, version) != version || are_new;
    }
    return seconds < payer_->refinement_budget && !(are_new && payer_->has_measured());
}

Wait Refinement::step(Tasks& tasks) {
    if (payer_ != nullptr) payer_->refinement_budget -= std::exchange(seconds_, 0);
    if (result_) return {};

    if (!tables_.empty()) {
        result_ = find_refined(*launch_, versions());
        if (result_) return {};
        if (attempts_++ == max_table_attempts || !are_tables_worth_reading()) tables_.clear();
    }
    if (tables_.empty()) {
        result_ = find_refined(*launch_);
        if (result_) return {};
        if (!launch_->analysis->may_be_splittable ||
            (payer_ != nullptr && payer_->refinement_budget <= 0))
            return {};
    }

    std::vector<TableContents> contents = versions();
    Tasks arrivals;
    for (std::size_t u = 0; u < tables_.size(); ++u) {
        if (!tables_[u]) continue;
        ArrayState& table = *tables_[u];
        transfers_->tracker().tidy(table);
        transfers_->make_current_on_host(table, table.all(), tasks);
        for (const TaskPtr& writer : table.directory.writers(MemoryId::host, table.all()))
            arrivals.push_back(writer);
        contents[u].data = table.host_data();
    }
    return [this, arrivals, contents] {
        const auto start = std::chrono::steady_clock::now();
        transfers_->executor().wait(arrivals);
        if (std::ranges::none_of(arrivals, &Task::failed)) result_ = refine(*launch_, contents);
        seconds_ = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    };
}

ArrayList tables_of(const SplitAnalysis& split, const ArrayList& arrays) {
    ArrayList tables;
    for (std::size_t u = 0; u < arrays.size() && split.has_tables(); ++u)
        tables.push_back(split.uses[u].is_table ? arrays[u] : nullptr);
    return tables;
}

std::vector<TableContents> tables_at_rest(const ArrayList& tables) {
    std::vector<TableContents> contents(tables.size());
    for (std::size_t u = 0; u < tables.size(); ++u) {
        if (!tables[u]) continue;
        ArrayState& table = *tables[u];
        const auto writes_it = [&](const DeferredPtr& deferred) {
            return std::ranges::any_of(deferred->uses, [&](const Operation::Use& use) {
                return use.array == tables[u] && !use.written.empty();
            });
        };
        if (table.has_writing_view() || std::ranges::any_of(table.deferred, writes_it) ||
            !table.directory.is_current(MemoryId::host, table.all()) ||
            !table.directory.writers(MemoryId::host, table.all()).empty())
            return {};
        contents[u] = {table.host_data(), table.directory.version()};
    }
    return contents;
}

}  // namespace yoke::detail
