#pragma once

#include <string_view>

namespace yoke::bench {

/// One rank of a JobProcess, kept to one core. `part` is JSON: the "job" ("n-body", "stencil" or
/// "reaction"), its "size", "steps" and "footprints", and whether the ranks work "together".
///
/// For each Check on standard input, rank 0 runs a round, and prints a line of JSON on it.
void run_cluster_rank(std::string_view part);

}  // namespace yoke::bench
