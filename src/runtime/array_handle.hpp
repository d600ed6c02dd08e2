#pragma once

#include <memory>
#include <string_view>

#include <yoke/array.hpp>

#include "runtime/core.hpp"

namespace yoke::detail {

/// What the copies of an Array share. A wrap ends when this does; queued work holds only the state.
class ArrayHandle {
public:
    ArrayHandle(std::shared_ptr<Core> core, ArrayPtr state)
        : core_(std::move(core)), type_(state->type), state_(std::move(state)) {}
    ArrayHandle(const ArrayHandle&) = delete;
    ArrayHandle& operator=(const ArrayHandle&) = delete;
    ~ArrayHandle();

    [[nodiscard]] const std::shared_ptr<Core>& core() const { return core_; }
    [[nodiscard]] ElementType type() const { return type_; }

    /// For these two the mutex must be held. The second throws if the array has been released.
    [[nodiscard]] bool is_released() const { return !state_; }
    [[nodiscard]] const ArrayPtr& state() const;

    /// Trades states with a like array. The mutex must be held.
    void swap(ArrayHandle& other) noexcept { state_.swap(other.state_); }

    void resize(std::uint64_t count);
    void release();

private:
    std::shared_ptr<Core> core_;
    ElementType type_;
    ArrayPtr state_;
};

/// The size of an array in bytes. Throws if no machine could hold it.
[[nodiscard]] std::uint64_t array_bytes(ElementType type, std::uint64_t count);

/// Whether a live view stands in the way of work that reads and writes these regions.
[[nodiscard]] bool conflicts_with_view(const ArrayState& array, const Region& read,
                                       const Region& written);

/// Queues bringing the bytes to the host. Once the job has ended they are there, or it has failed.
/// The mutex must be held.
std::shared_ptr<Job> fetch_for_host(Core& core, const ArrayPtr& array, Interval bytes);

/// Takes a failure that has kept an array's bytes from the host, and gives one that names the
/// array. The mutex must be held.
[[nodiscard]] std::shared_ptr<Failure> as_loss_of(const ArrayState& array, Failure& failure);

/// Takes the devices' buffers from an array on the caller's memory that has had its last use, so
/// that no eviction writes to that memory. The mutex must be held.
void drop_buffers(ArrayState& array);

/// Blocks until no work that has been submitted uses the region on the host.
void await_host_users(Core& core, const ArrayPtr& array, const Region& region, Lock& lock);

}  // namespace yoke::detail
