#pragma once

#include <cstdint>
#include <cstring>
#include <map>
#include <string>
#include <vector>

#include <yoke/device.hpp>

#include "platform/opencl.hpp"

namespace yoke::detail::platform {

/// What the platform's one device says of itself. Making it opens the drivers, but no device.
class DeviceDescription {
public:
    /// Throws ApiError if there is no real device. It is made once, and never destroyed.
    [[nodiscard]] static const DeviceDescription& get();

    explicit DeviceDescription(Devices devices);

    [[nodiscard]] const Devices& devices() const { return devices_; }
    /// Their indices, the one with the most compute first. That is the *lead*.
    [[nodiscard]] const std::vector<std::size_t>& by_compute() const { return by_compute_; }

    /// The answer to a query of clGetDeviceInfo(). Null if it has none.
    [[nodiscard]] const std::string* find(cl_device_info name) const;

    /// The same for a number. Zero if there is none.
    template <class T>
    [[nodiscard]] T number(cl_device_info name) const {
        T value{};
        if (const std::string* bytes = find(name); bytes != nullptr && bytes->size() == sizeof(T))
            std::memcpy(&value, bytes->data(), sizeof(T));
        return value;
    }

    /// Extensions that a real compiler may define a macro for, but which the device does not list.
    [[nodiscard]] const std::vector<std::string>& hidden_extensions() const {
        return hidden_extensions_;
    }

private:
    template <class T>
    void set(cl_device_info name, std::type_identity_t<T> value);
    void set_text(cl_device_info name, const std::string& text);
    void set_identity();
    void set_capacity();
    void set_extensions();

    Devices devices_;
    std::vector<std::size_t> by_compute_;
    std::map<cl_device_info, std::string> answers_;
    std::vector<std::string> hidden_extensions_;
};

/// "OpenCL 1.2 yoke X.Y".
[[nodiscard]] std::string version_text();

/// That of the device. It opens no driver.
[[nodiscard]] cl_device_type device_type();

inline constexpr cl_command_queue_properties known_queue_properties =
    CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;

}  // namespace yoke::detail::platform
