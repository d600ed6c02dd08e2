#pragma once

#include <cstddef>
#include <deque>
#include <memory>

#include <yoke/array.hpp>

#include "prepare/port.hpp"

namespace yoke::detail {

/// A new array for one item's contents of a port.
[[nodiscard]] AnyArray make_slot(const std::shared_ptr<Core>& core, const Port& port);

/// The arrays of one port. Each is used again once no item, result or view has a handle to it, so
/// that its buffers and its pins are too.
class Slots {
public:
    /// It keeps track of the latest `most` arrays.
    Slots(std::shared_ptr<Core> core, const Port& port, std::size_t max_slots)
        : core_(std::move(core)), port_(&port), max_slots_(max_slots) {}

    /// One that nothing else uses, with any contents. The scheduler's lock must not be held.
    [[nodiscard]] AnyArray take();

private:
    std::shared_ptr<Core> core_;
    const Port* port_;
    std::size_t max_slots_;
    std::deque<AnyArray> arrays_;
};

}  // namespace yoke::detail
