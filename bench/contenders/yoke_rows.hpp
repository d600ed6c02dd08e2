#pragma once

#include <vector>

#include "contenders/row_contender.hpp"
#include "contenders/yoke_call.hpp"
#include "harness/race.hpp"

namespace yoke::bench {

/// yoke, given the plain vectors in every launch.
class YokeOnVectors : public RowContender {
public:
    YokeOnVectors(const Runtime& runtime, const RowJob& job, Footprints footprints);

    /// It refers to this object.
    [[nodiscard]] Subject subject();

protected:
    void compute() override;
    void launch(const Arguments& arrays) const;

private:
    Runtime runtime_;
    YokeCall call_;
    Footprints footprints_;
};

/// yoke, on vectors that are wrapped once and then touched only through views.
class YokeOnWraps final : public YokeOnVectors {
public:
    YokeOnWraps(const Runtime& runtime, const RowJob& job, Footprints footprints);

private:
    void compute() override;
    void edit(std::size_t array, const Edit& change) override;
    void inspect(const Inspect& look) override;

    std::vector<Array<float>> arrays_;
};

}  // namespace yoke::bench
