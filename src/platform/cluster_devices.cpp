#include <unistd.h>

#include <cstdlib>

#include <yoke/mpi.hpp>

#include "api/device_selection.hpp"
#include "platform/error.hpp"
#include "platform/real_devices.hpp"
#include "runtime/settings.hpp"

namespace yoke::detail::platform {

/// Only one process can be rank 0: the one that removes the file which `yoke exec` has made.
Devices find_real_devices() {
    const char* const ticket = std::getenv("YOKE_CLUSTER_TICKET");
    if (ticket != nullptr && unlink(ticket) == 0) return mpi::world().devices();
    print_error("another process has taken the cluster, so this one uses its own host's devices");
    return selected_devices(with_environment({}));
}

}  // namespace yoke::detail::platform
