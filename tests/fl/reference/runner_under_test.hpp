#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <yoke/fl/runner.hpp>

#include "interpreter.hpp"

namespace yoke::fl::reference {

/// One way for yoke to run scripts.
struct Way {
    bool fused = true;
    bool divided = false;  ///< Over three devices with memory of their own.

    [[nodiscard]] std::string name() const;
};

/// Empty if the images are the same, and else how many bytes differ, and the first of them.
[[nodiscard]] std::string difference(const Image& actual, const Image& expected);

/// YOKE_FL_ROUNDS, or 1: how many times the usual number of random scripts to try.
[[nodiscard]] std::uint32_t rounds();

/// A runner that is held against the reference.
class RunnerUnderTest {
public:
    explicit RunnerUnderTest(Way way);

    [[nodiscard]] const Runner& runner() const { return runner_; }
    [[nodiscard]] bool used_every_device() const;

    /// Empty if the result, the named buffers and what is printed are all as the reference has
    /// them.
    [[nodiscard]] std::string disagreement(const std::string& text, const Image& input,
                                           std::uint32_t seed) const;

private:
    std::shared_ptr<std::vector<std::string>> printed_;
    Runtime runtime_;
    Runner runner_;
};

}  // namespace yoke::fl::reference
