#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "contenders/pinned.hpp"
#include "contenders/plain_program.hpp"
#include "jobs/film.hpp"

namespace yoke::bench {

/// A film's six stages in plain OpenCL on one device.
class PlainFilm {
public:
    PlainFilm(const Device& device, const Film& film);

    /// Starts the film again.
    void rewind();
    /// Uploads a frame from ordinary memory, runs the stages, and downloads the result.
    [[nodiscard]] std::span<const std::uint8_t> run_round(std::size_t frame);

    /// For a frame: the kernels back to back, on resident data.
    [[nodiscard]] double kernel_seconds();
    /// For a frame: pinned transfers, both ways at once.
    [[nodiscard]] double transfer_seconds();

private:
    void enqueue_kernels(std::size_t frame);

    Film film_;
    PlainProgram program_;
    cl::CommandQueue queue_ = program_.make_queue();
    cl::CommandQueue second_queue_ = program_.make_queue();
    cl::Kernel grey_out_;
    std::vector<cl::Kernel> kernels_;
    std::vector<cl::Buffer> buffers_;  ///< The picture, then each kernel's result.
    cl::Buffer trail_;
    cl::Buffer overlay_;
    std::vector<std::uint8_t> picture_ = Film::noise(film_.in_bytes(), 1);
    std::vector<std::uint8_t> result_ = std::vector<std::uint8_t>(film_.bytes());
    std::vector<std::uint8_t> pinned_ = std::vector<std::uint8_t>(film_.in_bytes() + film_.bytes());
    Pinned pin_{program_, std::as_writable_bytes(std::span(pinned_))};
};

}  // namespace yoke::bench
