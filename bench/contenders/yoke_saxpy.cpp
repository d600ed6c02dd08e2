#include "contenders/yoke_saxpy.hpp"

#include <stdexcept>
#include <vector>

#include <fmt/format.h>

namespace yoke::bench {
namespace {

constexpr const char* saxpy_source =
#include "saxpy.cl.inc"
    ;

constexpr float factor = 2;

/// Small whole numbers, so that the sums stay exact for a million launches.
float x_at(std::size_t index) {
    return static_cast<float>(index % 7 + 1);
}

std::vector<float> make_x(std::size_t items) {
    std::vector<float> x(items);
    for (std::size_t index = 0; index < items; ++index) x[index] = x_at(index);
    return x;
}

}  // namespace

YokeSaxpy::YokeSaxpy(const Runtime& runtime, std::size_t items, std::size_t launches,
                     Footprints footprints)
    : runtime_(runtime),
      kernel_(runtime_.compile(saxpy_source).kernel("saxpy")),
      launches_(launches),
      footprints_(footprints),
      x_(runtime_.array(make_x(items))),
      y_(runtime_.array<float>(items)) {}

Subject YokeSaxpy::subject() {
    return {[this](Check check) { return run_round(check); }, runtime_, kernel_};
}

/// Only a thorough round is checked, as looking at the sums moves them. They hold every round.
double YokeSaxpy::run_round(Check check) {
    const double seconds = seconds_of([&] { run_batch(); });
    ++batches_;
    if (check == Check::thorough) verify();
    return seconds;
}

void YokeSaxpy::run_batch() const {
    const Range range(y_.size());
    for (std::size_t launch = 0; launch < launches_; ++launch) {
        if (footprints_ == Footprints::declared) {
            kernel_(range, factor, split(x_), split(y_));
        } else {
            kernel_(range, factor, x_, y_);
        }
    }
    runtime_.wait();
}

void YokeSaxpy::verify() const {
    const View<const float> y = y_.read();
    for (std::size_t index = 0; index < y.size(); ++index) {
        const float expected = static_cast<float>(batches_ * launches_) * factor * x_at(index);
        if (y[index] == expected) continue;
        throw std::runtime_error(
            fmt::format("element {} is {}, but should be {}", index, y[index], expected));
    }
}

}  // namespace yoke::bench
