#include "contenders/plain_film.hpp"

namespace yoke::bench {
namespace {

constexpr std::size_t expose = 1;
constexpr std::size_t rotate = 4;

}  // namespace

PlainFilm::PlainFilm(const Device& device, const Film& film)
    : film_(film),
      program_(device, Film::source),
      grey_out_(program_.make_kernel("grey_out")),
      trail_(program_.context(), CL_MEM_READ_WRITE, 2 * film.bytes()),
      overlay_(program_.context(), CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, film.bytes(),
               Film::noise(film.bytes(), 2).data()) {
    buffers_.emplace_back(program_.context(), CL_MEM_READ_WRITE, film.in_bytes());
    while (buffers_.size() < 8)
        buffers_.emplace_back(program_.context(), CL_MEM_READ_WRITE, film.bytes());
    const auto add = [&](const char* name, const auto&... arguments) {
        cl::Kernel& kernel = kernels_.emplace_back(program_.make_kernel(name));
        cl_uint index = 0;
        (kernel.setArg(index++, arguments), ...);
    };
    const std::vector<cl::Buffer>& b = buffers_;
    add("resize", b[0], film.in_w, film.in_h, b[1], film.w, film.h);
    add("expose", b[1], Film::gain(0), trail_, b[2], film.w);
    add("blur_rows", b[2], b[3], film.w);
    add("blur_columns", b[3], b[4], film.w, film.h);
    add("rotate_about_centre", b[4], Film::turn(0), b[5], film.w, film.h);
    add("blend", b[5], overlay_, b[6], film.w);
    add("finish", b[6], b[7], film.w, film.h);
    grey_out_.setArg(0, trail_);
}

void PlainFilm::rewind() {
    queue_.enqueueNDRangeKernel(grey_out_, cl::NullRange, film_.bytes() / 4);
    queue_.finish();
}

void PlainFilm::enqueue_kernels(std::size_t frame) {
    kernels_[expose].setArg(1, Film::gain(frame));
    kernels_[rotate].setArg(1, Film::turn(frame));
    for (const cl::Kernel& kernel : kernels_) {
        queue_.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(film_.w, film_.h),
                                    cl::NDRange(Film::group[0], Film::group[1]));
    }
}

std::span<const std::uint8_t> PlainFilm::run_round(std::size_t frame) {
    film_.stamp(picture_, frame);
    queue_.enqueueWriteBuffer(buffers_.front(), CL_FALSE, 0, picture_.size(), picture_.data());
    enqueue_kernels(frame);
    queue_.enqueueReadBuffer(buffers_.back(), CL_TRUE, 0, result_.size(), result_.data());
    return result_;
}

double PlainFilm::kernel_seconds() {
    const double seconds = seconds_of([&] {
        for (std::size_t frame = 0; frame < film_.frames; ++frame) enqueue_kernels(frame);
        queue_.finish();
    });
    return seconds / static_cast<double>(film_.frames);
}

double PlainFilm::transfer_seconds() {
    const double seconds = seconds_of([&] {
        for (std::size_t frame = 0; frame < film_.frames; ++frame) {
            queue_.enqueueWriteBuffer(buffers_.front(), CL_FALSE, 0, film_.in_bytes(),
                                      pinned_.data());
            second_queue_.enqueueReadBuffer(buffers_.back(), CL_FALSE, 0, film_.bytes(),
                                            pinned_.data() + film_.in_bytes());
        }
        second_queue_.flush();
        queue_.finish();
        second_queue_.finish();
    });
    return seconds / static_cast<double>(film_.frames);
}

}  // namespace yoke::bench
