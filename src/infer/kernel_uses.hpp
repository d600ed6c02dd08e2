#pragma once

namespace yoke::detail {

/// What a kernel and all that it calls use, besides memory.
struct KernelUses {};

}  // namespace yoke::detail
