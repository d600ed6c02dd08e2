#pragma once

#include <cstddef>

#include <yoke/yoke.hpp>

#include "harness/race.hpp"

namespace yoke::bench {

/// A batch of saxpy launches on arrays that stay on the devices, and one wait.
class YokeSaxpy {
public:
    YokeSaxpy(const Runtime& runtime, std::size_t items, std::size_t launches,
              Footprints footprints);

    /// It refers to this object.
    [[nodiscard]] Subject subject();

private:
    double run_round(Check check);
    void run_batch() const;
    void verify() const;

    Runtime runtime_;
    Kernel kernel_;
    std::size_t launches_;
    Footprints footprints_;
    Array<float> x_;
    Array<float> y_;
    std::size_t batches_ = 0;  ///< So far.
};

}  // namespace yoke::bench
