#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <exception>
#include <filesystem>
#include <functional>
#include <future>
#include <mutex>
#include <optional>
#include <thread>
#include <variant>

#include <yoke/fl/image.hpp>
#include <yoke/fl/runner.hpp>
#include <yoke/fl/script.hpp>
#include <yoke/runtime.hpp>

namespace yoke::fl {

/// Where custom kernels are looked for, from the working directory, if no folder is named.
inline constexpr const char* default_kernel_folder = "resources/kernel";

struct Job {
    std::filesystem::path script;       ///< Read when the job's turn comes.
    std::variant<Size, Image> input{};  ///< A size stands for zeros.

    /// Called when the job has ended. The future is ready: get() gives the result, which may be
    /// kept, or throws the job's failure.
    std::function<void(std::future<Result>)> on_done{};

    std::uint32_t seed = 0;
    ParseOptions parse{};
};

/// Runs jobs in the order they came, on the thread that asks. Any thread, and any callback, may
/// enqueue.
///
///     yoke::fl::QueuedRunner queue(rt);
///     queue.enqueue({"wood.fl", yoke::fl::Size{512, 512},
///                    [](auto done) { done.get().image().save("wood.png"); }});
///     queue.process();
class QueuedRunner {
public:
    /// With the custom kernels of a folder, which need not exist.
    explicit QueuedRunner(const Runtime& runtime,
                          const std::filesystem::path& kernels = default_kernel_folder);
    explicit QueuedRunner(const Runner& runner) : runner_(runner) {}

    /// For adding checks and kernels.
    [[nodiscard]] const Runner& runner() const { return runner_; }

    void enqueue(Job job);

    /// How many jobs have yet to start.
    [[nodiscard]] std::size_t waiting() const;

    /// Runs jobs until none waits, and calls each one's callback right after it. No failure stops
    /// that. Then it throws the first exception that left a callback, or had none to go to.
    void process();

private:
    [[nodiscard]] std::optional<Job> take();

    Runner runner_;
    mutable std::mutex mutex_;
    std::deque<Job> jobs_;
};

/// Runs jobs in the order they came, on a thread of its own, which also calls the callbacks. Any
/// thread may use it. A callback may enqueue and process, but must not destroy it.
class BackgroundRunner {
public:
    /// `on_finished` is called once each time the queue has been drained, after the last job's
    /// callback. This form makes a runtime of its own, and the folder need not exist.
    explicit BackgroundRunner(std::function<void()> on_finished = {},
                              const std::filesystem::path& kernels = default_kernel_folder);
    explicit BackgroundRunner(const Runner& runner, std::function<void()> on_finished = {});
    BackgroundRunner(const BackgroundRunner&) = delete;
    BackgroundRunner& operator=(const BackgroundRunner&) = delete;

    /// Waits for a drain that has been asked for. Jobs that none was asked for are dropped.
    ~BackgroundRunner();

    [[nodiscard]] const Runner& runner() const { return queue_.runner(); }
    void enqueue(Job job);
    [[nodiscard]] std::size_t waiting() const { return queue_.waiting(); }

    /// Starts a drain, unless one is under way, and returns at once.
    void process();

    /// Waits until the worker is idle. Then it throws the first exception since the last wait that
    /// left a callback, or had none to go to. From a callback it throws ArgumentError.
    void wait();

private:
    void work();
    void call_unlocked(std::unique_lock<std::mutex>& lock, const std::function<void()>& action);

    QueuedRunner queue_;
    std::function<void()> on_finished_;
    std::mutex mutex_;
    std::condition_variable changed_;
    bool is_draining_ = false;
    bool is_announcing_ = false;  ///< In on_finished_.
    bool is_closing_ = false;
    std::exception_ptr unclaimed_;
    std::thread worker_{[this] { work(); }};  ///< Last, as it uses the rest.
};

}  // namespace yoke::fl
