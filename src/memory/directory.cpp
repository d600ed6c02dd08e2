#include "memory/directory.hpp"

#include <algorithm>

namespace yoke::detail {
namespace {

/// Leaves out what adds nothing to the list: no task, the task itself, or one that ended well.
void add(Tasks& list, const TaskPtr& task, const TaskPtr& self = nullptr) {
    if (!task || task == self || (task->done() && !task->failure)) return;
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

Directory::Directory(std::uint64_t size, std::size_t devices) : size_(size) {
    places_.reserve(devices + 1);
    places_.emplace_back(size, Cell{.current = true});
    while (places_.size() <= devices) places_.emplace_back(size);
}

Region Directory::current(MemoryId place, const Region& region) const {
    return cells(place).where(region, [](const Cell& cell) { return cell.current; });
}

Directory::Parts Directory::current_by_writer(MemoryId place, const Region& region) const {
    Parts parts;
    cells(place).visit(region, [&](Interval run, const Cell& cell) {
        if (!cell.current) return;
        Written* part =
            std::ranges::lower_bound(parts, serial_of(cell.writer), {},
                                     [](const Written& p) { return serial_of(p.writer); });
        if (part == parts.end() || part->writer != cell.writer)
            part = parts.insert(part, {cell.writer});
        part->region.append(run);
    });
    return parts;
}

Tasks Directory::writers(MemoryId place, const Region& region) const {
    Tasks tasks;
    visit_conflicts(place, region, {}, [&](const TaskPtr& task) { add(tasks, task); });
    return tasks;
}

Tasks Directory::users(MemoryId place, const Region& region) const {
    Tasks tasks;
    visit_conflicts(place, {}, region, [&](const TaskPtr& task) { add(tasks, task); });
    return tasks;
}

void Directory::read(MemoryId place, const Region& region, const TaskPtr& task) {
    cells(place).update(region, [&](Cell& cell) {
        add(task->inputs, cell.writer, task);
        add_reader(cell.readers, task);
    });
}

void Directory::write(MemoryId place, const Region& region, const TaskPtr& task) {
    if (region.empty()) return;
    ++revision_;
    if (!task->replica) invalidate(region);
    cells(place).update(region, [&](Cell& cell) {
        add(task->after, cell.writer, task);
        for (const TaskPtr& reader : cell.readers) add(task->after, reader, task);
        cell.current = true;
        cell.writer = task;
        cell.readers.clear();
    });
}

void Directory::relocate(MemoryId place, Interval bytes, const TaskPtr& task) {
    ++revision_;
    cells(place).update(bytes, [&](Cell& cell) {
        if (cell.current && cell.writer && cell.writer->failed()) {
            add_reader(cell.readers, task);  // It stays lost, and spoils nothing else.
            return;
        }
        add(cell.current ? task->inputs : task->after, cell.writer, task);
        cell.writer = task;
    });
}

void Directory::claim(MemoryId place, const Region& region) {
    invalidate(region);
    cells(place).update(region, [](Cell& cell) { cell = {.current = true}; });
}

void Directory::forget(MemoryId place, Interval bytes) {
    ++revision_;
    cells(place).update(bytes, [](Cell& cell) { cell = {}; });
}

void Directory::invalidate(const Region& region) {
    ++revision_;
    for (RegionMap<Cell>& place : places_) {
        place.update(region, [](Cell& cell) { cell.current = false; });
    }
}

void Directory::tidy() {
    const Region all(Interval{0, size_});
    for (RegionMap<Cell>& place : places_) {
        place.update(all, [&](Cell& cell) {
            cell.readers.erase_if([](const TaskPtr& reader) { return reader->done(); });
            if (!cell.writer || !cell.writer->is_settled()) return;
            if (cell.writer->failure && cell.writer->replica) {
                cell.current = false;
                last_failed_copy_ = cell.writer->failure;
            }
            if (!cell.writer->failure || !cell.current) cell.writer = nullptr;
        });
    }
}

}  // namespace yoke::detail
