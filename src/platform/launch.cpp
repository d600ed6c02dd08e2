#include <algorithm>
#include <limits>

#include "platform/entry.hpp"
#include "platform/kernel.hpp"
#include "platform/process.hpp"
#include "platform/timeline.hpp"
#include "prepare/eligibility.hpp"
#include "runtime/arrays.hpp"
#include "runtime/launching.hpp"
#include "support/internals.hpp"

namespace yoke::detail::platform {
namespace {

void require_group(const KernelObject& kernel, std::size_t dimensions, const Sizes& size,
                   const Sizes& group) {
    const Process& process = Process::get();
    const DeviceInfo& lead = process.core->table.info(process.lead);
    for (std::size_t d = 0; d < dimensions; ++d) {
        require(group[d] <= lead.max_group_sizes[d], CL_INVALID_WORK_ITEM_SIZE,
                "the group size is {} in dimension {}, and the limit there is {}", group[d], d,
                lead.max_group_sizes[d]);
        require(group[d] > 0 && size[d] % group[d] == 0, CL_INVALID_WORK_GROUP_SIZE,
                "a group size of {} does not divide the range of {} in dimension {}", group[d],
                size[d], d);
    }
    require(product(group) <= kernel.built.max_group_size, CL_INVALID_WORK_GROUP_SIZE,
            "a group has {} items, and the limit of kernel '{}' is {}", product(group),
            kernel.built.name, kernel.built.max_group_size);
}

Range checked_range(const KernelObject& kernel, cl_uint dimensions, const std::size_t* offsets,
                    const std::size_t* sizes, const std::size_t* groups) {
    require(dimensions >= 1 && dimensions <= 3, CL_INVALID_WORK_DIMENSION,
            "the range has {} dimensions, but must have 1 to 3", dimensions);
    require(sizes != nullptr, CL_INVALID_GLOBAL_WORK_SIZE, "the range is null");
    const auto padded = [&](const std::size_t* values, std::uint64_t rest) {
        Sizes all{rest, rest, rest};
        if (values != nullptr) std::copy_n(values, dimensions, all.begin());
        return all;
    };
    const Sizes size = padded(sizes, 1);
    const Sizes offset = padded(offsets, 0);
    for (std::size_t d = 0; d < dimensions; ++d) {
        require(size[d] > 0, CL_INVALID_GLOBAL_WORK_SIZE, "the range is 0 in dimension {}", d);
        require(offset[d] <= std::numeric_limits<std::size_t>::max() - size[d],
                CL_INVALID_GLOBAL_OFFSET, "the range ends past the largest id in dimension {}", d);
    }
    const Sizes group = padded(groups, 1);
    const Sizes& required = kernel.built.required_group;
    if (required[0] != 0 && (groups == nullptr || group != required))
        fail(CL_INVALID_WORK_GROUP_SIZE, "kernel '{}' must be given a group size of {}",
             kernel.built.name, describe_sizes(required, 1));
    if (groups != nullptr) require_group(kernel, dimensions, size, group);

    Range range(size[0]);
    if (dimensions == 2) range = Range(size[0], size[1]);
    if (dimensions == 3) range = Range(size[0], size[1], size[2]);
    if (offsets != nullptr) range = range.offset(offset[0], offset[1], offset[2]);
    return groups != nullptr ? range.group(group[0], group[1], group[2]) : range;
}

/// A launch with its arguments as they were when it was enqueued.
class Launch {
public:
    Launch(KernelObject& kernel, const Range& range, const Queue& queue, QueuedCommand& command) {
        const std::shared_ptr<Core>& core = Process::get().core;
        bound_.range = range;
        bound_.allowed.assign(core->devices.size(), true);
        bound_.is_lenient = true;
        bound_.bindings.reserve(kernel.arguments.size());
        for (std::size_t i = 0; i < kernel.arguments.size(); ++i) {
            const KernelObject::Value& argument = kernel.arguments[i];
            const Parameter& parameter = kernel.signature.parameters[i];
            if (const auto* value = std::get_if<KernelArgument>(&argument)) {
                bound_.bindings.emplace_back(*value);
            } else if (std::holds_alternative<KernelObject::NullBuffer>(argument)) {
                add_array(handle_to(core, make_array(*core, ElementType::of(Scalar::u8), 0)));
            } else {
                const auto* const given = std::get_if<std::weak_ptr<Memory>>(&argument);
                const std::shared_ptr<Memory> memory = given != nullptr ? given->lock() : nullptr;
                require(memory != nullptr, CL_INVALID_KERNEL_ARGS,
                        "argument '{}' of kernel '{}' {}", parameter.name, kernel.built.name,
                        given != nullptr ? "has been released" : "is not set");
                memory->add_to(command, queue);
                add_memory(*memory, parameter);
            }
        }
        bound_.kernel = kernel.state();
    }

