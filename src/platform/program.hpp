#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "platform/context.hpp"
#include "platform/program_record.hpp"
#include "runtime/background_program.hpp"

namespace yoke::detail::platform {

class ProgramObject final : public ObjectOf<ProgramObject, cl_program, Kind::program> {
public:
    /// The outcome of its latest build, compilation or link.
    struct State {
        cl_build_status status = CL_BUILD_NONE;
        std::optional<std::string> options{};
        std::string log{};
        ProgramRecord record{};
        std::shared_ptr<BackgroundProgram> executable{};
    };

    ProgramObject(std::shared_ptr<Context> context, std::optional<std::string> text,
                  ProgramRecord record = {})
        : ObjectOf(std::move(context)),
          source(std::move(text)),
          state_(std::make_shared<State>(State{.record = std::move(record)})) {}

    [[nodiscard]] std::shared_ptr<const State> state() const;

    /// Throws ApiError if it has none.
    [[nodiscard]] std::shared_ptr<BackgroundProgram> executable() const;

    /// As on PoCL, only options that leave out -cl-kernel-arg-info keep a source's from the client.
    [[nodiscard]] bool has_argument_info() const;

    /// Gives it a new state, which `work` completes. If that throws BuildError, this throws
    /// ApiError with one of the two codes.
    void rebuild(const char* options, cl_int failed, cl_int bad_options,
                 const std::function<void(State&)>& work);

    const std::optional<std::string> source;
    std::atomic<std::size_t> kernels = 0;  ///< That the client has.

private:
    mutable std::mutex mutex_;
    std::shared_ptr<const State> state_;
};

}  // namespace yoke::detail::platform
