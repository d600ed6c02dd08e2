#pragma once

#include <map>
#include <string>
#include <vector>

namespace yoke::cli {

struct ExecRequest {
    std::vector<std::string> command;  ///< The program, and its arguments.
    /// The options that were given, by their variables' names in lower case and without YOKE_.
    std::map<std::string, std::string> settings;
    bool on_cluster = false;
};

/// `yoke exec`. The process becomes the program, unless that cannot be run or has a cluster to end.
/// Then it gives the status to exit with.
[[nodiscard]] int exec_program(const ExecRequest& request);

}  // namespace yoke::cli
