#pragma once

// What the commands on buffers and on images have in common, once their boxes are known.

#include "platform/memory.hpp"
#include "platform/timeline.hpp"

namespace yoke::detail::platform {

/// Where a command goes, and what it is.
struct Order {
    Queue& queue;
    cl_command_type type;
    EventArguments events;
};

// These throw ApiError.

/// `host` is counted from the pointer.
void enqueue_read(const Order& order, Memory& memory, const Box3& box, void* to, const Box3& host,
                  cl_bool is_blocking);
void enqueue_write(const Order& order, Memory& memory, const Box3& box, const void* from,
                   const Box3& host, cl_bool is_blocking);
void enqueue_copy(const Order& order, Memory& from, const Box3& read, Memory& to,
                  const Box3& written);
void enqueue_fill(const Order& order, Memory& memory, const Box3& box, Bytes pattern);

/// The client's memory that a box lies within.
[[nodiscard]] Interval addresses_of(const void* base, const Box3& box);

}  // namespace yoke::detail::platform