    void have_timed() { bound_.is_timed = true; }

    JobPtr operator()(Jobs dependencies) const {
        Process& process = Process::get();
        Core& core = *process.core;
        for (const StandIn& each : stand_ins_) {
            (void)copy_region(core, each.buffer, each.bytes, each.image, each.image->all(),
                              dependencies);
        }
        JobPtr last = launch_admitted(core, bound_, std::move(dependencies));
        process.report.add(last);
        for (const StandIn& each : stand_ins_) {
            if (each.is_written)
                last = copy_region(core, each.image, each.image->all(), each.buffer, each.bytes,
                                   {last});
        }
        return last;
    }

private:
    /// See Memory::Pixels.
    struct StandIn {
        ArrayPtr buffer;
        Interval bytes;
        ArrayPtr image;
        bool is_written;
    };

    ArrayArgument& add_array(const AnyArray& array) {
        return bound_.bindings.emplace_back().emplace<ArrayArgument>(array, Declaration());
    }

    void add_memory(const Memory& memory, const Parameter& parameter) {
        if (!memory.parent) {
            add_array(memory.array);
        } else if (!memory.pixels) {
            add_array(memory.array).slice = memory.bytes;
        } else {
            const AnyArray& image = memory.pixels->stand_in;
            add_array(image);
            stand_ins_.push_back({memory.state, memory.bytes, Internals::handle(image)->state(),
                                  !parameter.is_const});
        }
    }

    BoundLaunch bound_;
    std::vector<StandIn> stand_ins_;
};

template <cl_command_type Type>
void enqueue_range(cl_command_queue queue_handle, cl_kernel kernel_handle, cl_uint dimensions,
                   const std::size_t* offsets, const std::size_t* sizes, const std::size_t* groups,
                   cl_uint count, const cl_event* waits, cl_event* event) {
    Queue& queue = Queue::from(queue_handle);
    KernelObject& kernel = KernelObject::from(kernel_handle);
    require_same_context(queue, kernel);
    QueuedCommand command{.type = Type};
    Launch launch(kernel, checked_range(kernel, dimensions, offsets, sizes, groups), queue,
                  command);
    if (event != nullptr && queue.is_profiled()) launch.have_timed();
    command.enter = std::move(launch);
    Timeline::get().enqueue(queue, std::move(command), {count, waits, event});
}

void enqueue_task(cl_command_queue queue, cl_kernel kernel, cl_uint count, const cl_event* waits,
                  cl_event* event) {
    constexpr std::size_t one = 1;
    enqueue_range<CL_COMMAND_TASK>(queue, kernel, 1, nullptr, &one, &one, count, waits, event);
}

}  // namespace

void add_launch_entries(cl_icd_dispatch& table) {
    YOKE_ENTRY(table, clEnqueueNDRangeKernel, enqueue_range<CL_COMMAND_NDRANGE_KERNEL>);
    YOKE_ENTRY(table, clEnqueueTask, enqueue_task);
}

}  // namespace yoke::detail::platform
