#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <yoke/yoke.hpp>

#include "contenders/resident_checker.hpp"
#include "contenders/resident_contender.hpp"
#include "harness/race.hpp"
#include "jobs/resident_job.hpp"

namespace yoke::bench {

/// A ResidentJob as a loop of calls, each with all its arguments, and nothing declared.
class YokeLoop : public ResidentContender {
public:
    YokeLoop(const Runtime& runtime, const ResidentJob& job);

    void run() override;
    [[nodiscard]] std::vector<float> fetch(std::size_t array) override;

    /// It refers to this object and to the checker.
    [[nodiscard]] Subject subject(const ResidentChecker& checker);

protected:
    /// One round of the loop.
    [[nodiscard]] Sequence record() const;

private:
    void list_arguments(const Step& step, std::vector<Argument>& arguments) const;

    Runtime runtime_;
    ResidentJob job_;
    Range range_;
    std::vector<Kernel> kernels_;  ///< By step.
    std::vector<Array<float>> arrays_;
};

/// The same calls, recorded once in a Sequence.
class YokeSequence final : public YokeLoop {
public:
    enum class Folding : std::uint8_t { allowed, off };

    YokeSequence(const Runtime& runtime, const ResidentJob& job,
                 Folding folding = Folding::allowed);

    void run() override;

private:
    Sequence sequence_;
    std::size_t rounds_;
};

}  // namespace yoke::bench
