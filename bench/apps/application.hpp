#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <vector>

#include "apps/host.hpp"
#include "harness/machine.hpp"

namespace yoke::bench {

/// The results of a job.
struct Answer {
    std::vector<float> floats{};
    std::vector<int> ints{};
};

/// A whole job on inputs that are ready: it uploads them, computes, and reads the results.
struct Application {
    std::size_t floats = 0;  ///< How many the answer has.
    std::size_t ints = 0;
    std::function<void(Host&, Answer&)> run;  ///< Sets every element of the answer.
};

// Each of these makes its inputs, in a size that suits the machine. The kernels are in apps.cl.

/// One heavy launch on fresh arrays.
[[nodiscard]] Application product_app(const Machine& machine);
/// The step number moves every address, and leaves ever more work-groups idle.
[[nodiscard]] Application elimination_app(const Machine& machine);
/// Six launches and two small reads a step.
[[nodiscard]] Application gradients_app(const Machine& machine);
/// Three kernels on arrays of many sizes.
[[nodiscard]] Application multigrid_app(const Machine& machine);
/// A table that is looked up by the time step.
[[nodiscard]] Application wave_app(const Machine& machine);

/// Thousands of tiny launches, each with its own range.
[[nodiscard]] Application alignment_app(const Machine& machine);
/// Scattered writes, and a flag that the host writes and reads at each level.
[[nodiscard]] Application search_app(const Machine& machine);
/// Two scalars that change every address.
[[nodiscard]] Application sort_app(const Machine& machine);
/// Atomics, and a step on the host between launches.
[[nodiscard]] Application kmeans_app(const Machine& machine);

/// Fresh arrays and a new range for each launch.
[[nodiscard]] Application batches_app(const Machine& machine);
/// A large upload, three kernels and a large download for each frame.
[[nodiscard]] Application frames_app(const Machine& machine);

struct NamedApplication {
    const char* name;
    Application (*make)(const Machine&);
};

inline constexpr std::array<NamedApplication, 11> all_applications{
    {{"product", product_app},
     {"elimination", elimination_app},
     {"gradients", gradients_app},
     {"multigrid", multigrid_app},
     {"wave", wave_app},
     {"alignment", alignment_app},
     {"search", search_app},
     {"sort", sort_app},
     {"kmeans", kmeans_app},
     {"batches", batches_app},
     {"frames", frames_app}}};

/// Writes a large array, launches once, and reads another back. It is no whole application.
[[nodiscard]] Application round_trip_app(const Machine& machine);

}  // namespace yoke::bench
