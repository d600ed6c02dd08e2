#include "io/npy.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

#include "io/file_error.hpp"
#include "io/input_file.hpp"
#include "io/value_conversion.hpp"

namespace yoke::io {
namespace {

/// Visits an array's elements with the first index running fastest, and gives their C-order places.
class FortranWalk {
public:
    explicit FortranWalk(const NpyLayout& layout) : axes_(layout.shape.size()) {
        std::uint64_t stride = 1;
        for (std::size_t i = axes_.size(); i-- > 0;) {
            axes_[i] = {layout.shape[i], stride};
            stride *= layout.shape[i];
        }
    }

    /// The next element's index.
    std::uint64_t next() {
        const std::uint64_t current = offset_;
        for (Axis& axis : axes_) {
            offset_ += axis.stride;
            if (++axis.index < axis.extent) break;
            offset_ -= axis.stride * axis.extent;
            axis.index = 0;
        }
        return current;
    }

private:
    struct Axis {
        std::uint64_t extent = 0;
        std::uint64_t stride = 0;
        std::uint64_t index = 0;
    };

    std::vector<Axis> axes_;
    std::uint64_t offset_ = 0;
};

void swap_byte_order(std::size_t size, std::span<std::byte> data) {
    for (std::size_t i = 0; i < data.size(); i += size) std::ranges::reverse(data.subspan(i, size));
}

void check_size(const std::filesystem::path& path, std::uint64_t expected, std::size_t bytes) {
    if (bytes == expected) return;
    throw FileError(path, fmt::format("the array takes {} bytes, not {}", expected, bytes));
}

/// Reads through a small buffer, so that the array is never in memory twice.
void read_in_blocks(ByteSource& source, const NpyHeader& header, const NpyType& type,
                    std::span<std::byte> data) {
    constexpr std::size_t block_bytes = 1 << 16;
    const NpyType own = header.layout.type.component();
    const std::size_t stored_size = header.layout.type.size;
    const std::size_t parts = stored_size / own.size;
    const std::size_t size = parts * type.size;
    const std::size_t elements = data.size() / size;
    const std::size_t block = std::max<std::size_t>(block_bytes / stored_size, 1);

    FortranWalk walk(header.layout);
    std::vector<std::byte> stored;
    std::vector<std::byte> converted;
    for (std::size_t done = 0; done < elements; done += block) {
        const std::size_t count = std::min(block, elements - done);
        stored.resize(count * stored_size);
        source.read(stored);
        if (header.byte_swapped) swap_byte_order(own.size, stored);

        std::size_t good = count * parts;
        if (own != type) {
            converted.resize(count * size);
            good = convert_values(stored, own, converted.data(), type);
        }
        const std::byte* values = own != type ? converted.data() : stored.data();
        if (header.fortran_order) {
            for (std::size_t i = 0; i < good / parts; ++i) {
                std::memcpy(&data[walk.next() * size], values + i * size, size);
            }
        } else {
            std::memcpy(&data[done * size], values, count * size);
        }
        if (good == count * parts) continue;
        throw FileError(source.path(),
                        fmt::format("element {} is {}, which is out of range for {}: it holds {}",
                                    header.fortran_order ? walk.next() : done + good / parts,
                                    format_value(&stored[good * own.size], own), type.name(),
                                    describe_values(type)));
    }
}

}  // namespace

NpyReader::NpyReader(const std::filesystem::path& path)
    : NpyReader(std::make_unique<InputFile>(path)) {}

NpyReader::NpyReader(std::unique_ptr<ByteSource> source)
    : source_(std::move(source)), header_(read_npy_header(*source_)) {
    const std::uint64_t announced = layout().bytes();
    const std::uint64_t present = source_->remaining();
    if (present == announced) return;
    throw FileError(
        source_->path(),
        fmt::format("{}: its header announces {} bytes of data, but {} follow",
                    present < announced ? "the file is truncated" : "not a single array", announced,
                    present));
}

void NpyReader::read(std::span<std::byte> data) {
    read(data, layout().type.component());
}

void NpyReader::read(std::span<std::byte> data, const NpyType& type) {
    const NpyType own = layout().type.component();
    check_size(source_->path(), layout().bytes() / own.size * type.size, data.size());
    if (own == type && !header_.fortran_order && !header_.byte_swapped) return source_->read(data);
    read_in_blocks(*source_, header_, type, data);
}

void write_npy(OutputFile& file, const NpyLayout& layout, std::span<const std::byte> data) {
    check_size(file.path(), layout.bytes(), data.size());
    file.write(format_npy_header(layout));
    file.write(data);
}

}  // namespace yoke::io
