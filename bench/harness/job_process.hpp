#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "harness/timing.hpp"

namespace yoke::bench {

/// This program again, under a launcher. It reads the Check of each round as a line, answers with a
/// line of JSON that has its seconds, and sleeps in between.
class JobProcess {
public:
    /// The launcher's words, which may be none, and the program's own.
    JobProcess(std::vector<std::string> words, const std::vector<std::string>& own_words);
    JobProcess(const JobProcess&) = delete;
    JobProcess& operator=(const JobProcess&) = delete;
    ~JobProcess();

    /// A RunRound.
    double run_round(Check check);

    /// What it said of its latest light round.
    [[nodiscard]] const nlohmann::json& latest() const { return latest_; }

private:
    pid_t launcher_ = 0;
    int socket_ = -1;  ///< The job's standard input and output.
    nlohmann::json latest_;
};

}  // namespace yoke::bench
