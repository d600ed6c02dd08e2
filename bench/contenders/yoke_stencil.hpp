#pragma once

#include "contenders/yoke_call.hpp"
#include "harness/race.hpp"
#include "jobs/stencil.hpp"

namespace yoke::bench {

/// The stencil in yoke: a launch for each step, and one wait.
class YokeStencil {
public:
    YokeStencil(const Runtime& runtime, StencilJob job, Footprints footprints);

    /// It refers to this object.
    [[nodiscard]] Subject subject();

private:
    double run_round(Check check);
    void run_steps();

    Runtime runtime_;
    StencilJob job_;
    YokeCall call_;
    Footprints footprints_;
    Array<float> current_;
    Array<float> next_;
};

}  // namespace yoke::bench
