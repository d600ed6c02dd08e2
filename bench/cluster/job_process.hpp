#pragma once

#include <sys/types.h>

#include <cstddef>

#include <nlohmann/json.hpp>

#include "harness/timing.hpp"

namespace yoke::bench {

/// An MPI job of this program's ranks (see rank_main.hpp), which sleeps between its rounds.
class JobProcess {
public:
    JobProcess(std::size_t ranks, const nlohmann::json& part);
    JobProcess(const JobProcess&) = delete;
    JobProcess& operator=(const JobProcess&) = delete;
    ~JobProcess();

    /// A RunRound.
    double run_round(Check check);

    /// What rank 0 said of its latest light round.
    [[nodiscard]] const nlohmann::json& latest() const { return latest_; }

private:
    pid_t launcher_ = 0;
    int socket_ = -1;  ///< The job's standard input and output.
    nlohmann::json latest_;
};

}  // namespace yoke::bench
