#include "io/npy.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "io/file_error.hpp"

namespace yoke::io {
namespace {

/// Visits an array's elements with the first index running fastest, and gives their C-order places.
class FortranWalk {
public:
    explicit FortranWalk(const NpyLayout& layout) : axes_(layout.shape.size()) {
        std::uint64_t stride = layout.type.size;
        for (std::size_t i = axes_.size(); i-- > 0;) {
            axes_[i] = {layout.shape[i], stride};
            stride *= layout.shape[i];
        }
    }

    /// The next element's offset in bytes.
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

/// Goes through a small buffer, so that the array is never in memory twice.
void read_fortran_order(InputFile& file, const NpyLayout& layout, std::span<std::byte> data) {
    constexpr std::size_t buffer_bytes = 1 << 16;
    const std::size_t size = layout.type.size;
    std::vector<std::byte> buffer(std::max<std::size_t>(buffer_bytes / size, 1) * size);
    FortranWalk walk(layout);
    for (std::size_t done = 0; done < data.size(); done += buffer.size()) {
        buffer.resize(std::min(buffer.size(), data.size() - done));
        file.read(buffer);
        for (std::size_t i = 0; i < buffer.size(); i += size) {
            std::memcpy(&data[walk.next()], &buffer[i], size);
        }
    }
}

void swap_byte_order(const NpyType& type, std::span<std::byte> data) {
    const std::size_t size = type.kind == NpyType::Kind::complex ? type.size / 2 : type.size;
    for (std::size_t i = 0; i < data.size(); i += size) std::ranges::reverse(data.subspan(i, size));
}

void check_size(const std::filesystem::path& path, const NpyLayout& layout, std::size_t bytes) {
    if (bytes == layout.bytes()) return;
    throw FileError(path, fmt::format("the array takes {} bytes, not {}", layout.bytes(), bytes));
}

}  // namespace

NpyReader::NpyReader(const std::filesystem::path& path)
    : file_(path), header_(read_npy_header(file_)) {
    const std::uint64_t announced = layout().bytes();
    const std::uint64_t present = file_.remaining();
    if (present == announced) return;
    throw FileError(
        path, fmt::format("{}: its header announces {} bytes of data, but {} follow",
                          present < announced ? "the file is truncated" : "not a single array",
                          announced, present));
}

void NpyReader::read(std::span<std::byte> data) {
    check_size(file_.path(), layout(), data.size());
    if (data.empty()) return;
    if (header_.fortran_order) {
        read_fortran_order(file_, layout(), data);
    } else {
        file_.read(data);
    }
    if (header_.byte_swapped) swap_byte_order(layout().type, data);
}

void write_npy(OutputFile& file, const NpyLayout& layout, std::span<const std::byte> data) {
    check_size(file.path(), layout, data.size());
    file.write(format_npy_header(layout));
    file.write(data);
}

}  // namespace yoke::io
