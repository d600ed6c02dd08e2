#pragma once

#include <functional>
#include <string>
#include <vector>

#include "harness/machine.hpp"
#include "harness/result.hpp"

namespace yoke::bench {

/// One comparison. It sets up all that it needs, so it can run alone, and throws if it fails.
struct Case {
    std::string name;
    std::function<Result(const Machine&)> run;
};

/// Whole applications with default settings, against plain and tuned OpenCL on one device.
[[nodiscard]] std::vector<Case> apps_cases();

/// A light kernel whose time is all transfer.
[[nodiscard]] std::vector<Case> stream_cases();

/// Heavier kernels, against the best device and the best fixed shares.
[[nodiscard]] std::vector<Case> balance_cases();

/// The host memory that a stream takes beyond its arrays.
[[nodiscard]] std::vector<Case> memory_cases();

/// Small, warm launches with inferred footprints, against the same with declared ones.
[[nodiscard]] std::vector<Case> infer_cases();

/// What a small launch costs, and how independent ones overlap.
[[nodiscard]] std::vector<Case> launch_cases();

/// Listing a folder of kernels, warm and cold.
[[nodiscard]] Case library_case();

/// Sequences, folded and not.
[[nodiscard]] std::vector<Case> repeat_cases();

/// A stream that is larger than the memory which yoke may use.
[[nodiscard]] std::vector<Case> outofcore_cases();

/// Filters on a large picture, against plain OpenCL.
[[nodiscard]] std::vector<Case> images_cases();

/// Six stages on a stream of frames.
[[nodiscard]] std::vector<Case> pipeline_cases();

/// Uneven tasks, and stages, that each run whole on one device.
[[nodiscard]] std::vector<Case> pool_cases();

/// Traced lambdas against the same kernels in OpenCL C, and library_case().
[[nodiscard]] std::vector<Case> typed_cases();

/// Fused FL scripts against a launch for each instruction. Only where yoke::fl is built.
[[nodiscard]] std::vector<Case> fl_cases();

/// Plain OpenCL programs under `yoke exec`, against the same on the driver alone. Only where the
/// command is built.
[[nodiscard]] std::vector<Case> platform_cases();
/// Is one of those programs.
void run_platform_host(const std::string& part);

/// Jobs of several ranks, each on one core. Only where yoke::mpi is built, with Open MPI.
[[nodiscard]] std::vector<Case> cluster_cases();

}  // namespace yoke::bench
