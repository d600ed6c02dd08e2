#include "support/fork.hpp"

#include <pthread.h>

#include <yoke/error.hpp>

namespace yoke::detail {
namespace {

/// Set only while the child has one thread.
bool was_forked = false;

}  // namespace

void register_fork_handler() {
    [[maybe_unused]] static const int once =
        pthread_atfork(nullptr, nullptr, [] { was_forked = true; });
}

bool is_forked_child() {
    return was_forked;
}

void refuse_if_forked() {
    if (!was_forked) return;
    throw Error(
        "this process was forked after yoke had started the OpenCL drivers, and a child has none "
        "of their threads; fork before the first use of yoke, or call exec in the child");
}

}  // namespace yoke::detail
