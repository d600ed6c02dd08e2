#pragma once

#include <memory>
#include <mutex>

#include "fl/run/instance.hpp"

namespace yoke::fl::detail {

/// What a Result is a handle to.
struct Outcome {
    Outcome(std::shared_ptr<const Program> script, GraphBuilder own)
        : program(std::move(script)), builder(std::move(own)) {}

    const std::shared_ptr<const Program> program;
    Array<std::uint8_t> pixels;

    std::mutex mutex;  ///< Guards what follows, once the run has ended.
    GraphBuilder builder;
    std::shared_ptr<Instance> instance;
};

}  // namespace yoke::fl::detail
