#include "exec/timeline.hpp"

#include <fmt/core.h>

#include "exec/lane.hpp"

namespace yoke::detail {
namespace {

struct Label {
    std::string_view category;
    std::string_view name;
    std::string_view unit{};
    std::uint64_t amount = 0;
};

Label label_of(const Task& task) {
    switch (task.role) {
        case Task::Role::kernel:
            return {"kernel", task.kernel, "items", task.amount};
        case Task::Role::upload:
            return {"transfer", "upload", "bytes", task.amount};
        case Task::Role::download:
            return {"transfer", "download", "bytes", task.amount};
        case Task::Role::send:
            return {"transfer", "send", "bytes", task.amount};
        case Task::Role::receive:
            return {"transfer", "receive", "bytes", task.amount};
        case Task::Role::stage_in:
            return {"host", "stage in", "bytes", task.amount};
        case Task::Role::stage_out:
            return {"host", "stage out", "bytes", task.amount};
        case Task::Role::other:
            break;
    }
    const auto* command = std::get_if<Command>(&task.work);
    if (const auto* copy = std::get_if<Copy>(command))
        return {"memory", "copy", "bytes", copy->source().size()};
    if (const auto* fill = std::get_if<Fill>(command))
        return {"memory", "fill", "bytes", fill->bytes.size()};
    return {"host", "fill, copy or merge"};
}

}  // namespace

void record(const Trace& trace, const Task& task) {
    if (!trace.enabled() || task.failure) return;
    const Lane& lane = *task.lane;
    const Label label = label_of(task);
    trace.record({lane.backend,
                  fmt::format("{} {}", lane.backend != nullptr ? "queue" : "thread", lane.queue),
                  label.category, label.name, task.started, task.seconds, label.unit,
                  label.amount});
}

}  // namespace yoke::detail
