#include <algorithm>
#include <limits>
#include <memory>
#include <stdexcept>

#include <fmt/format.h>

#include <yoke/yoke.hpp>

#include "benchmarks.hpp"
#include "contenders/plain_chores.hpp"

namespace yoke::bench {
namespace {

std::vector<std::uint32_t> host_memory_for(const Chores& chores) {
    std::size_t items = 0;
    for (const Chores::Chore& chore : chores.list) items += chore.items;
    return std::vector<std::uint32_t>(chores.streams ? items : 0);
}

class PooledChores final : public ChoreRunner {
public:
    PooledChores(const Machine& machine, const Chores& chores)
        : chores_(&chores),
          host_(host_memory_for(chores)),
          runtime_(make_runtime(machine)),
          kernel_(runtime_.compile(toil_source()).kernel("toil_in_place")),
          pool_(runtime_, {.fetch = chores.streams}) {
        std::span<std::uint32_t> rest = host_;
        for (const Chores::Chore& chore : chores.list) {
            arrays_.push_back(chores.streams ? runtime_.wrap(rest.first(chore.items))
                                             : runtime_.array<std::uint32_t>(chore.items));
            if (chores.streams) rest = rest.subspan(chore.items);
        }
    }

    [[nodiscard]] Subject subject() {
        return {rounds_of(*chores_, *this, arrays_.size()), runtime_, kernel_};
    }

    /// Each device's fraction of the items, in one more round.
    [[nodiscard]] std::vector<double> shares() {
        const Report before = runtime_.report();
        subject().play(Check::light);
        const Report after = runtime_.report();
        double all = 0;
        for (const Chores::Chore& chore : chores_->list)
            all += static_cast<double>(chore.items * chores_->waves);
        std::vector<double> shares(after.devices.size());
        for (std::size_t d = 0; d < shares.size(); ++d)
            shares[d] = static_cast<double>(after.devices[d].items - before.devices[d].items) / all;
        return shares;
    }

    /// A view of all of it leaves every device's copy stale.
    void put(std::size_t chore, std::size_t index, std::uint32_t value) override {
        (chores_->streams ? arrays_[chore].write()[index] : arrays_[chore].overwrite(index, 1)[0]) =
            value;
    }
    std::uint32_t get(std::size_t chore, std::size_t index) override {
        return arrays_[chore].read(index, 1)[0];
    }
    void run(std::size_t count) override {
        for (std::size_t c = 0; c < count; ++c)
            pool_.run(kernel_, Range(chores_->list[c].items), arrays_[c], chores_->list[c].rounds);
        pool_.wait();
    }

private:
    const Chores* chores_;
    std::vector<std::uint32_t> host_;
    Runtime runtime_;
    Kernel kernel_;
    std::vector<Array<std::uint32_t>> arrays_;
    Pool pool_;
};

/// The fastest device, with its fastest use of queues.
class BestSingle {
public:
    BestSingle(const Machine& machine, const Chores& chores) : host_(host_memory_for(chores)) {
        const auto time = [&](ChoreRunner& runner, std::size_t part) {
            const PlayRound play = rounds_of(chores, runner, 1 + (chores.list.size() - 1) / part);
            return std::min(play(Check::light), play(Check::light)) * static_cast<double>(part);
        };
        double best = std::numeric_limits<double>::infinity();
        for (std::size_t i = 0; i < machine.devices.size(); ++i) {
            const std::size_t device = (machine.lead + i) % machine.devices.size();
            auto runner = std::make_shared<PlainChores>(machine, device, chores, host_);
            if (time(*runner, chores.streams ? 50 : 400) > 8 * best) continue;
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

    [[nodiscard]] ChoreRunner& runner() const { return *runner_; }
    [[nodiscard]] const std::string& description() const { return description_; }

private:
    std::vector<std::uint32_t> host_;
    std::shared_ptr<PlainChores> runner_;
    std::size_t queues_ = 1;
    std::string description_;
};

Result race_chores(const Machine& machine, const Chores& chores) {
    PooledChores yoke(machine, chores);
    const BestSingle single(machine, chores);
    Result result = race(machine, yoke.subject(),
                         {{"best_single", rounds_of(chores, single.runner(), chores.list.size())}},
                         {.settling_rounds = 3, .turns = 5});
    for (Round& round : result.rounds) round.shares.clear();  // Those are of one task.
    result.facts["shares"] = yoke.shares();
    result.facts["tasks"] = chores.list.size() * chores.waves;
    result.facts["best_single"] = single.description();
    return result;
}

std::size_t task_count(const Machine& machine) {
    return machine.pick<std::size_t>(20, 2000, 2000);
}

Result resident_tasks(const Machine& machine) {
    Result result =
        race_chores(machine, resident_chores(task_count(machine),
                                             machine.pick<std::size_t>(1024, 8192, 262'144),
                                             machine.pick(10, 100, 4000)));
    if (machine.has_gpu()) result.expect_within(1.05, "best_single");
    if (!machine.has_gpu() && machine.devices.size() == 2) result.expect_faster(1.8, "best_single");
    return result;
}

Result streaming_tasks(const Machine& machine) {
    const auto waves = machine.pick<std::size_t>(2, 8, 8);
    Result result =
        race_chores(machine, streaming_chores(task_count(machine) / waves, waves,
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
        if (result.read(out_)[id] != toil(toil(value, id, rounds_), id, rounds_))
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
    const Kernel kernel = runtime.compile(toil_source()).kernel("toil");
    Result result = race(halves, {TwoStages(runtime, kernel, machine, false), runtime, kernel},
                         {{"serial", TwoStages(runtime, kernel, machine, true)}},
                         {.settling_rounds = 2, .turns = 5});
    for (Round& round : result.rounds) round.shares.clear();
    result.expect_faster(1.7, "serial");
    return result;
}

}  // namespace

std::vector<Case> pool_cases() {
    return {{"uneven tasks on resident data", resident_tasks},
            {"uneven tasks that stream host data", streaming_tasks},
            {"two stages on the halves of the CPU", two_stages}};
}

}  // namespace yoke::bench
