#include <algorithm>
#include <limits>
#include <memory>
#include <stdexcept>

#include <fmt/format.h>

#include <yoke/yoke.hpp>

#include "benchmarks.hpp"
#include "contenders/plain_tasks.hpp"

namespace yoke::bench {
namespace {

std::vector<std::uint32_t> host_memory_for(const TaskList& tasks) {
    std::size_t items = 0;
    for (const TaskList::Task& task : tasks.list) items += task.items;
    return std::vector<std::uint32_t>(tasks.streams ? items : 0);
}

class PooledTasks final : public TaskRunner {
public:
    PooledTasks(const Machine& machine, const TaskList& tasks)
        : tasks_(&tasks),
          host_(host_memory_for(tasks)),
          runtime_(make_runtime(machine)),
          kernel_(runtime_.compile(busy_loop_source()).kernel("busy_loop_in_place")),
          pool_(runtime_, {.fetch = tasks.streams}) {
        std::span<std::uint32_t> rest = host_;
        for (const TaskList::Task& task : tasks.list) {
            arrays_.push_back(tasks.streams ? runtime_.wrap(rest.first(task.items))
                                            : runtime_.array<std::uint32_t>(task.items));
            if (tasks.streams) rest = rest.subspan(task.items);
        }
    }

    [[nodiscard]] Subject subject() {
        return {rounds_of(*tasks_, *this, arrays_.size()), runtime_, kernel_};
    }

    /// Each device's fraction of the items, in one more round.
    [[nodiscard]] std::vector<double> shares() {
        const Report before = runtime_.report();
        subject().run_round(Check::light);
        const Report after = runtime_.report();
        double all = 0;
        for (const TaskList::Task& task : tasks_->list)
            all += static_cast<double>(task.items * tasks_->waves);
        std::vector<double> shares(after.devices.size());
        for (std::size_t d = 0; d < shares.size(); ++d)
            shares[d] = static_cast<double>(after.devices[d].items - before.devices[d].items) / all;
        return shares;
    }

    /// A view of all of it leaves every device's copy stale.
    void put(std::size_t task, std::size_t index, std::uint32_t value) override {
        (tasks_->streams ? arrays_[task].write()[index] : arrays_[task].overwrite(index, 1)[0]) =
            value;
    }
    std::uint32_t get(std::size_t task, std::size_t index) override {
        return arrays_[task].read(index, 1)[0];
    }
    void run(std::size_t count) override {
        for (std::size_t c = 0; c < count; ++c)
            pool_.run(kernel_, Range(tasks_->list[c].items), arrays_[c], tasks_->list[c].rounds);
        pool_.wait();
    }

private:
    const TaskList* tasks_;
    std::vector<std::uint32_t> host_;
    Runtime runtime_;
    Kernel kernel_;
    std::vector<Array<std::uint32_t>> arrays_;
    Pool pool_;
};

/// The fastest device, with its fastest use of queues.
class BestSingle {
public:
    BestSingle(const Machine& machine, const TaskList& tasks) : host_(host_memory_for(tasks)) {
        const auto time = [&](TaskRunner& runner, std::size_t part) {
            const RunRound run_round = rounds_of(tasks, runner, 1 + (tasks.list.size() - 1) / part);
            return std::min(run_round(Check::light), run_round(Check::light)) *
                   static_cast<double>(part);
        };
        double best = std::numeric_limits<double>::infinity();
        for (std::size_t i = 0; i < machine.devices.size(); ++i) {
            const std::size_t device = (machine.lead + i) % machine.devices.size();
            auto runner = std::make_shared<PlainTasks>(machine, device, tasks, host_);
            if (time(*runner, tasks.streams ? 50 : 400) > 8 * best) continue;
            for (const std::size_t queues : {0, 1, 4, 16}) {
                if (queues == 0 && !runner->transfers()) continue;
                runner->use_queues(queues);
                const double seconds = time(*runner, 5);
                if (seconds >= best) continue;
                best = seconds;
                runner_ = runner;
                queues_ = queues;
                description_ = fmt::format("device {}, {}", device,
                                           queues == 0 ? "a queue for each stage"
                                                       : fmt::format("queues in turn: {}", queues));
            }
        }
        runner_->use_queues(queues_);
    }

