#include "contenders/row_contender.hpp"

#include <cmath>
#include <limits>
#include <stdexcept>
#include <utility>

#include <fmt/format.h>

#include "harness/sampling.hpp"

namespace yoke::bench {

RowContender::RowContender(RowJob job) : job_(std::move(job)) {
    for (std::size_t array = 0; array < job_.operands.size(); ++array) {
        renew(array, vectors_.emplace_back(job_.operands[array].size));
    }
}

double RowContender::run_round(Check check) {
    ++round_;
    if (check == Check::thorough) {
        for (std::size_t array = 0; array < vectors_.size(); ++array) {
            edit(array, std::bind_front(&RowContender::renew, this, array));
        }
    }
    edit(job_.output(), std::bind_front(&RowContender::renew_sample, this, job_.output()));

    const double seconds = seconds_of([&] {
        for (std::size_t input = 0; input < job_.output(); ++input) {
            edit(input, std::bind_front(&RowContender::renew_sample, this, input));
        }
        compute();
    });

    inspect([&](const Contents& arrays) { verify(arrays, check); });
    return seconds;
}

void RowContender::edit(std::size_t array, const Edit& change) {
    change(vectors_[array]);
}

void RowContender::inspect(const Inspect& look) {
    look(Contents(vectors_.begin(), vectors_.end()));
}

void RowContender::renew(std::size_t array, std::span<float> values) const {
    parallel_for(values.size(),
                 [&](std::size_t index) { values[index] = fresh_value(array, index); });
}

// In arrays of one size, these are the elements that a light check looks at.
void RowContender::renew_sample(std::size_t array, std::span<float> values) const {
    const Sample sample(values.size(), job_.light_samples, round_);
    for (std::size_t k = 0; k < sample.size(); ++k) {
        values[sample[k]] = fresh_value(array, sample[k]);
    }
}

float RowContender::fresh_value(std::size_t array, std::size_t index) const {
    if (array == job_.output()) return std::numeric_limits<float>::quiet_NaN();
    return random_fraction(round_ * job_.operands.size() + array + 1, index);
}

void RowContender::verify(const Contents& arrays, Check check) const {
    const std::span<const float> output = arrays.back();
    const auto compare = [&](std::size_t index) {
        const Expectation expected = job_.expect(arrays, index);
        if (std::abs(output[index] - expected.value) <= expected.tolerance) return;
        throw std::runtime_error(fmt::format("in round {}, element {} is {}, but should be {}",
                                             round_, index, output[index], expected.value));
    };

    const bool thorough = check == Check::thorough;
    const Sample sample(output.size(), thorough ? job_.thorough_samples : job_.light_samples,
                        round_);
    parallel_for(sample.size(), [&](std::size_t k) { compare(sample[k]); });
    if (thorough && sample.size() < output.size()) {
        parallel_for(output.size(), [&](std::size_t index) {
            if (std::isnan(output[index])) compare(index);
        });
    }
}

}  // namespace yoke::bench
