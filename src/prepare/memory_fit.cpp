#include "prepare/memory_fit.hpp"

#include <algorithm>

#include <fmt/core.h>

#include <yoke/error.hpp>

#include "prepare/agreement.hpp"
#include "prepare/geometry.hpp"
#include "runtime/core.hpp"

namespace yoke::detail {
namespace {

/// A streamed piece this large keeps a link busy, and a larger one only lengthens the ramps.
constexpr std::uint64_t ample_piece_bytes = std::uint64_t{64} << 20;

/// Sets the windows of a launch's pieces beside one device's memory.
class MemoryFit {
public:
    MemoryFit(Core& core, const Launch& launch, std::size_t device)
        : launch_(launch),
          units_(launch.grid.units(launch.cut)),
          capacity_(core.transfers.memory(device).capacity()),
          max_buffer_(core.backends[device]->info().max_allocation) {
        const Lock lock(core.mutex);
        for (const Launch::Use& use : launch.uses) {
            is_free_.push_back(
                core.works_in_place(*use.array, device, launch.kernel->requirements.alignment));
        }
    }

    [[nodiscard]] Fit fit() const {
        if (fits(units_)) return {};
        if (!launch_.divisible() || !fits(1)) return {.misfit = misfit()};

        // Several pieces are on the device at once, but what all of them need is there only once.
        const std::uint64_t least = cost(1);
        const std::uint64_t unit_cost = cost(2) - std::min(least, cost(2));
        const std::uint64_t fixed = least - std::min(least, unit_cost);
        const std::uint64_t share = (capacity_ - fixed) / (Capacity::streamed_pieces + 1);
        const std::uint64_t resident = max_units([&](std::uint64_t units) { return fits(units); });
        const std::uint64_t piece = max_units([&](std::uint64_t units) {
            return units <= divide_up(resident, 2) &&
                   cost(units) <= fixed + std::min(share, ample_piece_bytes);
        });
        return {{resident, piece}};
    }

private:
    /// The largest that passes the test, or 1.
    template <class Test>
    [[nodiscard]] std::uint64_t max_units(Test test) const {
        std::uint64_t low = 1;
        for (std::uint64_t high = units_; low < high;) {
            const std::uint64_t middle = high - (high - low) / 2;
            if (test(middle)) {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        return low;
    }

    /// The largest window of so many units. They differ only where a pattern starts or stops.
    [[nodiscard]] std::uint64_t window(std::size_t u, std::uint64_t units) const {
        const Launch::Use& use = launch_.uses[u];
        const Grid& grid = launch_.grid;
        const std::size_t cut = launch_.cut;
        std::uint64_t largest = 0;
        const auto try_from = [&](std::uint64_t first) {
            first = std::min(first, units_ - std::min(units, units_));
            const Interval bytes = window_of(launch_, use, grid.piece(cut, {first, first + units}));
            // Rounding its start down to a granule adds more at some places than at others.
            const std::uint64_t rounding = bytes.begin > 0 ? use.array->granule() : 0;
            largest =
                std::max(largest, bytes.empty() ? 0 : std::min(bytes.size() + rounding, bytes.end));
        };
        try_from((units_ - std::min(units, units_)) / 2);
        for (const auto* patterns : {&use.footprint.reads, &use.footprint.writes}) {
            for (const Pattern& pattern : *patterns) {
                const Interval ids = pattern.axes[cut].ids.overlap(grid.whole()[cut]);
                if (ids.empty()) continue;
                for (const std::uint64_t id : {ids.begin, ids.end - 1}) {
                    const std::uint64_t unit = (id - grid.offset[cut]) / grid.thickness(cut);
                    try_from(unit);
                    try_from(unit - std::min(unit, units - 1));
                }
            }
        }
        return largest;
    }

    [[nodiscard]] std::uint64_t cost(std::uint64_t units) const {
        std::uint64_t bytes = 0;
        for (std::size_t u = 0; u < is_free_.size(); ++u)
            bytes += is_free_[u] ? 0 : window(u, units);
        return bytes;
    }

    [[nodiscard]] bool fits(std::uint64_t units) const {
        for (std::size_t u = 0; u < is_free_.size(); ++u) {
            if (window(u, units) > max_buffer_) return false;
        }
        return cost(units) <= capacity_;
    }

    [[nodiscard]] std::string why_so_much(std::size_t u) const {
        if (!launch_.obstacle.empty())
            return "the launch cannot be divided, because " + launch_.obstacle;
        if (!launch_.divisible()) return "the range is only one work-group deep";
        if (!launch_.kernel->can_rebase) return "the kernel cannot be rewritten to work on slices";
        return window(u, 1) >= launch_.uses[u].array->size ? "it is needed whole"
                                                           : "even the smallest piece needs that";
    }

    [[nodiscard]] std::string misfit() const {
        const std::uint64_t units = launch_.divisible() ? 1 : units_;
        std::size_t worst = 0;
        const auto badness = [&](std::size_t u) {
            return std::pair(window(u, units) > max_buffer_, is_free_[u] ? 0 : window(u, units));
        };
        for (std::size_t u = 1; u < is_free_.size(); ++u) {
            if (badness(u) > badness(worst)) worst = u;
        }
        const std::uint64_t bytes = window(worst, units);
        const std::string others =
            bytes <= capacity_ ? fmt::format("all arguments need {}, ", cost(units)) : "";
        const std::string limit =
            bytes > max_buffer_
                ? fmt::format("and the largest allocation is {}", max_buffer_)
                : fmt::format("{}and the device may hold {} (see YOKE_MEMORY_LIMIT)", others,
                              capacity_);
        return fmt::format("argument '{}' needs {} bytes at once, {}: {}",
                           launch_.kernel->parameters[launch_.parameter_of(worst)].name, bytes,
                           limit, why_so_much(worst));
    }

    const Launch& launch_;
    std::uint64_t units_;
    std::uint64_t capacity_;
    std::uint64_t max_buffer_;
    std::vector<bool> is_free_;  ///< By use: worked on in place.
};

}  // namespace

Interval window_of(const Launch& launch, const Launch::Use& use, const Piece& piece) {
    Interval bytes = use.footprint.touch(piece).all().hull();
    if (!launch.kernel->can_rebase) bytes.begin = 0;
    return bytes;
}

Fit fit_of(Core& core, const Launch& launch, std::size_t device) {
    std::uint64_t total = 0;
    std::uint64_t largest = 0;
    for (const Launch::Use& use : launch.uses) {
        total += use.array->size;
        largest = std::max(largest, use.array->size);
    }
    const bool plainly_fits = total <= core.transfers.memory(device).capacity() &&
                              largest <= core.backends[device]->info().max_allocation;
    return plainly_fits || product(launch.grid.size) == 0 ? Fit{}
                                                          : MemoryFit(core, launch, device).fit();
}

void fit_to_memory(Core& core, Launch& launch) {
    launch.capacities.resize(launch.eligible.size());
    for (std::size_t device = 0; device < launch.eligible.size(); ++device) {
        if (!launch.eligible[device]) continue;
        const Fit fit = fit_of(core, launch, device);
        launch.capacities[device] = fit.capacity;
        if (fit.misfit.empty()) continue;
        try {
            leave_out(core, launch, device, fit.misfit);
        } catch (const ArgumentError&) {
            if (!turn_to_dissenting_devices(core, launch)) throw;
            return fit_to_memory(core, launch);
        }
    }
}

}  // namespace yoke::detail
