#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <yoke/fl/image.hpp>
#include <yoke/fl/script.hpp>
#include <yoke/runtime.hpp>

namespace yoke::fl {

namespace detail {
class RunnerState;
struct Outcome;
}  // namespace detail

struct RunnerOptions {
    /// Whether instructions are fused. It changes no byte of any result.
    bool fuse = true;

    /// Takes each line of `print`, on the thread that runs the script.
    std::function<void(std::string_view)> print{};

    /// Takes the OpenCL C of each kernel that is generated, once. The helpers that all share are
    /// left out.
    std::function<void(std::string_view)> on_kernel{};
};

/// What a run made. It is a shared handle, which any thread may use, and may outlive its runner.
class Result {
public:
    // There is no move, so it is never a handle to nothing.
    Result(const Result&) = default;
    Result& operator=(const Result&) = default;

    [[nodiscard]] Size size() const;

    /// Waits for the buffer that was active at the end. Throws if a device failed.
    [[nodiscard]] Image image() const;

    /// A handle to that buffer, as RGBA bytes that are still on their devices. It does not wait.
    [[nodiscard]] Array<std::uint8_t> pixels() const;

    /// The entry script's textures, `in` first; and its arrays.
    [[nodiscard]] std::vector<std::string> texture_names() const;
    [[nodiscard]] std::vector<std::string> array_names() const;

    /// As the run left them. Throw ArgumentError for any other name.
    [[nodiscard]] Image texture(std::string_view name) const;
    [[nodiscard]] std::vector<std::uint8_t> array(std::string_view name) const;

private:
    friend class Runner;
    explicit Result(std::shared_ptr<detail::Outcome> outcome) : outcome_(std::move(outcome)) {}

    std::shared_ptr<detail::Outcome> outcome_;
};

/// An instruction that scripts may use.
struct InstructionInfo {
    std::string name;
    std::string arguments;  ///< For people to read, such as "buffer number".
    bool is_custom = false;
};

/// Checks and runs scripts on a runtime's devices, and keeps the kernels that it has generated.
///
///     yoke::fl::Runner runner(rt);
///     const auto wood = yoke::fl::Script::load("wood.fl");
///     runner.run(wood, yoke::fl::Size{1024, 1024}).image().save("wood.png");
///
/// It is a shared handle, which any thread may use.
class Runner {
public:
    /// Gives what it finds wrong with a script.
    using Check = std::function<std::vector<Diagnostic>(const Script&)>;

    explicit Runner(const Runtime& runtime, RunnerOptions options = {});

    // There is no move, so it is never a handle to nothing.
    Runner(const Runner&) = default;
    Runner& operator=(const Runner&) = default;

    /// Adds custom kernels, from a `.cl` file or from all in and under a folder. Throws BuildError
    /// if the path cannot be read.
    void add_kernels(const std::filesystem::path& path) const;
    void add_kernel_source(std::string_view text,
                           const std::filesystem::path& name = "<source>") const;

    /// Checks run after the language's own, those of higher priority first. A name is replaced.
    void add_check(std::string name, Check check, int priority = 0) const;
    void remove_check(std::string_view name) const;

    /// All of a script's errors and warnings. One with no `Main` has only a warning for that.
    [[nodiscard]] std::vector<Diagnostic> check(const Script& script) const;

    /// In alphabetical order.
    [[nodiscard]] std::vector<InstructionInfo> instructions() const;

    /// Checks a script and queues its work, on an input of zeros or on an image. Throws
    /// ScriptError, or ArgumentError for a size that is empty or past the limits.
    [[nodiscard]] Result run(const Script& script, Size size = {}, std::uint32_t seed = 0) const;
    [[nodiscard]] Result run(const Script& script, const Image& input,
                             std::uint32_t seed = 0) const;

    /// The same on RGBA bytes in an array. It never changes the array, and the caller may as soon
    /// as it has returned.
    [[nodiscard]] Result run(const Script& script, Size size, const Array<std::uint8_t>& input,
                             std::uint32_t seed = 0) const;

private:
    std::shared_ptr<detail::RunnerState> state_;
};

}  // namespace yoke::fl
