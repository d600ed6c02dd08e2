#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "issue/launcher.hpp"

namespace yoke::detail {

/// By use: an array's bytes, then padding that takes the accesses past its end.
using Contents = std::vector<std::vector<std::byte>>;

/// Runs pieces of an analysed launch on scratch arrays, on one device. Every byte goes there and
/// comes back, whatever the footprints say. The scheduler's lock must not be held.
class ScratchRun {
public:
    ScratchRun(Scheduler& scheduler, PieceIssuer& pieces, Launcher& launcher,
               const LaunchOnArrays& real);

    /// Whether its device can hold the scratch arrays.
    [[nodiscard]] bool fits() const { return scratch_.launch != nullptr; }

    /// What the launch would find in its arrays, once earlier work has ended. Unset if that work
    /// failed, or if a view or a release stands in the launch's way.
    [[nodiscard]] std::optional<Contents> current_contents() const;

    /// What some units make of `start`. The use `merged` is written in a private copy and then
    /// merged, as in a divided launch.
    [[nodiscard]] Contents run(Interval units, const Contents& start,
                               std::optional<std::size_t> merged = {});

private:
    Scheduler* scheduler_;
    TransferManager* transfers_;
    Launcher* launcher_;
    const LaunchOnArrays* real_;
    std::size_t device_;
    LaunchOnArrays scratch_;
};

}  // namespace yoke::detail
