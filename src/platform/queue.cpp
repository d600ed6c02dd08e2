#include "platform/answer.hpp"
#include "platform/device.hpp"
#include "platform/device_description.hpp"
#include "platform/entry.hpp"
#include "platform/timeline.hpp"

namespace yoke::detail::platform {
namespace {

cl_command_queue create_queue(cl_context handle, cl_device_id device,
                              cl_command_queue_properties properties) {
    Context& context = Context::from(handle);
    require_device(device);
    require((properties & ~known_queue_properties) == 0, CL_INVALID_VALUE,
            "{:#x} holds no properties of OpenCL 1.2", properties & ~known_queue_properties);
    const auto queue = std::make_shared<Queue>(context.shared(), properties);
    Timeline::get().add_queue(queue);
    return queue->publish();
}

void get_queue_info(cl_command_queue handle, cl_command_queue_info name, std::size_t room,
                    void* value, std::size_t* size) {
    const Queue& queue = Queue::from(handle);
    const Answer answer(room, value, size);
    switch (name) {
        case CL_QUEUE_CONTEXT:
            return answer.as<cl_context>(queue.context()->handle());
        case CL_QUEUE_DEVICE:
            return answer.as<cl_device_id>(the_device());
        case CL_QUEUE_REFERENCE_COUNT:
            return answer.as<cl_uint>(queue.count());
        case CL_QUEUE_PROPERTIES:
            return answer.as<cl_command_queue_properties>(queue.properties);
        default:
            refuse_query(name);
    }
}

/// The core starts each command as soon as it can.
void flush_queue(cl_command_queue handle) {
    (void)Queue::from(handle);
}

void finish_queue(cl_command_queue handle) {
    Timeline::get().finish(Queue::from(handle));
}

template <cl_command_type Type>
void enqueue_sync_point(cl_command_queue handle, cl_uint count, const cl_event* waits,
                        cl_event* event) {
    Timeline::get().enqueue(Queue::from(handle), {.type = Type}, {count, waits, event});
}

// These three are of OpenCL 1.1.

void enqueue_marker(cl_command_queue handle, cl_event* event) {
    (void)Queue::from(handle);
    require(event != nullptr, CL_INVALID_VALUE, "a marker needs an event");
    enqueue_sync_point<CL_COMMAND_MARKER>(handle, 0, nullptr, event);
}

void enqueue_barrier(cl_command_queue handle) {
    enqueue_sync_point<CL_COMMAND_BARRIER>(handle, 0, nullptr, nullptr);
}

void enqueue_wait_for_events(cl_command_queue handle, cl_uint count, const cl_event* events) {
    (void)Queue::from(handle);
    require(count > 0 && events != nullptr, CL_INVALID_VALUE, "there are no events to wait for");
    (void)checked_events(count, events, CL_INVALID_EVENT);
    enqueue_sync_point<CL_COMMAND_BARRIER>(handle, count, events, nullptr);
}

}  // namespace

void Queue::on_last_release() {
    Timeline::get().watch(*this);
}

void add_queue_entries(cl_icd_dispatch& table) {
    YOKE_ENTRY(table, clCreateCommandQueue, create_queue);
    YOKE_ENTRY(table, clRetainCommandQueue, Queue::retain_handle);
    YOKE_ENTRY(table, clReleaseCommandQueue, Queue::release_handle);
    YOKE_ENTRY(table, clGetCommandQueueInfo, get_queue_info);
    YOKE_ENTRY(table, clFlush, flush_queue);
    YOKE_ENTRY(table, clFinish, finish_queue);
    YOKE_ENTRY(table, clEnqueueMarkerWithWaitList, enqueue_sync_point<CL_COMMAND_MARKER>);
    YOKE_ENTRY(table, clEnqueueBarrierWithWaitList, enqueue_sync_point<CL_COMMAND_BARRIER>);
    YOKE_ENTRY(table, clEnqueueMarker, enqueue_marker);
    YOKE_ENTRY(table, clEnqueueBarrier, enqueue_barrier);
    YOKE_ENTRY(table, clEnqueueWaitForEvents, enqueue_wait_for_events);
}

}  // namespace yoke::detail::platform
