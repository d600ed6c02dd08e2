#include "platform/transfers.hpp"

#include "platform/process.hpp"

namespace yoke::detail::platform {

Interval addresses_of(const void* base, const Box3& box) {
    const auto address = reinterpret_cast<std::uintptr_t>(base);
    return {address + box.hull().begin, address + box.hull().end};
}

void enqueue_read(const Order& order, Memory& memory, const Box3& box, void* to, const Box3& host,
                  cl_bool is_blocking) {
    QueuedCommand command{.type = order.type};
    command.host = {{addresses_of(to, host), HostAccess::Kind::write, memory.state.get()}};
    memory.add_to(command, order.queue);
    require(to != nullptr, CL_INVALID_VALUE, "the pointer is null");
    memory.require_host_access(true, false);
    command.enter = [array = memory.state, box, to, host](Jobs dependencies) {
        return read_box(*Process::get().core, array, box, static_cast<std::byte*>(to), host,
                        std::move(dependencies));
    };
    Timeline::get().enqueue(order.queue, std::move(command), order.events,
                            is_blocking != CL_FALSE ? Blocking::until_ended : Blocking::no);
}

void enqueue_write(const Order& order, Memory& memory, const Box3& box, const void* from,
                   const Box3& host, cl_bool is_blocking) {
    QueuedCommand command{.type = order.type};
    command.host = {{addresses_of(from, host), HostAccess::Kind::read, memory.state.get()}};
    memory.add_to(command, order.queue);
    require(from != nullptr, CL_INVALID_VALUE, "the pointer is null");
    memory.require_host_access(false, true);
    command.enter = [array = memory.state, box, from, host](Jobs dependencies) {
        return write_box(*Process::get().core, array, box, static_cast<const std::byte*>(from),
                         host, std::move(dependencies));
    };
    Timeline::get().enqueue(order.queue, std::move(command), order.events,
                            is_blocking != CL_FALSE ? Blocking::until_taken : Blocking::no);
}

void enqueue_copy(const Order& order, Memory& from, const Box3& read, Memory& to,
                  const Box3& written) {
    QueuedCommand command{.type = order.type};
    from.add_to(command, order.queue);
    to.add_to(command, order.queue);
    Region source = read.region();
    Region target = written.region();
    require(from.state != to.state || (source & target).empty(), CL_MEM_COPY_OVERLAP,
            "the source and the destination overlap");
    command.enter = [from = from.state, source = std::move(source), to = to.state,
                     target = std::move(target)](Jobs dependencies) {
        return copy_region(*Process::get().core, from, source, to, target, std::move(dependencies));
    };
    Timeline::get().enqueue(order.queue, std::move(command), order.events);
}

void enqueue_fill(const Order& order, Memory& memory, const Box3& box, Bytes pattern) {
    QueuedCommand command{.type = order.type};
    memory.add_to(command, order.queue);
    command.enter = [array = memory.state, box, pattern = std::move(pattern)](Jobs dependencies) {
        return fill_region(*Process::get().core, array, box.region(), pattern,
                           std::move(dependencies));
    };
    Timeline::get().enqueue(order.queue, std::move(command), order.events);
}

}  // namespace yoke::detail::platform
