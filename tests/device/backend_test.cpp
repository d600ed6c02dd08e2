#include "device/backend.hpp"

#include <random>
#include <thread>

#include "support/internals.hpp"
#include "support/rig.hpp"

namespace yoke::detail {
namespace {

using Octets = std::vector<std::uint8_t>;

std::byte* address(Octets& bytes) {
    return reinterpret_cast<std::byte*>(bytes.data());
}

void fill_copy_and_move(Tracking tracking) {
    for (const Device& device : Devices::all()) {
        const auto backend = Internals::source(device).open();
        const BufferId first = backend->allocate(16);
        const BufferId second = backend->allocate(16);
        Octets from = test::iota<std::uint8_t>(16);
        Octets to(16, 0);

        std::vector<Fence> fences;
        const auto submit = [&](std::size_t queue, const Command& command) {
            const std::size_t waits = fences.empty() ? 0 : 1;
            fences.push_back(
                backend->submit(queue, command, std::span(fences).last(waits), tracking));
        };
        submit(0, Fill{first, {0, 16}, {std::byte{99}}});
        submit(1, Upload{first, {5, 2, 3, 4}, address(from)});
        submit(0, Copy{first, {4, 16}, second, 0});
        submit(2, Download{second, {1, 3, 3, 4}, address(to)});
        backend->wait(fences.back());

        EXPECT_TRUE(backend->poll(fences.back()));
        for (const Fence fence : fences) EXPECT_GE(backend->collect(fence).seconds, 0);
        EXPECT_EQ(to, (Octets{0, 1, 99, 0, 4, 5, 99, 0, 8, 9, 99, 0, 0, 0, 0, 0})) << device.name();
        backend->release(first);
        backend->release(second);
    }
}

TEST(Backend, FillsCopiesAndMovesBoxesInOrderAcrossQueues) {
    for (const Tracking tracking :
         {Tracking::none_short, Tracking::none, Tracking::end, Tracking::times})
        fill_copy_and_move(tracking);
}

TEST(Backend, KeepsAQueueInOrderHoweverItsCommandsAreTracked) {
    std::mt19937 dice(4);
    for (const Device& device : Devices::all()) {
        const auto backend = Internals::source(device).open();
        const BufferId buffer = backend->allocate(1);
        Octets sent = test::iota<std::uint8_t>(200);
        Octets received(sent.size(), 255);
        const auto submit = [&](const Command& command) {
            return backend->submit(0, command, {},
                                   dice() % 4 == 0 ? Tracking::times : Tracking::none_short);
        };
        Fence fence;
        for (std::size_t i = 0; i < sent.size(); ++i) {
            submit(Upload{buffer, {0, 1}, address(sent) + i});
            fence = submit(Download{buffer, {0, 1}, address(received) + i});
            if (dice() % 2 == 0) backend->wait(fence);
        }
        backend->flush(fence);
        while (!backend->poll(fence)) std::this_thread::yield();
        backend->collect(fence);
        EXPECT_EQ(received, sent) << device.name();
        backend->release(buffer);
    }
}

TEST(Backend, PinningLeavesTheMemoryAsItWas) {
    for (const Device& device : Devices::all()) {
        const auto backend = Internals::source(device).open();
        if (!backend->driver().wants_pinning && device != test::cpu()) continue;
        Octets memory(1 << 20, 7);
        const BufferId pin = backend->pin({address(memory), memory.size()});
        EXPECT_EQ(memory, Octets(memory.size(), 7));
        std::ranges::fill(memory, 8);
        backend->release(pin);
        EXPECT_EQ(memory, Octets(memory.size(), 8));
    }
}

}  // namespace
}  // namespace yoke::detail
