#include "support/rig.hpp"

namespace yoke::test::progress_test {
namespace {

TEST(Progress, MovesAsTheStreamedPiecesOfALaunchEnd) {
    constexpr std::uint32_t count = 1 << 18;
    const auto spy = std::make_shared<Spy>();
    std::atomic<int> runs = 0;
    // The data is 16 times the limit, so by then some pieces have ended, but under half.
    spy->before_submit = [&, own = spy.get()](const detail::Command& command) {
        if (std::holds_alternative<detail::Run>(command) && ++runs == 8) own->seems_busy = true;
    };
    const Runtime rt(spied(cpu(), spy),
                     {.shares = {{1}}, .zero_copy = false, .memory_limit = count / 2});
    const auto x = rt.array(iota<std::uint32_t>(count));
    const auto y = rt.array<std::uint32_t>(count);
    const Event event =
        Sequence()
            .add(common_kernels(rt).kernel("axpy"), Range(count), 2, split(x), split(y))
            .run();

    EXPECT_TRUE(eventually([&] { return spy->seems_busy.load(); }));
    EXPECT_THAT(event.progress(), testing::AllOf(testing::Gt(0), testing::Lt(0.5)));
    spy->seems_busy = false;
    event.wait();
    EXPECT_EQ(event.progress(), 1);
    EXPECT_EQ(Event().progress(), 1);
}

}  // namespace
}  // namespace yoke::test::progress_test
