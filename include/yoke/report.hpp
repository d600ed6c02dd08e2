#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <vector>

namespace yoke {

/// One device's part in a Report. Times are the device's own, and leave compilation out. A short
/// launch is timed only now and then: it counts as the latest like it that was, and its transfers
/// as taking no time.
struct DeviceReport {
    std::string name;
    std::uint64_t items = 0;       ///< Work-items run.
    double share = 0;              ///< Its fraction of all the items.
    std::uint64_t uploaded = 0;    ///< Bytes copied to the device.
    std::uint64_t downloaded = 0;  ///< Bytes copied from it.
    std::uint64_t pieces = 0;      ///< Kernel commands that the items were run in.
    double kernel_seconds = 0;
    double upload_seconds = 0;
    double download_seconds = 0;
    bool in_place = false;     ///< Whether it worked on host memory, with no copy.
    std::uint64_t redone = 0;  ///< Those of its items that it ran again, after a failure.
    std::string failure{};     ///< The latest that began on it, or empty.
    bool retired = false;      ///< It is given no more work. Only Runtime::report() sets this.
};

/// What a launch took one array argument to touch.
struct ArgumentReport {
    std::string name;
    std::string footprint;  ///< For people to read.
    bool inferred = false;  ///< From the source, and not from a declaration or from `const`.
};

/// Who did what, what moved, and why.
struct Report {
    std::string kernel;                       ///< Empty unless the report is of one launch.
    std::string reason;                       ///< Why the work was divided as it was.
    std::vector<DeviceReport> devices;        ///< Every device of the runtime, in its order.
    std::vector<ArgumentReport> arguments{};  ///< Of the launch that `reason` is of.
};

/// A table for people to read.
[[nodiscard]] std::string to_string(const Report& report);
std::ostream& operator<<(std::ostream& out, const Report& report);

}  // namespace yoke
