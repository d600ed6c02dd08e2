#include "api/device_selection.hpp"
#include "platform/real_devices.hpp"
#include "runtime/settings.hpp"

namespace yoke::detail::platform {

Devices find_real_devices() {
    return selected_devices(with_environment({}));
}

}  // namespace yoke::detail::platform
