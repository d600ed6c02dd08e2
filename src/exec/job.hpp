#pragma once

#include <memory>
#include <optional>
#include <vector>

#include <yoke/report.hpp>

#include "exec/task.hpp"

namespace yoke::detail {

struct Job;
using JobPtr = std::shared_ptr<Job>;

/// What became of an operation: what an Event is a handle to. The scheduler's lock guards it until
/// it is issued. After that only its figures change, and only if it is redone.
struct Job {
    /// One launch's part in a batch; see Task.
    struct BatchedLaunch {
        std::size_t device = 0;
        std::uint64_t items = 0;
        std::uint64_t pieces = 0;
        double seconds = 0;
        bool in_place = false;
        bool is_redone = false;  ///< On that device, after the batch failed.
    };

    struct Part {
        JobPtr job;
        std::uint64_t weight = 1;  ///< The launches that were folded into it.
    };

    /// In work-items.
    struct Progress {
        double ended = 0;
        double all = 0;
    };

    struct Period {
        std::chrono::steady_clock::time_point start;
        std::chrono::steady_clock::time_point end;
    };

    Job() = default;
    Job(const Job&) = delete;
    Job& operator=(const Job&) = delete;
    virtual ~Job() = default;

    /// The words of its report, with no figures. They are made only now, which may take a while, so
    /// no lock may be held. It must have been issued.
    [[nodiscard]] virtual Report describe() const { return {}; }

    /// The work-items that it is to run, apart from its parts'.
    [[nodiscard]] virtual std::uint64_t items() const { return 0; }

    /// Takes in a job, and settles those that have ended. The lock must be held.
    void absorb(const JobPtr& job, std::size_t devices, std::uint64_t weight = 1);
    /// Whether it is known to have ended. The lock must be held.
    [[nodiscard]] bool done() const;
    /// How far it and its parts are known to have come. The lock must be held.
    [[nodiscard]] Progress progress() const;
    /// From the start of its first timed task to the end of its last, once it is done. If it has
    /// kernel commands, only they count.
    [[nodiscard]] std::optional<Period> period() const;

    /// Null if all went well, so far.
    [[nodiscard]] std::shared_ptr<Failure> first_failure() const;
    /// Adds what it did, once it is done, to the devices' figures.
    void tally(std::vector<DeviceReport>& devices) const;

    Tasks tasks;
    Tasks after;                       ///< Of the jobs that it was told to follow.
    std::shared_ptr<Failure> failure;  ///< If it could not be issued.
    /// It is a user job that has failed, or depends on one. What depends on it fails too, unrun.
    bool is_cancelled = false;
    std::atomic<bool> issued = false;
    std::optional<BatchedLaunch> batched;

    /// A job that stands for many has those that may not have ended, and the figures of the rest.
    std::vector<Part> parts;
    std::vector<DeviceReport> settled;
};

/// A job that stands for others, and has words of its own.
struct CompositeJob final : Job {
    explicit CompositeJob(Report text = {}) : words(std::move(text)) { issued = true; }

    [[nodiscard]] Report describe() const override;

    Report words;
    JobPtr last_launch;  ///< If it is set, its reason ends this one's, and its arguments are given.
};

/// Adds a task that is done to its device's figures.
void tally(const Task& task, std::vector<DeviceReport>& devices);

}  // namespace yoke::detail
