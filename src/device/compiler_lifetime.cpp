#include "device/compiler_lifetime.hpp"

#include <atomic>

#include <fmt/core.h>

#include <yoke/error.hpp>

namespace yoke::detail {
namespace {

constexpr int compiler_not_available = -3;  ///< OpenCL's code.

std::atomic<bool> have_compilers_ended = false;

}  // namespace

void note_compilers_ended() {
    have_compilers_ended = true;
}

void require_compiler(std::string_view device) {
    if (!have_compilers_ended) return;
    throw DeviceError(
        fmt::format("the process is exiting, so the compiler of {} has ended; only a launch that "
                    "has run in the same way before can run now",
                    device),
        compiler_not_available);
}

}  // namespace yoke::detail
