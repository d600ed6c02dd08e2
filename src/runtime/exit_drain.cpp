#include "runtime/exit_drain.hpp"

#include <atomic>
#include <cstdlib>
#include <mutex>
#include <vector>

#include "device/compiler_lifetime.hpp"
#include "runtime/core.hpp"
#include "support/float_mode.hpp"
#include "support/fork.hpp"

namespace yoke::detail {
namespace {

/// A handler cannot be removed. After so many, a compiler has long made all its statics.
constexpr unsigned max_exit_handlers = 1 << 16;

struct Registry {
    std::mutex mutex;
    std::vector<std::weak_ptr<Core>> cores;
    std::atomic<bool> is_exiting = false;
    std::mutex working;  ///< Held by unless_exiting().
};

/// It is never destroyed, since it is used while statics are.
Registry& registry() {
    static auto* const only = new Registry;
    return *only;
}

void drain_all() {
    if (is_forked_child()) return;
    const DefaultFloatMode floats;
    registry().is_exiting = true;
    const std::lock_guard idle(registry().working);
    std::unique_lock lock(registry().mutex);
    const std::vector<std::weak_ptr<Core>> cores = registry().cores;
    lock.unlock();
    for (const std::weak_ptr<Core>& entry : cores) {
        if (const auto core = entry.lock()) core->scheduler.drain_for_good();
    }
    note_compilers_ended();
}

/// exit() ends its own thread's variables first, and then calls the latest handler. A thread that
/// merely ends waits for nothing.
struct Sentinel {
    ~Sentinel() { drain_first_at_exit(); }
};

/// The first thread exits when main() returns, whether it has used yoke or not.
[[maybe_unused]] const bool is_first_thread_registered = (drain_at_exit_of_this_thread(), true);

}  // namespace

void drain_at_exit(const std::shared_ptr<Core>& core) {
    drain_first_at_exit();
    Registry& all = registry();
    const std::lock_guard lock(all.mutex);
    std::erase_if(all.cores, std::mem_fn(&std::weak_ptr<Core>::expired));
    all.cores.push_back(core);
}

void unless_exiting(const std::function<void()>& work) {
    const std::lock_guard lock(registry().working);
    if (!registry().is_exiting) work();
}

void drain_first_at_exit() {
    static std::atomic<unsigned> handlers = 0;
    if (handlers >= max_exit_handlers) return;
    ++handlers;
    (void)std::atexit(drain_all);
}

void drain_at_exit_of_this_thread() {
    static thread_local const Sentinel sentinel;
}

}  // namespace yoke::detail
