#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <yoke/event.hpp>
#include <yoke/range.hpp>

#include "issue/scheduler.hpp"
#include "plan/footprint.hpp"
#include "prepare/binding.hpp"
#include "prepare/kernel_state.hpp"

namespace yoke::detail {

/// A launch that has passed every check, and is yet to be planned.
struct Launch {
    using Reduce = SplitAnalysis::Reduce;

    /// One array, however many arguments name it.
    struct Use {
        ArrayPtr array;
        Footprint footprint{};
        std::optional<Reduce> reduce{};
        Region returned{};  ///< Must be on the host when the call returns.
    };
    /// A pointer argument: some bytes of one of the uses.
    struct Pointer {
        std::size_t use = 0;
        Interval bytes;
    };
    using Slot = std::variant<KernelArgument, Pointer>;

    std::shared_ptr<KernelState> kernel;
    Grid grid;
    std::vector<Use> uses;
    std::vector<Slot> slots;           ///< By parameter.
    std::vector<bool> eligible;        ///< By device; at least one is.
    std::vector<Capacity> capacities;  ///< By device.
    RoutineKey key;                    ///< Empty if it is not to become a routine.
    bool overlapped = false;           ///< As in Call.
    ArrayPtr baton;                    ///< Launches that share one run in order. It may be null.
    std::string_view placement;        ///< Why it has one eligible device, if that was chosen.

    /// Only devices that agree with this one may run any of it, even to redo it.
    std::optional<std::size_t> reference_device;
    std::vector<std::size_t> dissenting;  ///< The devices that are left out only for not agreeing.

    std::size_t cut = 0;               ///< The dimension that units are counted along.
    std::string obstacle;              ///< Why it cannot be divided, or empty if it can.
    std::vector<std::string> misfits;  ///< Why devices are left out.
    std::shared_ptr<const std::vector<ArgumentReport>> arguments;

    [[nodiscard]] bool divisible() const { return obstacle.empty() && grid.units(cut) > 1; }
    /// What some ids do to each use.
    [[nodiscard]] std::vector<AccessRegions> touches(const Piece& ids) const;
    /// The first that points to a use.
    [[nodiscard]] std::size_t parameter_of(std::size_t use) const;
    /// Has errors about the arrays that it may write name them as it does. The mutex must be held.
    void label_results() const;
    /// Whether a pointer starts within its array.
    [[nodiscard]] bool has_offset_argument() const;
};

/// A launch as its caller gave it, with a binding for every parameter.
struct Call {
    const std::shared_ptr<KernelState>& kernel;
    const Range& range;
    const std::vector<Binding>& bindings;
    const std::vector<bool>& allowed;  ///< By device.
    bool overlapped = false;           ///< Other launches hide its transfers, so chunks would not.
};

/// Makes the checks that another thread could outdate, so the mutex must be held until the launch
/// is submitted. Throws ArgumentError.
[[nodiscard]] std::vector<Operation::Use> claim_arrays(const Launch& launch);

// For these the mutex must not be held. They throw ArgumentError, with nothing run.

/// Finds the launch's arrays, its grid, and the devices that can run that.
[[nodiscard]] std::shared_ptr<Launch> prepare_range(Core& core, const Call& call);

/// Makes every check that does not depend on other work, and queues nothing.
[[nodiscard]] std::shared_ptr<Launch> prepare_launch(Core& core, const Call& call);

/// Checks a launch and queues it. With plain vectors it returns once the results are in them.
JobPtr launch_kernel(Core& core, const Call& call);

}  // namespace yoke::detail
