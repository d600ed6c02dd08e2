// Downloads through the bounce buffer leave the host's memory as direct ones would.

#include <random>
#include <vector>

#include <gmock/gmock.h>

#include "device/opencl/bounce_buffer.hpp"

namespace yoke::test::bounce_buffer_test {
namespace {

using detail::Box;
using detail::Download;
using detail::Fence;
using detail::opencl::BounceBuffer;
using Memory = std::vector<std::byte>;

void write_rows(std::byte* to, const Box& box, std::byte value) {
    for (std::uint64_t row = 0; row < box.rows; ++row)
        std::fill_n(to + row * box.pitch, box.width, value);
}

TEST(BounceBuffer, KeepsTheOrderOfDownloadsThatOverlap) {
    constexpr std::size_t queues = 3;
    std::mt19937_64 random(1);
    const auto below = [&](std::uint64_t limit) { return random() % limit; };
    Memory pinned(BounceBuffer::size);
    BounceBuffer bounce;
    bounce.attach(pinned.data());
    Memory host(2 * BounceBuffer::size);
    Memory expected = host;
    std::uint64_t position = 0;
    int bounced = 0;
    for (int round = 0; round < 40; ++round) {
        for (std::uint64_t left = 1 + below(100); left > 0; --left) {
            Box box{0, 1 + below(below(8) == 0 ? BounceBuffer::size : 4096)};
            if (below(4) == 0) box = {0, 1 + below(64), 2 + below(50), 128};
            const std::uint64_t at = below(16384);
            const auto value = static_cast<std::byte>(random());
            write_rows(&expected[at], box, value);
            bounce.submit({{}, box, &host[at]}, [&](const Download& download) {
                bounced += download.to != &host[at] ? 1 : 0;
                write_rows(download.to, box, value);
                return Fence{below(queues), ++position};
            });
        }
        for (std::size_t queue = 0; queue < queues; ++queue)
            bounce.deliver({queue, position}, true);
        ASSERT_TRUE(host == expected) << "in round " << round;
    }
    EXPECT_GT(bounced, 200);
}

TEST(BounceBuffer, DeliversNothingOfADownloadThatMayHaveFailed) {
    Memory pinned(BounceBuffer::size, std::byte{9});
    BounceBuffer bounce;
    bounce.attach(pinned.data());
    Memory host(64);
    const Fence fence = bounce.submit({{}, {0, host.size()}, host.data()}, [](const Download&) {
        return Fence{0, 1};
    });
    bounce.deliver(fence, false);
    bounce.deliver({0, 2}, true);
    EXPECT_THAT(host, testing::Each(std::byte{0}));
}

}  // namespace
}  // namespace yoke::test::bounce_buffer_test
