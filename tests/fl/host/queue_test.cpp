#include <yoke/fl/queue.hpp>

#include <atomic>

#include "support/rig.hpp"
#include "support/temp_dir.hpp"

namespace yoke::fl {
namespace {

using test::refuses;
using testing::ElementsAre;
using Bytes = std::vector<std::uint8_t>;

class Queues : public testing::Test {
protected:
    /// A job that logs its name, and whether it failed.
    Job logged(const std::string& name, const std::filesystem::path& script) {
        return {script, Size{2, 2}, [this, name](std::future<Result> done) {
                    try {
                        done.get();
                        log.push_back(name);
                    } catch (const ScriptError&) {
                        log.push_back(name + " failed");
                    }
                }};
    }

    test::TempDir folder;
    const std::filesystem::path good = folder.write("good.fl", "Main:\n invert\n");
    const std::filesystem::path bad = folder.write("bad.fl", "Main:\n nonsense\n");
    const Runtime runtime = test::separate({1});
    const Runner runner{runtime};
    std::vector<std::string> log;
};

TEST_F(Queues, JobsRunInOrderAndAFailureGoesToItsOwn) {
    QueuedRunner queue(runtime, folder.path() / "absent");
    queue.enqueue(logged("a", good));
    queue.enqueue({good, Size{1, 1}, [&](auto) { queue.enqueue(logged("late", good)); }});
    queue.enqueue(logged("b", bad));
    queue.enqueue(logged("c", good));
    EXPECT_EQ(queue.waiting(), 4);
    queue.process();
    EXPECT_THAT(log, ElementsAre("a", "b failed", "c", "late"));
    EXPECT_EQ(queue.waiting(), 0);
}

TEST_F(Queues, AResultOutlivesItsQueue) {
    std::future<Result> kept;
    {
        QueuedRunner queue(runtime);
        queue.enqueue({good, Image{{1, 1}, {1, 2, 3, 4}},
                       [&](std::future<Result> done) { kept = std::move(done); }});
        queue.process();
    }
    EXPECT_EQ(kept.get().image().rgba, (Bytes{254, 253, 252, 251}));
}

TEST_F(Queues, AFailureWithNowhereToGoIsThrownAfterTheRest) {
    QueuedRunner queue(runner);
    queue.enqueue({bad});
    queue.enqueue(logged("a", good));
    EXPECT_THAT([&] { queue.process(); }, refuses<ScriptError>("nonsense"));
    EXPECT_THAT(log, ElementsAre("a"));

    BackgroundRunner background(runner);
    background.enqueue({good, Size{1, 1}, [&](auto) { background.wait(); }});
    background.enqueue(logged("b", good));
    background.process();
    EXPECT_THAT([&] { background.wait(); }, refuses("callback cannot wait"));
    background.wait();
    EXPECT_THAT(log, ElementsAre("a", "b"));
}

TEST_F(Queues, ADrainIsAnnouncedOnceAfterItsLastJob) {
    BackgroundRunner background(runner, [&] { log.emplace_back("finished"); });
    std::promise<void> gate;
    background.enqueue({good, Size{1, 1}, [&](auto) { gate.get_future().wait(); }});
    background.enqueue(logged("a", bad));
    background.process();
    background.enqueue(logged("b", good));
    background.process();
    gate.set_value();
    background.wait();
    EXPECT_THAT(log, ElementsAre("a failed", "b", "finished"));
    background.process();
    background.wait();
    EXPECT_THAT(log, ElementsAre("a failed", "b", "finished", "finished"));
}

TEST_F(Queues, DestructionWaitsEvenForADrainThatTheAnnouncementStarts) {
    {
        BackgroundRunner background(runner, [&] {
            if (log.size() > 1) return;
            background.enqueue(logged("b", good));
            background.process();
        });
        background.enqueue(logged("a", good));
        background.process();
    }
    EXPECT_THAT(log, ElementsAre("a", "b"));
}

TEST_F(Queues, NoJobIsLostAmongManyThreads) {
    std::atomic<int> done = 0;
    BackgroundRunner background(runner);
    std::vector<std::jthread> threads(4);
    for (std::jthread& thread : threads) {
        thread = std::jthread([&] {
            for (int i = 0; i < 25; ++i) {
                background.enqueue({i % 2 == 0 ? good : bad, Size{1, 1}, [&](auto) { ++done; }});
                background.process();
            }
        });
    }
    threads.clear();
    background.wait();
    EXPECT_EQ(done, 100);
}

}  // namespace
}  // namespace yoke::fl
