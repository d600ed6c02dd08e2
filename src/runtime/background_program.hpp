#pragma once

#include <memory>
#include <mutex>

#include "prepare/kernel_state.hpp"

namespace yoke::detail {

struct Core;

/// A program whose maker waits only for one device, the lead. Its analysis and the other devices'
/// builds go on in the background. Any thread may use it.
class BackgroundProgram {
public:
    /// Throws BuildError with the lead's log, or DeviceError.
    [[nodiscard]] static std::shared_ptr<BackgroundProgram> build(std::shared_ptr<Core> core,
                                                                  Source source, std::size_t lead);

    BackgroundProgram(std::shared_ptr<Core> core, Source source, LeadBuild lead)
        : core_(std::move(core)), source_(std::move(source)), lead_(std::move(lead)) {}

    [[nodiscard]] const Build& lead_build() const { return *lead_.build.get(); }

    /// It waits for the background work, or does it if that has not begun.
    [[nodiscard]] const std::shared_ptr<ProgramState>& state();

private:
    std::shared_ptr<Core> core_;
    Source source_;
    LeadBuild lead_;
    std::mutex mutex_;
    std::shared_ptr<ProgramState> state_;
};

}  // namespace yoke::detail
