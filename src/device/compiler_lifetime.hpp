#pragma once

// A driver's compiler ends with the process's statics, maybe before a global that still launches.

#include <string_view>

namespace yoke::detail {

/// Call it as the process exits, once no queued work needs a compiler.
void note_compilers_ended();

/// Throws DeviceError from then on, where the driver would crash.
void require_compiler(std::string_view device);

}  // namespace yoke::detail
