#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "device/backend.hpp"
#include "device/opencl/api.hpp"

namespace yoke::detail::opencl {

// All that yoke knows of particular drivers is in this file and its source.

struct Quirks {
    /// Complete, but for what only a trial on the device can tell.
    DriverTraits driver;
    /// Added to every build.
    std::string flags;
    /// Added to every link.
    std::string link_flags;
    /// What `exact_rounding_flag` stands for.
    std::string exact_rounding_flags;
    /// Mapping one byte of a buffer page-locks all of it.
    bool pins_beyond_mapping = false;
    /// A kernel's own limit on its group size is reported as less than it is.
    bool understates_group_size = false;
    /// Commands start with no flush, and clFinish returns only once they have all ended.
    bool starts_without_flush = false;
    /// Enqueuing a kernel takes longer than running a small one, and the host has cores to spare.
    bool enqueues_slowly = false;
    /// See BounceBuffer.
    bool reads_slowly_unless_pinned = false;
    /// Two runs of a kernel must not overlap if they have one group size, and differ in width or in
    /// whether their offset is zero.
    bool serialises_shapes = false;
    /// A sound build may fail, with no error in its log, while another process makes the same one.
    bool races_on_its_cache = false;
    /// Put before a text in OpenCL C 1.x that has wait_group_events.
    std::string_view group_wait_prelude;
    /// If set, images are read, written, copied and filled on a queue of this device instead.
    cl::Device image_transfer_device;
    /// A warning with these words is given for every kernel, and tells its author nothing.
    std::string_view ignored_warning;
    /// If set, held around every call to the driver.
    std::recursive_mutex* driver_lock = nullptr;
    /// A number that no other open device has while this one is open, if it needs one.
    std::shared_ptr<const std::size_t> instance;
};

[[nodiscard]] Quirks quirks_of(const cl::Device& device, const DeviceInfo& info);

/// Whether the device only pretends to be hardware.
[[nodiscard]] bool is_simulator(const DeviceInfo& info);

/// Of two devices on the same hardware, the one with the higher rank is used.
[[nodiscard]] int driver_rank(const DeviceInfo& info);

/// A clause that starts with ", since" or ";", if it is known why a platform lists no device.
[[nodiscard]] std::string why_no_devices(std::string_view platform);

/// A parameter's name as the user wrote it.
[[nodiscard]] std::string original_name(std::string reported);

}  // namespace yoke::detail::opencl
