#include "typed/attribution.hpp"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <map>

#include "typed/recorder.hpp"

namespace yoke::detail {
namespace {

constexpr unsigned max_attribution_seconds = 20;

/// The child must write to no file, run none of the program's handlers, and dump no core.
void isolate_child() {
    if (::syscall(SYS_close_range, 0U, ~0U, 0U) != 0) {
        ::close(STDOUT_FILENO);
        ::close(STDERR_FILENO);
    }
    sigset_t blocked;
    sigfillset(&blocked);
    for (const int signal : {SIGALRM, SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGFPE, SIGTRAP}) {
        (void)std::signal(signal, [](int) { std::_Exit(EXIT_FAILURE); });
        sigdelset(&blocked, signal);
    }
    ::pthread_sigmask(SIG_SETMASK, &blocked, nullptr);
    ::alarm(max_attribution_seconds);
}

/// Takes and overwrites blocks of one size, until so many in a row have been neighbours. By then
/// the allocator has no smaller run of free memory left for them.
void occupy_blocks(std::size_t bytes, std::size_t neighbours) {
    constexpr std::size_t max_occupied_bytes = std::size_t{128} << 20;
    Word previous = 0;
    for (std::size_t run = 0, total = 0; run < neighbours && total < max_occupied_bytes;
         total += bytes + 64) {
        void* const volatile block = std::malloc(bytes);
        if (block == nullptr) return;
        std::memset(block, 0xA5, bytes);
        const Word address = reinterpret_cast<Word>(block);
        const Word distance = std::max(address, previous) - std::min(address, previous);
        run = distance <= 2 * bytes + 64 ? run + 1 : 0;
        previous = address;
    }
}

/// This changes the words that the lambda's temporaries and the allocator's lists had, which tells
/// them from variables. It also keeps later temporaries away from them.
void occupy_free_memory() {
    occupy_blocks(1032, 512);
    for (std::size_t bytes = 1016; bytes > 8; bytes -= 16) occupy_blocks(bytes, 64);
}

/// The globals, if the compiler keeps counters among them for coverage or for a profile.
std::vector<MemoryRange> instrumented_globals(const TracedCall& call) {
    const std::vector<MemoryRange> globals =
        global_variables(reinterpret_cast<const void*>(call.idle));
    MemoryWatch watch(reachable_memory(globals, {}));
    watch.start();
    call.idle();
    return watch.look() ? globals : std::vector<MemoryRange>();
}

/// Notes whether the watched words change in conditional code.
class ConditionalChanges final : public ConditionObserver {
public:
    explicit ConditionalChanges(MemoryWatch& watch) : watch_(watch) {}

    void enter() override { note(depth_++ > 0); }
    void leave() override { note(depth_-- > 0); }
    [[nodiscard]] bool found() const { return found_; }

private:
    void note(bool was_conditional) { found_ |= watch_.look() && was_conditional; }

    MemoryWatch& watch_;
    std::size_t depth_ = 0;
    bool found_ = false;
};

HostEffect attribute_in_child(const TracedCall& call,
                              std::span<const MemoryWatch::Change> changes) {
    // The sanitizer marks what is freed, and does not reuse it soon.
    if (!has_address_sanitizer()) occupy_free_memory();
    const std::vector<MemoryRange> counters = instrumented_globals(call);
    std::map<Word, MemoryWatch::Change> words;
    for (const MemoryWatch::Change& change : changes)
        words.try_emplace(change.address, change).first->second.after = change.after;
    std::vector<MemoryRange> candidates;
    for (const auto& [address, change] : words) {
        const MemoryRange word = MemoryRange::of(address, sizeof(Word));
        Word now = 0;
        read_memory({&word, 1}, {&now, 1});
        const auto holds_it = [&](const MemoryRange& range) { return range.contains(word.begin); };
        if (now == change.after && !is_marked_dead(address) &&
            std::ranges::none_of(counters, holds_it))
            candidates.push_back(word);
    }
    if (candidates.empty()) return HostEffect::none;

    // With one number, Traced values have the same bytes in each trace.
    const std::uint32_t number = Recorder::new_number();
    MemoryWatch watch(candidates);
    const auto changes_conditionally = [&] {
        ConditionalChanges observer(watch);
        watch.start();
        Recorder({}, number).run(call, &observer);
        return observer.found();
    };
    Recorder({}, number).run(call);
    if (changes_conditionally()) return HostEffect::conditional;
    watch.start();
    Recorder({}, number).run(call);
    if (watch.look()) return HostEffect::cumulative;

    // A flag that is set already shows no change, so the old values are put back.
    for (const MemoryRange& word : candidates) write_memory(word.begin, words[word.begin].before);
    return changes_conditionally() ? HostEffect::conditional : HostEffect::none;
}

}  // namespace

HostEffect attribute_changes(const TracedCall& call, std::span<const MemoryWatch::Change> changes) {
    // The exit status would be lost to a program that has its children reaped for it.
    void* const shared = ::mmap(nullptr, sizeof(HostEffect), PROT_READ | PROT_WRITE,
                                MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) return HostEffect::unknown;
    auto* const answer = new (shared) HostEffect(HostEffect::unknown);
    const pid_t child = ::fork();
    if (child == 0) {
        isolate_child();
        try {
            *answer = attribute_in_child(call, changes);
        } catch (...) {
            std::_Exit(EXIT_FAILURE);
        }
        std::_Exit(EXIT_SUCCESS);
    }
    while (child > 0 && ::waitpid(child, nullptr, 0) < 0 && errno == EINTR) continue;
    const HostEffect effect = *answer;
    ::munmap(shared, sizeof(HostEffect));
    return effect;
}

}  // namespace yoke::detail
