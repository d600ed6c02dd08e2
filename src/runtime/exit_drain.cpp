#include "runtime/exit_drain.hpp"

#include <atomic>
#include <cstdlib>
#include <mutex>
#include <vector>

#include <unistd.h>

#include "runtime/core.hpp"

namespace yoke::detail {
namespace {

struct Registry {
    std::mutex mutex;
    std::vector<std::weak_ptr<Core>> cores;
    std::atomic<pid_t> owner = 0;  ///< A forked child has none of their threads.
};

/// It is never destroyed, since it is used while statics are.
Registry& registry() {
    static auto* const only = new Registry;
    return *only;
}

void drain_all() {
    if (registry().owner != getpid()) return;
    std::unique_lock lock(registry().mutex);
    const std::vector<std::weak_ptr<Core>> cores = registry().cores;
    lock.unlock();
    for (const std::weak_ptr<Core>& entry : cores) {
        if (const auto core = entry.lock()) core->drain();
    }
}

/// A compiler makes statics as it runs, and those end before any handler that was registered
/// earlier is called. Only the exiting thread's own variables end sooner.
struct Sentinel {
    ~Sentinel() {
        if (gettid() == getpid()) drain_all();
    }
};

[[maybe_unused]] const bool is_watching = [] {
    static thread_local const Sentinel sentinel;
    return true;
}();

}  // namespace

void drain_at_exit(const std::shared_ptr<Core>& core) {
    Registry& all = registry();
    const std::lock_guard lock(all.mutex);
    // For an exit from another thread than the first.
    if (all.owner == 0) (void)std::atexit(drain_all);
    if (all.owner != getpid()) all.cores.clear();
    all.owner = getpid();
    std::erase_if(all.cores, std::mem_fn(&std::weak_ptr<Core>::expired));
    all.cores.push_back(core);
}

}  // namespace yoke::detail
