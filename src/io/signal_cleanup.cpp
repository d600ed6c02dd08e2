#include "io/signal_cleanup.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <mutex>
#include <utility>

namespace yoke::io {
namespace {

// A handler can take no lock. So it and the threads claim the list of paths through this state, and
// a signal that finds the list in use is left for its user to act on.
enum class ListState : int { idle, in_use, ending };
std::atomic<ListState> list_state = ListState::idle;
std::atomic<int> pending_signal = 0;
std::atomic<bool> drops_next_signal = false;
std::mutex list_mutex;
TemporaryPath* latest_path = nullptr;

bool claim_list(ListState state) {
    ListState idle = ListState::idle;
    return list_state.compare_exchange_strong(idle, state);
}

void end_by_pending_signal() {
    const int signal = pending_signal;
    if (signal == 0 || !claim_list(ListState::ending)) return;
    TemporaryPath::remove_all();
    (void)std::signal(signal, SIG_DFL);
    ::kill(::getpid(), signal);
}

void on_ending_signal(int signal) {
    if (drops_next_signal.exchange(false)) return;
    pending_signal = signal;
    end_by_pending_signal();
}

class ListLock {
public:
    ListLock() {
        // Another thread is ending the process.
        while (!claim_list(ListState::in_use)) ::pause();
    }
    ListLock(const ListLock&) = delete;
    ListLock& operator=(const ListLock&) = delete;
    ~ListLock() {
        list_state = ListState::idle;
        end_by_pending_signal();
    }

private:
    std::lock_guard<std::mutex> lock_{list_mutex};
};

}  // namespace

void remove_temporary_paths_on_signals() {
    for (const int signal :
         {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGALRM, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ}) {
        struct sigaction action {};
        if (::sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) continue;
        action.sa_handler = on_ending_signal;
        action.sa_flags = SA_RESTART;
        ::sigaction(signal, &action, nullptr);
    }
}

void finish_despite_a_signal() {
    const ListLock lock;
    drops_next_signal = true;
}

TemporaryPath::TemporaryPath(std::filesystem::path path, const std::function<void()>& make)
    : path_(std::move(path)) {
    const ListLock lock;
    make();
    earlier_ = std::exchange(latest_path, this);
}

TemporaryPath::~TemporaryPath() {
    const ListLock lock;
    remove();
    TemporaryPath** link = &latest_path;
    while (*link != this) link = &(*link)->earlier_;
    *link = earlier_;
}

void TemporaryPath::remove_all() {
    for (const TemporaryPath* each = latest_path; each != nullptr; each = each->earlier_)
        each->remove();
}

void TemporaryPath::remove() const {
    if (::unlink(path_.c_str()) != 0) ::rmdir(path_.c_str());
}

}  // namespace yoke::io
