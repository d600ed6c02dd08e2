#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <yoke/report.hpp>

#include "exec/task.hpp"

namespace yoke::detail {

/// The words of a report.
struct LaunchReason {
    std::string kernel{};
    std::string reason{};
    std::shared_ptr<const std::vector<ArgumentReport>> arguments{};
};

struct Job;
using JobPtr = std::shared_ptr<Job>;

/// What became of an operation: what an Event is a handle to. The runtime's mutex guards it until
/// it is issued, and after that only `launches` changes, and its figures if it is redone.
struct Job {
    /// One launch's part in a train; see Task.
    struct Ride {
        std::size_t device = 0;
        std::uint64_t items = 0;
        std::uint64_t pieces = 0;
        double seconds = 0;
        bool in_place = false;
        bool is_redone = false;  ///< On that device, after the train failed.
    };
    struct Part {
        JobPtr job;
        std::uint64_t times = 1;
        std::uint64_t weight = 1;  ///< The launches that were folded into it.
    };

    std::shared_ptr<const LaunchReason> account{};  ///< Null unless it launches kernels.
    Tasks tasks{};
    std::shared_ptr<Failure> failure{};  ///< If it could not be issued.
    bool issued = false;

    /// Like launches in one train share a job, which tells of one of them.
    std::optional<Ride> ride{};
    std::uint64_t launches = 1;

    /// A job that stands for many has those that may not have ended, and the figures of the rest.
    std::vector<Part> parts{};
    std::vector<DeviceReport> settled{};
    JobPtr last_launch{};  ///< Its reason ends this one's.

    /// Takes in a job, and settles those that have ended. The mutex must be held.
    void absorb(const JobPtr& job, std::size_t devices, std::uint64_t weight = 1);

    /// Whether it is known to have ended. The mutex must be held.
    [[nodiscard]] bool done() const;

    /// Null if all went well, so far.
    [[nodiscard]] std::shared_ptr<Failure> first_failure() const;

    /// Adds what it did, once it is done, to the devices' figures.
    void tally(std::vector<DeviceReport>& devices, std::uint64_t times = 1) const;
};

/// Adds a task that is done to its device's figures.
void tally(const Task& task, std::vector<DeviceReport>& devices);

}  // namespace yoke::detail
