#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "harness/timing.hpp"
#include "jobs/row_job.hpp"

namespace yoke::bench {

/// One way to do a RowJob. It has vectors of its own, since two pins of one memory may interfere.
class RowContender {
public:
    explicit RowContender(RowJob job);
    RowContender(const RowContender&) = delete;
    RowContender& operator=(const RowContender&) = delete;
    virtual ~RowContender() = default;

    /// Poisons the output; times changing some of the inputs and computing; checks the output.
    double run_round(Check check);

    [[nodiscard]] const RowJob& job() const { return job_; }

protected:
    using Edit = std::function<void(std::span<float>)>;
    using Inspect = std::function<void(const Contents&)>;

    /// Takes the inputs from the host, and returns once the output is there.
    virtual void compute() = 0;

    /// How the host gets at the arrays. By default, directly.
    virtual void edit(std::size_t array, const Edit& change);
    virtual void inspect(const Inspect& look);

    [[nodiscard]] std::span<std::vector<float>> vectors() { return vectors_; }

private:
    void renew(std::size_t array, std::span<float> values) const;
    void renew_sample(std::size_t array, std::span<float> values) const;
    [[nodiscard]] float fresh_value(std::size_t array, std::size_t index) const;
    void verify(const Contents& arrays, Check check) const;

    RowJob job_;
    std::vector<std::vector<float>> vectors_;
    std::uint64_t round_ = 0;
};

}  // namespace yoke::bench