    [[nodiscard]] TaskRunner& runner() const { return *runner_; }
    [[nodiscard]] const std::string& description() const { return description_; }

private:
    std::vector<std::uint32_t> host_;
    std::shared_ptr<PlainTasks> runner_;
    std::size_t queues_ = 1;
    std::string description_;
};

Result race_tasks(const Machine& machine, const TaskList& tasks) {
    PooledTasks yoke(machine, tasks);
    const BestSingle single(machine, tasks);
    Result result = race(machine, yoke.subject(),
                         {{"best_single", rounds_of(tasks, single.runner(), tasks.list.size())}},
                         {.settling_rounds = 3, .turns = 5});
    for (Round& round : result.rounds) round.shares.clear();  // Those are of one task.
    result.facts["shares"] = yoke.shares();
    result.facts["tasks"] = tasks.list.size() * tasks.waves;
    result.facts["best_single"] = single.description();
    return result;
}

std::size_t task_count(const Machine& machine) {
    return machine.pick<std::size_t>(20, 2000, 2000);
}

Result resident_case(const Machine& machine) {
    Result result = race_tasks(
        machine, resident_tasks(task_count(machine), machine.pick<std::size_t>(1024, 8192, 262'144),
                                machine.pick(10, 100, 4000)));
    if (machine.has_gpu()) result.expect_within(1.05, "best_single");
    if (!machine.has_gpu() && machine.devices.size() == 2) result.expect_faster(1.8, "best_single");
    return result;
}

Result streaming_case(const Machine& machine) {
    const auto waves = machine.pick<std::size_t>(2, 8, 8);
    Result result =
        race_tasks(machine, streaming_tasks(task_count(machine) / waves, waves,
                                            machine.pick<std::size_t>(4096, 1 << 18, 3 << 20)));
    if (machine.devices.size() > 1) result.expect_within(1, "best_single");
    return result;
}

/// Two like stages, one on each of two devices.
class TwoStages {
public:
    TwoStages(const Runtime& runtime, const Kernel& kernel, const Machine& machine, bool serial)
        : items_(machine.pick<std::size_t>(5, 60, 60)),
          rounds_(machine.pick(10, 60, 400)),
          link_("link", length),
          line_({Stage("first")
                     .on(runtime.devices()[0])
                     .add(kernel, Range(length), in_, link_, rounds_),
                 Stage("second")
                     .on(runtime.devices()[1])
                     .add(kernel, Range(length), link_, out_, rounds_)},
                {.serial = serial}) {}

    double operator()(Check /*unused*/) const {
        return seconds_of([&] {
            for (std::size_t i = 0; i < items_; ++i) {
                Pipeline::Item item = line_.item();
                std::ranges::fill(item.overwrite(in_), static_cast<std::uint32_t>(pushed_++));
                line_.push(item);
                while (const auto result = line_.try_pop()) verify(*result);
            }
            for (const Pipeline::Result& result : line_.drain()) verify(result);
        });
    }

private:
    static constexpr std::size_t length = 65'536;

    void verify(const Pipeline::Result& result) const {
        const std::size_t id = result.index() * 7919 % length;
        const auto value = static_cast<std::uint32_t>(result.index());
        if (result.read(out_)[id] != busy_loop(busy_loop(value, id, rounds_), id, rounds_))
            throw std::runtime_error(fmt::format("item {} has a wrong answer", result.index()));
    }

    std::size_t items_;
    std::uint32_t rounds_;
    mutable std::uint64_t pushed_ = 0;
    Input<std::uint32_t> in_{"in", length};
    Link<std::uint32_t> link_;
    Output<std::uint32_t> out_{"out", length};
    Pipeline line_;
};

Result two_stages(const Machine& machine) {
    Machine halves = machine;
    if (machine.has_gpu() || machine.devices.size() != 2)
        halves.devices = Devices::all().select("cpu/2");
    const Runtime runtime = make_runtime(halves, {.shares = std::vector<double>()});
    const Kernel kernel = runtime.compile(busy_loop_source()).kernel("busy_loop");
    Result result = race(halves, {TwoStages(runtime, kernel, machine, false), runtime, kernel},
                         {{"serial", TwoStages(runtime, kernel, machine, true)}},
                         {.settling_rounds = 2, .turns = 5});
    for (Round& round : result.rounds) round.shares.clear();
    result.expect_faster(1.7, "serial");
    return result;
}

}  // namespace

std::vector<Case> pool_cases() {
    return {{"uneven tasks on resident data", resident_case},
            {"uneven tasks that stream host data", streaming_case},
            {"two stages on the halves of the CPU", two_stages}};
}

}  // namespace yoke::bench
