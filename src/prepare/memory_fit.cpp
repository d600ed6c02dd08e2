#include "prepare/memory_fit.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include <fmt/core.h>

#include <yoke/error.hpp>

#include "prepare/agreement.hpp"
#include "prepare/eligibility.hpp"
#include "prepare/footprints.hpp"
#include "prepare/image_fit.hpp"
#include "support/capacity_error.hpp"

namespace yoke::detail {
namespace {

/// A streamed piece this large keeps a link busy, and a larger one only lengthens the ramps.
constexpr std::uint64_t ample_piece_bytes = std::uint64_t{64} << 20;

/// Each row of a packed piece costs the host some time, so one with many rows is made larger.
constexpr std::uint64_t ample_row_bytes = std::uint64_t{64} << 10;

/// A buffer that takes less than this part of a device is not worth packing.
constexpr std::uint64_t min_packed_divisor = 16;
constexpr std::uint64_t table_trials_per_window = 4;

/// Stands for the size of an image object that is past the device's largest.
constexpr std::uint64_t impossible_bytes = std::uint64_t{1} << 56;
/// Rounding makes the windows of like pieces differ by so many pixels.
constexpr std::uint32_t window_variation = 4;

/// Sets the windows of a launch's pieces beside one device's memory.
class MemoryFit {
public:
    MemoryFit(const DeviceTable& table, const PreparedLaunch& launch, std::size_t device,
              const InPlaceTest& in_place)
        : launch_(launch),
          split_(*launch.analysis),
          device_(device),
          units_(split_.units()),
          capacity_(table.capacities[device]),
          max_buffer_(table.info(device).max_allocation),
          images_(table.driver(device).images) {
        for (std::size_t u = 0; u < launch.uses.size(); ++u)
            is_free_.push_back(in_place(u, device));
    }

    [[nodiscard]] bool fits_whole() const { return fits(units_); }

    [[nodiscard]] Fit fit() {
        if (fits_whole()) return {};
        choose_windowed_uses();
        if (packing_.windowed_uses != 0 && fits_whole()) return {packing_};
        if (split_.divisible()) choose_packed_uses();
        if (!split_.divisible() || !fits(1)) return {.ineligible_reason = why_not()};

        // Several pieces are on the device at once, but what all of them need is there only once.
        const std::uint64_t least = cost(1);
        const std::uint64_t unit_cost = cost(2) - std::min(least, cost(2));
        const std::uint64_t fixed = least - std::min(least, unit_cost);
        const std::uint64_t share = (capacity_ - fixed) / (Capacity::streamed_pieces + 1);
        const bool packs = packing_.packed_uses != 0;
        const std::uint64_t ample =
            std::min(share, std::max(ample_piece_bytes, packed_rows() * ample_row_bytes));
        const std::uint64_t resident = max_units([&](std::uint64_t units) { return fits(units); });
        const std::uint64_t piece = max_units([&](std::uint64_t units) {
            return units <= divide_up(resident, 2) && cost(units) <= fixed + ample;
        });
        // Nothing stays in a packed buffer.
        return {{packs ? 0 : resident, piece, packing_.packed_uses, packing_.windowed_uses}};
    }

private:
    void choose_windowed_uses() {
        for (std::size_t u = 0; u < std::min<std::size_t>(is_free_.size(), 64); ++u) {
            if (launch_.uses[u].is_image_argument && window_obstacle(launch_, u, device_).empty())
                packing_.windowed_uses |= std::uint64_t{1} << u;
        }
        if (packing_.windowed_uses != 0) windows_.clear();
    }

    /// Packs each array whose pieces would take large buffers that are mostly gaps.
    void choose_packed_uses() {
        KernelState& kernel = *launch_.kernel;
        if (kernel.analysis.variants.empty()) return;
        const bool must = !fits(1);
        Capacity wanted = packing_;
        for (std::size_t u = 0; u < std::min<std::size_t>(is_free_.size(), 64); ++u) {
            const Footprint& footprint = split_.uses[u].footprint;
            const std::uint64_t plain = window(u, 1);
            const bool is_large =
                plain > max_buffer_ || (!is_free_[u] && plain > capacity_ / min_packed_divisor);
            // What every piece needs would stay on the device.
            const bool moves = footprint.touch(split_.piece({0, 1})).all() !=
                               footprint.touch(split_.piece({units_ - 1, units_})).all();
            if (is_large && (must || moves) && may_be_packed(u) &&
                2 * largest_window(u, 1, true) < plain)
                wanted.packed_uses |= std::uint64_t{1} << u;
        }
        if (const std::uint64_t parameters = packed_parameters(launch_, wanted))
            packing_obstacle_ = kernel.builds.packing_obstacle(device_, parameters);
        if (!packing_obstacle_.empty()) return;
        packing_ = wanted;
        for (std::size_t u = 0; u < is_free_.size(); ++u)
            is_free_[u] = is_free_[u] && !packing_.packs(u);
    }

