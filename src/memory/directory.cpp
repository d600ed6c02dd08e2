#include "memory/directory.hpp"

#include <algorithm>
#include <atomic>

namespace yoke::detail {
namespace {

/// Leaves out what adds nothing to the list: no task, the task itself, or one that ended well.
void add(Tasks& list, const TaskPtr& task, const TaskPtr& self = nullptr) {
    if (!task || task == self || task->succeeded()) return;
    if (std::find(list.rbegin(), list.rend(), task) == list.rend()) list.push_back(task);
}

std::uint64_t serial_of(const TaskPtr& task) {
    return task ? task->serial : 0;
}

void add_reader(Tasks& readers, const TaskPtr& task) {
    readers.erase_if([&](const TaskPtr& reader) { return reader->lane == task->lane; });
    readers.push_back(task);
}

}  // namespace

Directory::Directory(std::uint64_t size, std::size_t devices, bool is_on_host)
    : size_(size), filled_(size, !is_on_host) {
    memories_.reserve(devices + 1);
    memories_.emplace_back(size, Cell{.current = is_on_host});
    while (memories_.size() <= devices) memories_.emplace_back(size);
}

Directory::Parts Directory::current_by_writer(MemoryId memory, const Region& region) const {
    Parts parts;
    const TaskPtr none;
    const auto part_for = [&](const Cell& cell) {
        const TaskPtr& writer = cell.writer && !cell.writer->succeeded() ? cell.writer : none;
        Written* part = std::ranges::lower_bound(
            parts, serial_of(writer), {}, [](const Written& p) { return serial_of(p.writer); });
        return part != parts.end() && part->writer == writer ? part : parts.insert(part, {writer});
    };
    // The many rows of a streamed piece mostly have one writer, and need not be gone through.
    if (region.runs().size() >= min_rows_for_pitch) {
        cells(memory).visit_values(region, [&](const Cell& cell) {
            if (cell.current) part_for(cell);
        });
        if (parts.size() == 1) parts.back().region = current(memory, region);
        if (parts.size() <= 1) return parts;
        parts.clear();
    }
    cells(memory).visit(region, [&](Interval run, const Cell& cell) {
        if (cell.current) part_for(cell)->region.append(run);
    });
    return parts;
}

Tasks Directory::writers(MemoryId memory, const Region& region) const {
    Tasks tasks;
    visit_conflicts(memory, region, {}, [&](const TaskPtr& task) { add(tasks, task); });
    return tasks;
}

Tasks Directory::users(MemoryId memory, const Region& region) const {
    Tasks tasks;
    visit_conflicts(memory, {}, region, [&](const TaskPtr& task) { add(tasks, task); });
    return tasks;
}

/// No other memory can have what the batch wrote, since a copy would have closed it.
bool Directory::has_on_record(const Task& batch, MemoryId memory, const Region& read,
                              const Region& written) const {
    const auto is_writer = [&](const Cell& cell) {
        return cell.current && cell.writer.get() == &batch;
    };
    const auto is_user = [&](const Cell& cell) {
        return is_writer(cell) ||
               (cell.current && serial_of(cell.writer) < batch.serial &&
                std::ranges::find(cell.readers, &batch, &TaskPtr::get) != cell.readers.end());
    };
    return cells(memory).all_of(written, is_writer) && cells(memory).all_of(read, is_user);
}

void Directory::read(MemoryId memory, const Region& region, const TaskPtr& task) {
    changes_ += region.runs().size();
    cells(memory).update(region, [&](Cell& cell) {
        add(task->inputs, cell.writer, task);
        add_reader(cell.readers, task);
    });
}

void Directory::write(MemoryId memory, const Region& region, const TaskPtr& task) {
    if (region.empty()) return;
    changes_ += region.runs().size();
    if (!task->replica) invalidate(region, false);
    cells(memory).update(region, [&](Cell& cell) {
        add(task->after, cell.writer, task);
        for (const TaskPtr& reader : cell.readers) add(task->after, reader, task);
        cell.current = true;
        cell.writer = task;
        cell.readers.clear();
    });
}

void Directory::relocate(MemoryId memory, Interval bytes, const TaskPtr& task) {
    cells(memory).update(bytes, [&](Cell& cell) {
        if (cell.current && cell.writer && cell.writer->failed()) {
            add_reader(cell.readers, task);  // It stays lost, and spoils nothing else.
            return;
        }
        add(cell.current ? task->inputs : task->after, cell.writer, task);
        // That closes a batch which is on record as a reader, but does not hold the new buffer.
        for (const TaskPtr& reader : cell.readers) add(task->after, reader, task);
        cell.writer = task;
    });
}

void Directory::claim(MemoryId memory, const Region& region) {
    invalidate(region, false);
    cells(memory).update(region, [](Cell& cell) { cell = {.current = true}; });
}

void Directory::fill(const Region& region) {
    invalidate(region, true);
}

void Directory::forget_pattern() {
    filled_ = RegionMap<bool>(size_, false);
}

void Directory::adopt_filled(MemoryId memory) {
    cells(memory).update(filled(Interval{0, size_}), [](Cell& cell) { cell = {.current = true}; });
}

void Directory::forget(MemoryId memory, Interval bytes) {
    cells(memory).update(bytes, [](Cell& cell) { cell = {}; });
}

std::uint64_t Directory::version() {
    static std::atomic<std::uint64_t> last = 0;
    if (version_ == 0) version_ = ++last;
    return version_;
}

void Directory::invalidate(const Region& region, bool is_filled) {
    version_ = 0;
    // What was lost may have been overwritten.
    if (has_losses_) changes_ += min_changes_between_sweeps;
    if (!filled_.all_of(region, [&](bool value) { return value == is_filled; }))
        filled_.update(region, [&](bool& value) { value = is_filled; });
    for (RegionMap<Cell>& memory : memories_)
        memory.update(region, [](Cell& cell) { cell.current = false; });
}

void Directory::sweep(std::uint64_t failure_epoch) {
    const Region all(Interval{0, size_});
    has_losses_ = false;
    std::size_t parts = 0;
    for (RegionMap<Cell>& memory : memories_) {
        memory.update(all, [&](Cell& cell) {
            cell.readers.erase_if([](const TaskPtr& reader) { return reader->done(); });
            if (!cell.writer || !cell.writer->is_settled()) return;
            if (cell.writer->failure && cell.writer->replica) {
                cell.current = false;
                last_failed_copy_ = cell.writer->failure;
            }
            if (!cell.writer->failure || !cell.current) cell.writer = nullptr;
            has_losses_ = has_losses_ || cell.writer;
        });
        parts += memory.segment_count();
    }
    failure_epoch_ = failure_epoch;
    changes_ = 0;
    changes_between_sweeps_ = std::max<std::uint64_t>(parts / 2, min_changes_between_sweeps);
}

}  // namespace yoke::detail
