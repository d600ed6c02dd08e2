#pragma once

#include <span>
#include <vector>

#include <yoke/options.hpp>

#include "memory/access_tracker.hpp"

namespace yoke::detail {

/// Bytes of an array that a device must have in one buffer.
struct BufferRequest {
    enum class Fit : std::uint8_t {
        lasting,    ///< A new buffer may be a little larger than is asked.
        transient,  ///< It will not be kept for long, so it may take any memory that is free.
        exact,
    };

    ArrayState* array = nullptr;
    Interval bytes;
    Interval room;  ///< What a new buffer is to hold, which includes them.
    Fit fit = Fit::lasting;
    /// For a packed buffer. The array must have no other with any of those bytes.
    std::shared_ptr<const Packing> packing{};
};

/// Gives arrays buffers on devices, and knows which were used least recently. The scheduler's lock
/// must be held, but for asking after capacities.
class BufferManager {
public:
    BufferManager(const std::vector<std::shared_ptr<Backend>>& backends, Executor& executor,
                  AccessTracker& tracker, const Options& options, const Log& log);

    [[nodiscard]] std::size_t devices() const { return devices_.size(); }
    [[nodiscard]] const std::shared_ptr<Backend>& backend(std::size_t device) const {
        return devices_[device].backend;
    }
    /// For arrays: what staging takes is set aside.
    [[nodiscard]] DeviceMemory& memory(std::size_t device) const {
        return *devices_[device].memory;
    }
    /// Of each of its two staging rings. Zero if nothing is staged.
    [[nodiscard]] std::uint64_t ring_size(std::size_t device) const {
        return devices_[device].ring_size;
    }

    /// Whether the device works on the array's host memory, for a kernel that assumes the given
    /// alignment of it.
    [[nodiscard]] bool works_in_place(const ArrayState& array, std::size_t device,
                                      std::size_t kernel_alignment) const {
        const DriverTraits& driver = *devices_[device].driver;
        return driver.in_place_alignment != 0 && !array.has_image_objects() &&
               array.zero_copy.value_or(zero_copy_) &&
               array.host->is_aligned(std::max(driver.in_place_alignment,
                                               std::min(kernel_alignment, driver.buffer_alignment)),
                                      driver.in_place_size_multiple);
    }
    /// The memory that it then works on.
    [[nodiscard]] MemoryId memory_for(const ArrayState& array, std::size_t device,
                                      std::size_t kernel_alignment) const {
        return works_in_place(array, device, kernel_alignment) ? MemoryId::host : memory_of(device);
    }

    /// The memory for the buffer that the request would have made. Zero if it needs none.
    [[nodiscard]] std::uint64_t growth(std::size_t device, const BufferRequest& request) const;

    /// The image object that the request would have made, if any.
    [[nodiscard]] static std::optional<ImageShape> new_image(std::size_t device,
                                                             const BufferRequest& request);

    /// Whether requests on different arrays can all be met with nothing evicted.
    [[nodiscard]] bool has_room(std::size_t device, std::span<const BufferRequest> requests) const;
    /// A buffer that meets the first of some requests, all of which there is room for.
    Allocation& reserve(std::size_t device, std::span<const BufferRequest> requests, Tasks& tasks);
    void note_use(Allocation& buffer) { buffer.last_use = ++clock_; }

    struct Resident {
        ArrayPtr array;
        AllocationPtr buffer;
    };
    /// Takes the least recently used buffer off the device's list. Null if there is none.
    [[nodiscard]] Resident take_oldest(std::size_t device);
    /// Puts one on it.
    void list(std::size_t device, const Resident& resident);

private:
    /// Using a buffer does not move its entry. That happens only as it comes to the top.
    struct Entry {
        std::uint64_t last_use = 0;
        std::weak_ptr<ArrayState> array;
        std::weak_ptr<Allocation> buffer;
    };

    struct Device {
        std::shared_ptr<Backend> backend;
        const DriverTraits* driver = nullptr;
        std::shared_ptr<DeviceMemory> memory;
        std::uint64_t ring_size = 0;
        std::vector<Entry> by_age{};  ///< A heap, with the oldest on top.
    };

    [[nodiscard]] std::uint64_t slack_for(std::size_t device,
                                          std::span<const BufferRequest> requests) const;
    void carry_over(ArrayState& array, std::size_t device, const AllocationPtr& old,
                    Allocation& grown, Tasks& tasks);

    std::vector<Device> devices_;
    bool zero_copy_;
    std::uint64_t clock_ = 0;  ///< Counts uses of buffers.
    Executor* executor_;
    AccessTracker* tracker_;
    const Log* log_;
};

}  // namespace yoke::detail
