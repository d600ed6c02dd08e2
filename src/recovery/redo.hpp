#pragma once

// A launch's part in recovery. The mutex must be held.

#include <cstddef>
#include <exception>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "prepare/launch.hpp"
#include "runtime/core.hpp"

namespace yoke::detail {

/// Some ids of a launch, on one device.
struct LaunchPiece {
    std::shared_ptr<const Launch> launch;
    std::size_t device = 0;
    Piece ids{};
    /// In place of the launch's own, where that is only a routine's pattern.
    std::shared_ptr<KernelState> kernel{};
    std::optional<std::vector<Launch::Slot>> slots{};
};

/// Pairs touches with the launch's arrays, or with `in_their_place`. All are by use.
[[nodiscard]] std::vector<RedoRecord::Use> deed_uses(const Launch& launch,
                                                     std::span<const AccessRegions> touches,
                                                     std::span<const ArrayPtr> in_their_place = {});

/// Null if the work could not be redone.
[[nodiscard]] RedoRecordPtr enter_in_journal(Core& core, LaunchPiece work,
                                             std::vector<RedoRecord::Use> uses, const JobPtr& job);

/// Submits the work anew, on stand-ins by use. False if none of the retry's devices can take it.
bool redo_on(Core& core, const LaunchPiece& work, std::span<const ArrayPtr> arrays, Retry& retry);

/// Leaves to recovery the work that its device has no memory or no build for. The journal must be
/// on.
void forfeit(Core& core, const LaunchPiece& work, const std::vector<RedoRecord::Use>& uses,
             const JobPtr& job, const std::exception_ptr& error);

/// The launch, kept off the devices that are retired or keep failing in its kernel if any other
/// can run it. Null if finding one would take a wait, and there is no lock to release.
[[nodiscard]] std::shared_ptr<const Launch> rerouted(Core& core,
                                                     std::shared_ptr<const Launch> launch,
                                                     Lock* lock);

}  // namespace yoke::detail
