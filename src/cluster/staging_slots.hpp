#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include <yoke/error.hpp>

#include "cluster/message_chunks.hpp"
#include "device/backend.hpp"
#include "support/page_buffer.hpp"

namespace yoke::detail::cluster {

/// Host memory for two chunks of a transfer: one travels while a device copies the other.
class StagingSlots {
public:
    /// The backend must outlive it.
    explicit StagingSlots(Backend& backend) : backend_(&backend) {}
    StagingSlots(const StagingSlots&) = delete;
    StagingSlots& operator=(const StagingSlots&) = delete;
    ~StagingSlots() {
        if (pin_ && *pin_ != BufferId::none) backend_->release(*pin_);
    }

    [[nodiscard]] std::byte* of_chunk(std::uint64_t chunk) const {
        return memory_.data() + chunk % 2 * MessageChunks::max_bytes;
    }

    /// Pins the memory if the device gains by that. If its driver refuses, it is not asked again.
    void try_to_pin() {
        if (pin_ || !backend_->driver().wants_pinning) return;
        try {
            pin_ = backend_->pin({memory_.data(), size});
        } catch (const DeviceError&) {
            pin_ = BufferId::none;
        }
    }

private:
    static constexpr std::size_t size = 2 * MessageChunks::max_bytes;

    Backend* backend_;
    PageBuffer memory_{size};
    std::optional<BufferId> pin_;
};

}  // namespace yoke::detail::cluster
