#include "device/backend.hpp"

#include "runtime/internals.hpp"
#include "support/rig.hpp"

namespace yoke::detail {
namespace {

using Octets = std::vector<std::uint8_t>;

std::byte* address(Octets& bytes) {
    return reinterpret_cast<std::byte*>(bytes.data());
}

TEST(Backend, FillsCopiesAndMovesBoxesInOrderAcrossQueues) {
    for (const Device& device : Devices::all()) {
        const auto backend = Internals::source(device).open();
        const BufferId first = backend->allocate(16);
        const BufferId second = backend->allocate(16);
        Octets from = test::iota<std::uint8_t>(16);
        Octets to(16, 0);

        Fence fence = backend->submit(0, Fill{first, {0, 16}, {std::byte{99}}}, {});
        fence = backend->submit(1, Upload{first, {5, 2, 3, 4}, address(from)}, {&fence, 1});
        fence = backend->submit(0, Copy{first, {4, 16}, second, 0}, {&fence, 1});
        fence = backend->submit(2, Download{second, {1, 3, 3, 4}, address(to)}, {&fence, 1});
        backend->wait(fence);

        EXPECT_TRUE(backend->poll(fence));
        for (const std::size_t queue : {0, 1, 0, 2}) EXPECT_GE(backend->collect(queue), 0);
        EXPECT_EQ(to, (Octets{0, 1, 99, 0, 4, 5, 99, 0, 8, 9, 99, 0, 0, 0, 0, 0})) << device.name();
        backend->release(first);
        backend->release(second);
    }
}

TEST(Backend, PinningLeavesTheMemoryAsItWas) {
    for (const Device& device : Devices::all()) {
        const auto backend = Internals::source(device).open();
        if (!backend->behaviour().wants_pinning && device != test::cpu()) continue;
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