    [[nodiscard]] std::uint64_t packed_rows() const {
        std::uint64_t rows = 0;
        for (std::size_t u = 0; u < is_free_.size(); ++u) {
            if (packing_.packs(u))
                rows += split_.uses[u].footprint.touch(split_.piece({0, 1})).all().runs().size();
        }
        return rows;
    }

    [[nodiscard]] bool may_be_packed(std::size_t u) const {
        if (const LaunchArguments::Use& use = launch_.uses[u]; use.is_image_argument)
            return use.has_image_objects() && packing_.has_windows_of(u);
        if (!launch_.kernel->can_rebase) return false;
        for (std::size_t i = 0; i < launch_.slots.size(); ++i) {
            if (launch_.pointer(i) != nullptr && launch_.pointer(i)->use == u &&
                (i >= 64 || launch_.kernel->parameters[i].space != AddressSpace::global))
                return false;
        }
        return true;
    }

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

    /// Runs of units that between them have the largest window of so many.
    [[nodiscard]] std::vector<Interval> trials(std::size_t u, std::uint64_t units) const {
        const Footprint& footprint = split_.uses[u].footprint;
        const Grid& grid = split_.grid;
        const std::size_t cut = split_.cut;
        const std::uint64_t last = units_ - std::min(units, units_);
        std::vector<Interval> runs;
        if (footprint.table) {
            // Any may be the largest, so these are longer, and each run lies within one of them.
            const std::uint64_t step = units / table_trials_per_window + 1;
            for (std::uint64_t first = 0; first <= last; first += step)
                runs.push_back({first, first + units + step - 1});
            return runs;
        }
        // They differ only where a pattern starts or stops.
        std::set<std::uint64_t> firsts{last / 2};
        for (const auto* patterns : {&footprint.reads, &footprint.writes}) {
            for (const Pattern& pattern : *patterns) {
                const Interval ids = pattern.axes[cut].ids.overlap(grid.whole()[cut]);
                if (ids.empty()) continue;
                for (const std::uint64_t id :
                     {ids.begin, ids.begin + ids.size() / 2, ids.end - 1}) {
                    const std::uint64_t unit = (id - grid.offset[cut]) / grid.thickness(cut);
                    firsts.insert(std::min(unit, last));
                    firsts.insert(std::min(unit - std::min(unit, units - 1), last));
                }
            }
        }
        for (const std::uint64_t first : firsts) runs.push_back({first, first + units});
        return runs;
    }

    /// The largest image object that so many units need.
    [[nodiscard]] ImageShape largest_image(std::size_t u, std::uint64_t units,
                                           bool is_packed) const {
        const ImageShape& whole = *launch_.uses[u].image;
        if (!packing_.has_windows_of(u)) return whole;
        ImageShape largest = whole.cropped({});
        for (const Interval run : trials(u, units)) {
            const AccessRegions regions = split_.uses[u].footprint.touch(split_.piece(run));
            const ImageShape own = whole.cropped(
                is_packed ? window_box(whole, regions)
                          : whole.box_around(window_of(launch_, u, regions, packing_)));
            for (std::size_t axis = 0; axis < 3; ++axis) {
                const std::uint32_t side =
                    own.extent[axis] + (units < units_ ? window_variation : 0);
                largest.extent[axis] = std::clamp(side, largest.extent[axis], whole.extent[axis]);
            }
        }
        return largest;
    }

    /// An image1d_buffer_t is made on all of whatever buffer the device has.
    [[nodiscard]] bool can_make_image(std::size_t u, const ImageShape& window) const {
        const LaunchArguments::Use& use = launch_.uses[u];
        return images_.can_make(use.has_image_objects() ? window : *use.image);
    }

    /// The largest buffer that so many units need.
    [[nodiscard]] std::uint64_t largest_window(std::size_t u, std::uint64_t units,
                                               bool is_packed) const {
        if (const LaunchArguments::Use& use = launch_.uses[u]; use.is_image_argument) {
            const ImageShape image = largest_image(u, units, is_packed);
            if (!can_make_image(u, image)) return impossible_bytes;
            return use.has_image_objects() ? images_.memory_for(image)
                                           : std::min(use.size, image.bytes() + use.granule());
        }
        const KernelState& kernel = *launch_.kernel;
        std::uint64_t largest = 0;
        for (const Interval run : trials(u, units)) {
            const AccessRegions regions = split_.uses[u].footprint.touch(split_.piece(run));
            const Interval bytes = window_of(launch_, u, regions, packing_);
            if (bytes.empty()) continue;
            // Rounding its start down to a granule adds more at some places than at others.
            const std::uint64_t rounding = bytes.begin > 0 ? launch_.uses[u].granule() : 0;
            largest = std::max(largest,
                               is_packed ? Packing::max_size(regions.all(), packing_rules(kernel))
                                         : std::min(bytes.size() + rounding, bytes.end));
        }
        return largest;
    }

