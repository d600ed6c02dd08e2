#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "prepare/launch.hpp"
#include "runtime/core.hpp"

namespace yoke::detail {

/// By use: an array's bytes, then padding that takes the accesses past its end.
using Contents = std::vector<std::vector<std::byte>>;

/// Runs pieces of a launch on stand-ins for its arrays, on one device. Every byte goes there and
/// comes back, whatever the footprints say. The mutex must not be held.
class ScratchRun {
public:
    ScratchRun(Core& core, const Launch& launch);

    /// Whether its device can hold the stand-ins.
    [[nodiscard]] bool fits() const;

    /// What the launch would find in its arrays, once earlier work has ended. Unset if that work
    /// failed, or if a view or a release stands in the launch's way.
    [[nodiscard]] std::optional<Contents> current_contents() const;

    /// What some units make of `start`. The use `merged`, a reduction, is accumulated in a private
    /// copy and then merged, as in a divided launch.
    [[nodiscard]] Contents run(Interval units, const Contents& start,
                               std::optional<std::size_t> merged = {});

private:
    [[nodiscard]] Plan plan_for(Interval units) const;

    Core* core_;
    const Launch* launch_;
    std::size_t device_;
    Launch stand_in_;
};

}  // namespace yoke::detail
