#include "program/run_encoder.hpp"

#include <algorithm>
#include <bit>
#include <iterator>
#include <utility>

#include "support/scalar.hpp"

namespace yoke::detail {

RunEncoder::RunEncoder(RangeUse kernel, const DriverTraits& device, const Grid& grid,
                       bool is_one_piece)
    : device_(&device),
      grid_(&grid),
      is_one_piece_(is_one_piece),
      windows_(LargeOffsets::of(grid, device.max_global_offset)) {
    if (windows_) {
        variant_.dimensions = static_cast<std::uint8_t>(grid.dimensions);
        variant_.window_bits = static_cast<std::uint8_t>(windows_->low_bits);
    }
    if ((kernel.size || kernel.offset) && !is_unchanged()) choose_range_source(kernel);
}

bool RunEncoder::is_unchanged() const {
    const Grid& grid = *grid_;
    if (!is_one_piece_ || windows_) return false;
    for (std::size_t d = 0; d < grid.dimensions; ++d) {
        if (grid.size[d] % grid.group[d] != 0) return false;
    }
    const CommandLimits& limits = device_->command_limits;
    return limits.surely_admit(grid.size) ||
           limits.commands_for({grid.offset, grid.size, grid.group}) == 1;
}

void RunEncoder::choose_range_source(RangeUse kernel) {
    variant_.dimensions = static_cast<std::uint8_t>(grid_->dimensions);
    variant_.has_size = kernel.size;
    if (kernel.takes_arguments) {
        variant_.range = RangeSource::arguments;
        variant_.has_offset = kernel.offset;
        return;
    }
    // Room is scarce from here on, so an offset of zero is left out.
    variant_.has_offset = kernel.offset && grid_->offset != Sizes{};
    if (kernel.takes_spare_dimensions && try_spare_dimensions()) return;
    variant_.range = RangeSource::constants;
    if (variant_.has_size) variant_.size = grid_->size;
    if (variant_.has_offset) variant_.offset = grid_->offset;
}

bool RunEncoder::try_spare_dimensions() {
    // Drivers add a command's size to its offset, and some do so in signed numbers.
    constexpr std::uint64_t max_spare_offset = (std::uint64_t{1} << 62) - 1;
    const std::size_t values = variant_.spare_values();
    if (values == 0 || windows_ || grid_->dimensions == 3) return false;
    // The last id stays below the driver's limit.
    const std::uint64_t room = std::min(device_->max_global_offset / 2, max_spare_offset);
    const std::uint64_t bits =
        static_cast<std::uint64_t>(std::bit_width(room)) / divide_up(values, 3 - grid_->dimensions);
    for (std::size_t index = 0; index < values; ++index) {
        if (spare_value(index) >> bits != 0) return false;
    }
    variant_.range = RangeSource::spare_dimensions;
    variant_.spare_bits = static_cast<std::uint8_t>(bits);
    return true;
}

std::uint64_t RunEncoder::spare_value(std::size_t index) const {
    const bool is_size = variant_.has_size && index < grid_->dimensions;
    return (is_size ? grid_->size : grid_->offset)[index % grid_->dimensions];
}

bool RunEncoder::compiles_range_in() const {
    return variant_.range == RangeSource::constants && (variant_.has_size || variant_.has_offset);
}

std::vector<Tile> RunEncoder::tiles(const Piece& piece) const {
    std::vector<Tile> tiles = grid_->tiles(piece, device_->compiles_per_group_size);
    if (windows_) {
        for (const Tile& tile : std::exchange(tiles, {}))
            std::ranges::copy(windows_->windows(tile), std::back_inserter(tiles));
    }
    if (!device_->command_limits.surely_admit(grid_->size)) {
        for (const Tile& tile : std::exchange(tiles, {}))
            std::ranges::copy(device_->command_limits.split(tile), std::back_inserter(tiles));
    }
    return tiles;
}

Run RunEncoder::encode(KernelId kernel, const Tile& tile, std::vector<KernelArgument> arguments,
                       std::span<const std::int64_t> first_bytes) const {
    const Grid& grid = *grid_;
    Run run{kernel, grid.dimensions, tile, std::move(arguments)};
    for (const std::int64_t first : first_bytes) run.arguments.emplace_back(bytes_of(first));
    if (windows_) {
        run.dimensions = 3;
        run.tile = windows_->carried(tile);
    }
    if (variant_.range == RangeSource::arguments) {
        // The order is that of RangeParameters.
        const auto add = [&](std::uint64_t value) { run.arguments.emplace_back(bytes_of(value)); };
        for (std::size_t d = 0; d < grid.dimensions; ++d) {
            if (variant_.has_size) {
                add(grid.size[d]);
                add(grid.groups(d));
            }
            if (variant_.has_offset) {
                add(grid.offset[d]);
                add((tile.offset[d] - grid.offset[d]) / grid.group[d]);
            }
        }
    } else if (variant_.range == RangeSource::spare_dimensions) {
        run.dimensions = 3;
        for (std::size_t index = 0; index < variant_.spare_values(); ++index) {
            const Variant::SpareField field = variant_.spare_field(index);
            run.tile.offset[field.dimension] |= spare_value(index) << field.shift;
        }
    }
    return run;
}

}  // namespace yoke::detail
