#pragma once

#include <exception>
#include <list>
#include <memory>

#include "memory/array_handle.hpp"

namespace yoke::detail {

/// All of an array, in one buffer of a device, for code that the runtime knows nothing of. While it
/// lasts the buffer is not evicted, and no launch or view may touch the array. The scheduler's lock
/// must not be held.
class ExternalAccess {
public:
    /// Waits for the array's work, and brings it to the device.
    ExternalAccess(std::shared_ptr<ArrayHandle> handle, std::size_t device);
    ExternalAccess(const ExternalAccess&) = delete;
    ExternalAccess& operator=(const ExternalAccess&) = delete;
    /// The buffer becomes the only copy.
    ~ExternalAccess();

    /// It has just the array's size.
    [[nodiscard]] BufferId buffer() const { return buffer_->id(); }

    /// Makes the contents a loss instead.
    void fail(std::exception_ptr error) { failure_ = std::make_shared<Failure>(std::move(error)); }

private:
    [[nodiscard]] bool try_to_bring();
    void end();

    std::shared_ptr<ArrayHandle> handle_;
    std::size_t device_;
    ArrayPtr array_;
    std::list<ArrayState::LiveView>::iterator view_;
    AllocationPtr buffer_;
    std::shared_ptr<Failure> failure_;
};

}  // namespace yoke::detail
