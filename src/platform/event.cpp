#include "platform/answer.hpp"
#include "platform/entry.hpp"
#include "platform/timeline.hpp"

namespace yoke::detail::platform {
namespace {

cl_event create_user_event(cl_context context) {
    return std::make_shared<ClientEvent>(Context::from(context).shared(), nullptr, CL_COMMAND_USER)
        ->publish();
}

void set_user_event_status(cl_event handle, cl_int status) {
    // A callback may release it.
    const EventPtr event = ClientEvent::from(handle).shared();
    require(!event->queue, CL_INVALID_EVENT, "it is a command's event, and no user event");
    require(status <= CL_COMPLETE, CL_INVALID_VALUE,
            "the status is {}, but must be CL_COMPLETE or negative", status);
    Timeline::get().set_user_event(*event, status);
}

void wait_for_events(cl_uint count, const cl_event* handles) {
    require(count > 0 && handles != nullptr, CL_INVALID_VALUE, "there are no events to wait for");
    const std::vector<EventPtr> events = checked_events(count, handles, CL_INVALID_EVENT);
    for (const EventPtr& event : events) require_same_context(*events.front(), *event);
    Timeline::get().wait(events);
}

void set_event_callback(cl_event handle, cl_int status,
                        void(CL_CALLBACK* function)(cl_event, cl_int, void*), void* user_data) {
    const EventPtr event = ClientEvent::from(handle).shared();
    require(function != nullptr, CL_INVALID_VALUE, "the callback is null");
    require(status >= CL_COMPLETE && status <= CL_SUBMITTED, CL_INVALID_VALUE,
            "the status is {}, but must be CL_SUBMITTED, CL_RUNNING or CL_COMPLETE", status);
    Timeline::get().add_callback(*event, {status, function, user_data});
}

void get_event_info(cl_event handle, cl_event_info name, std::size_t room, void* value,
                    std::size_t* size) {
    ClientEvent& event = ClientEvent::from(handle);
    const Answer answer(room, value, size);
    switch (name) {
        case CL_EVENT_COMMAND_QUEUE:
            return answer.as<cl_command_queue>(event.queue ? event.queue->handle() : nullptr);
        case CL_EVENT_CONTEXT:
            return answer.as<cl_context>(event.context()->handle());
        case CL_EVENT_COMMAND_TYPE:
            return answer.as<cl_command_type>(event.type);
        case CL_EVENT_COMMAND_EXECUTION_STATUS:
            return answer.as<cl_int>(Timeline::get().status(event));
        case CL_EVENT_REFERENCE_COUNT:
            return answer.as<cl_uint>(event.count());
        default:
            refuse_query(name);
    }
}

void get_profiling_info(cl_event handle, cl_profiling_info name, std::size_t room, void* value,
                        std::size_t* size) {
    ClientEvent& event = ClientEvent::from(handle);
    require(event.queue && event.queue->is_profiled(), CL_PROFILING_INFO_NOT_AVAILABLE,
            "the event is not of a queue with CL_QUEUE_PROFILING_ENABLE");
    require(Timeline::get().status(event) == CL_COMPLETE, CL_PROFILING_INFO_NOT_AVAILABLE,
            "the command has not completed");
    const Answer answer(room, value, size);
    switch (name) {
        case CL_PROFILING_COMMAND_QUEUED:
            return answer.as<cl_ulong>(event.times.queued);
        case CL_PROFILING_COMMAND_SUBMIT:
            return answer.as<cl_ulong>(event.times.submitted);
        case CL_PROFILING_COMMAND_START:
            return answer.as<cl_ulong>(event.times.start);
        case CL_PROFILING_COMMAND_END:
            return answer.as<cl_ulong>(event.times.end);
        default:
            refuse_query(name);
    }
}

}  // namespace

void add_event_entries(cl_icd_dispatch& table) {
    YOKE_ENTRY(table, clCreateUserEvent, create_user_event);
    YOKE_ENTRY(table, clSetUserEventStatus, set_user_event_status);
    YOKE_ENTRY(table, clWaitForEvents, wait_for_events);
    YOKE_ENTRY(table, clSetEventCallback, set_event_callback);
    YOKE_ENTRY(table, clRetainEvent, ClientEvent::retain_handle);
    YOKE_ENTRY(table, clReleaseEvent, ClientEvent::release_handle);
    YOKE_ENTRY(table, clGetEventInfo, get_event_info);
    YOKE_ENTRY(table, clGetEventProfilingInfo, get_profiling_info);
}

}  // namespace yoke::detail::platform
