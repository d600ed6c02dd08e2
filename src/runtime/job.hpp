#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include <yoke/report.hpp>

#include "runtime/task.hpp"

namespace yoke::detail {

/// What became of an operation: what an Event is a handle to. The runtime's mutex guards it until
/// it is issued, and after that it does not change.
struct Job {
    std::string kernel{};
    std::string reason{};
    std::shared_ptr<const std::vector<ArgumentReport>> arguments{};
    Tasks tasks{};
    std::shared_ptr<Failure> failure{};  ///< If it could not be issued.
    bool issued = false;

    /// Null if all went well, so far.
    [[nodiscard]] std::shared_ptr<Failure> first_failure() const {
        const auto failed = std::ranges::find_if(tasks, &Task::failed);
        return failed != tasks.end() ? (*failed)->failure : failure;
    }
};

}  // namespace yoke::detail
