#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "exec/job.hpp"
#include "memory/array_state.hpp"
#include "support/wait.hpp"

namespace yoke::detail {

/// Work on arrays that has yet to be turned into tasks. The scheduler's lock is held for its
/// functions. It may be moved until it has been deferred.
class Operation {
public:
    struct Use {
        ArrayPtr array;
        Region written{};
        /// Set if all that it does is to bring these bytes to the host. It need then wait only for
        /// operations that write them.
        std::optional<Interval> fetched{};
        bool only_reads = false;  ///< It need wait only for operations that write.
    };

    explicit Operation(JobPtr job) : job_(std::move(job)) {}
    Operation(Operation&&) = default;
    Operation& operator=(Operation&&) = delete;
    virtual ~Operation() = default;

    [[nodiscard]] const JobPtr& job() const { return job_; }

    /// What decides its turn.
    [[nodiscard]] virtual std::vector<Use> uses() const = 0;
    /// The same, for an operation that has failed: what these say is written is lost.
    [[nodiscard]] virtual std::vector<Use> lost_uses() { return uses(); }

    /// Submits tasks, and adds them to the job, until it is done or has to wait.
    [[nodiscard]] virtual Wait issue() = 0;

    /// Jobs that it follows, whatever arrays they have. It is issued after them, and is given their
    /// tasks as Job::after. It clears that if its own follow them, and else is given one that does.
    std::vector<JobPtr> dependencies;

private:
    JobPtr job_;
};

/// An operation that is one function.
class SimpleOperation final : public Operation {
public:
    /// The function takes the job, and gives a Wait or nothing.
    template <class Function>
    SimpleOperation(std::vector<Use> uses, Function function)
        : Operation(std::make_shared<Job>()),
          uses_(std::move(uses)),
          issue_([function = std::move(function)](Job& job) {
              if constexpr (std::is_void_v<decltype(function(job))>) {
                  function(job);
                  return Wait();
              } else {
                  return function(job);
              }
          }) {}

    [[nodiscard]] std::vector<Use> uses() const override { return uses_; }
    [[nodiscard]] Wait issue() override { return issue_(*job()); }

private:
    std::vector<Use> uses_;
    std::function<Wait(Job&)> issue_;
};

}  // namespace yoke::detail
