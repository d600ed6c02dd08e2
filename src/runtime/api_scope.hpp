#pragma once

#include "runtime/exit_drain.hpp"
#include "support/float_mode.hpp"
#include "support/fork.hpp"

namespace yoke::detail {

/// Sets a call from the program apart from the state of its process. Every public function that
/// takes a lock, computes with floats or reaches a driver starts with one.
class ApiScope {
public:
    ApiScope() {
        refuse_if_forked();
        drain_at_exit_of_this_thread();
    }

private:
    DefaultFloatMode floats_;
};

}  // namespace yoke::detail