    [[nodiscard]] std::uint64_t window(std::size_t u, std::uint64_t units) const {
        const auto [known, is_new] = windows_.try_emplace({u, units, packing_.packs(u)});
        if (is_new) known->second = largest_window(u, units, packing_.packs(u));
        return known->second;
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
        if (!split_.is_splittable)
            return "the launch cannot be divided, because " +
                   explain_split(launch_).unsplittable_reason;
        if (!split_.divisible()) return "the range is only one work-group deep";
        if (const LaunchArguments::Use& use = launch_.uses[u]; use.is_image_argument) {
            const std::string_view why = window_obstacle(launch_, u, device_);
            if (!why.empty()) return std::string(why);
            if (!use.has_image_objects() && !images_.can_make(*use.image))
                return "pass it as a pointer instead";
            const ImageShape part = largest_image(u, 1, use.has_image_objects());
            if (part == *use.image) return "any piece may touch any pixel";
            return "even the smallest piece needs " + describe_extent(part.kind, part.extent);
        }
        if (!launch_.kernel->can_rebase) return "the kernel cannot be rewritten to work on slices";
        if (!packing_obstacle_.empty())
            return "the kernel cannot be rewritten to skip the gaps in it: " + packing_obstacle_;
        return window(u, 1) >= launch_.uses[u].size ? "it is needed whole"
                                                    : "even the smallest piece needs that";
    }

    [[nodiscard]] std::string why_not() const {
        const std::uint64_t units = split_.divisible() ? 1 : units_;
        std::size_t worst = 0;
        const auto badness = [&](std::size_t u) {
            return std::pair(window(u, units) > max_buffer_, is_free_[u] ? 0 : window(u, units));
        };
        for (std::size_t u = 1; u < is_free_.size(); ++u) {
            if (badness(u) > badness(worst)) worst = u;
        }
        const std::uint64_t bytes = window(worst, units);
        const std::string& name = launch_.kernel->parameters[launch_.parameter_of(worst)].name;
        if (bytes == impossible_bytes) {
            const ImageShape& image = *launch_.uses[worst].image;
            return fmt::format("argument '{}' is an {} of {}, and the largest is {}: {}", name,
                               to_string(image.kind), describe_extent(image.kind, image.extent),
                               describe_extent(image.kind, images_.max_extent(image.kind)),
                               why_so_much(worst));
        }
        const std::string others =
            bytes <= capacity_ ? fmt::format("all arguments need {}, ", cost(units)) : "";
        const std::string limit =
            bytes > max_buffer_
                ? fmt::format("and the largest allocation is {}", max_buffer_)
                : fmt::format("{}and the device may hold {} (see YOKE_MEMORY_LIMIT)", others,
                              capacity_);
        return fmt::format("argument '{}' needs {} bytes at once, {}: {}", name, bytes, limit,
                           why_so_much(worst));
    }

    const PreparedLaunch& launch_;
    const SplitAnalysis& split_;
    std::size_t device_;
    std::uint64_t units_;
    std::uint64_t capacity_;
    std::uint64_t max_buffer_;
    const ImageSupport& images_;
    std::vector<bool> is_free_;  ///< By use: worked on in place.
    Capacity packing_{};         ///< Only its packed and windowed uses count.
    std::string packing_obstacle_;
    mutable std::map<std::tuple<std::size_t, std::uint64_t, bool>, std::uint64_t> windows_;
};

bool plainly_fits(const DeviceTable& table, const LaunchArguments& launch, std::size_t device) {
    return arrays_fit(launch, &table.driver(device).images, table.info(device).max_allocation,
                      table.capacities[device]);
}

}  // namespace

std::uint64_t packed_parameters(const LaunchArguments& launch, const Capacity& capacity) {
    std::uint64_t parameters = 0;
    for (std::size_t i = 0; i < launch.slots.size() && capacity.packed_uses != 0; ++i) {
        if (launch.pointer(i) != nullptr && launch.image(i) == nullptr &&
            capacity.packs(launch.pointer(i)->use))
            parameters |= std::uint64_t{1} << i;
    }
    return parameters;
}

bool fits_whole(const DeviceTable& table, const PreparedLaunch& launch, std::size_t device,
                const InPlaceTest& in_place) {
    return plainly_fits(table, launch, device) ||
           MemoryFit(table, launch, device, in_place).fits_whole();
}

Fit fit_of(const DeviceTable& table, const PreparedLaunch& launch, std::size_t device,
           const InPlaceTest& in_place) {
    return plainly_fits(table, launch, device) ? Fit{}
                                               : MemoryFit(table, launch, device, in_place).fit();
}

void fit_to_memory(const DeviceTable& table, const PreparedLaunch& launch, DeviceSet& devices,
                   const InPlaceTest& in_place) {
    devices.capacities.resize(table.size());
    for (std::size_t device = 0; device < table.size(); ++device) {
        if (!devices.eligible[device]) continue;
        const Fit fit = fit_of(table, launch, device, in_place);
        devices.capacities[device] = fit.capacity;
        if (fit.ineligible_reason.empty()) continue;
        try {
            leave_out(table, *launch.kernel, devices, device, fit.ineligible_reason);
        } catch (const ArgumentError& error) {
            if (!turn_to_disagreeing_devices(table, launch, devices))
                throw CapacityError(error.what());
            return fit_to_memory(table, launch, devices, in_place);
        }
    }
}

}  // namespace yoke::detail
