#include <sys/mman.h>

#include <atomic>
#include <chrono>
#include <future>
#include <thread>

#include "client.hpp"
#include "wrapping_driver.hpp"

namespace yoke::test {
namespace {

using testing::Each;
using Order = Client;

constexpr std::size_t order_items = 1024;
constexpr auto long_enough = std::chrono::seconds(60);

TEST_F(Order, AHeldCommandBlocksNoOtherQueueEvenOnItsBuffer) {
    cl_mem buffer = make_buffer(Ints(order_items, 1));
    cl_event gate = make_user_event();
    cl_event* const held = new_event();
    cl_kernel add = make_kernel(program, "add", buffer, 10);
    ASSERT_CL(launch(add, order_items, {gate}, held));
    // The launch has taken its arguments.
    const int amount = 100;
    ASSERT_CL(clSetKernelArg(add, 1, 4, &amount));
    ASSERT_CL(launch(add, order_items));
    EXPECT_THAT(read(buffer, make_queue()), Each(1));
    EXPECT_GT(status_of(*held), CL_COMPLETE);
    ASSERT_CL(clSetUserEventStatus(gate, CL_COMPLETE));
    EXPECT_THAT(read(buffer), Each(111));
    EXPECT_EQ(status_of(*held), CL_COMPLETE);
}

TEST_F(Order, OutOfOrderOnlyWaitListsAndBarriersHoldACommand) {
    cl_command_queue loose = make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_mem a = make_buffer(Ints(order_items, 0));
    cl_mem b = make_buffer(Ints(order_items, 0));
    cl_event gate = make_user_event();
    ASSERT_CL(launch(make_kernel(program, "add", a, 1), order_items, {gate}, nullptr, loose));
    EXPECT_THAT(read(b, loose), Each(0));
    ASSERT_CL(clEnqueueBarrierWithWaitList(loose, 0, nullptr, nullptr));
    ASSERT_CL(clEnqueueCopyBuffer(loose, a, b, 0, 0, 4 * order_items, 0, nullptr, nullptr));
    auto finishing = std::async(std::launch::async, clFinish, loose);
    EXPECT_EQ(finishing.wait_for(std::chrono::milliseconds(20)), std::future_status::timeout);
    ASSERT_CL(clSetUserEventStatus(gate, CL_COMPLETE));
    EXPECT_CL(finishing.get());
    EXPECT_THAT(read(b), Each(1));
}

TEST_F(Order, AFailedUserEventFailsItsDependantsWhoseBuffersKeepTheirContents) {
    cl_mem buffer = make_buffer(Ints(order_items, 5));
    cl_kernel add = make_kernel(program, "add", buffer, 1);
    cl_event gate = make_user_event();
    cl_event* const first = new_event();
    cl_event* const second = new_event();
    ASSERT_CL(launch(add, order_items, {gate}, first));
    ASSERT_CL(launch(add, order_items, {*first}, second, make_queue()));
    std::promise<cl_int> told;
    ASSERT_CL(clSetEventCallback(
        *second, CL_COMPLETE,
        [](cl_event, cl_int status, void* to) {
            static_cast<std::promise<cl_int>*>(to)->set_value(status);
        },
        &told));
    ASSERT_CL(clSetUserEventStatus(gate, -77));
    EXPECT_LT(told.get_future().get(), 0);
    EXPECT_EQ(clWaitForEvents(1, first), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    EXPECT_THAT(read(buffer), Each(5));
}

TEST_F(Order, AFailedBarrierFailsWhatItHolds) {
    cl_command_queue loose = make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_mem buffer = make_buffer(Ints(order_items, 5));
    cl_event gate = make_user_event();
    cl_event* const held = new_event();
    ASSERT_CL(clEnqueueBarrierWithWaitList(loose, 1, &gate, nullptr));
    ASSERT_CL(clEnqueueBarrierWithWaitList(loose, 0, nullptr, nullptr));
    ASSERT_CL(launch(make_kernel(program, "add", buffer, 1), order_items, {}, held, loose));
    ASSERT_CL(clSetUserEventStatus(gate, -77));
    ASSERT_CL(clFinish(loose));
    EXPECT_LT(status_of(*held), 0);
    EXPECT_THAT(read(buffer, loose), Each(5));
}

TEST_F(Order, HeldCommandsEnterAsTheirOwnEventsAreSet) {
    cl_command_queue loose = make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_mem buffer = make_buffer(Ints(order_items, 0));
    cl_event shared = make_user_event();
    std::vector<cl_event> gates;
    for (int bit = 0; bit < 8; ++bit) {
        gates.push_back(make_user_event());
        ASSERT_CL(launch(make_kernel(program, "add", buffer, 1 << bit), order_items,
                         {gates.back(), shared, gates.back()}, nullptr, loose));
    }
    cl_event* const all = new_event();
    ASSERT_CL(clEnqueueMarkerWithWaitList(loose, 0, nullptr, all));
    ASSERT_CL(clSetUserEventStatus(shared, CL_COMPLETE));
    int sum = 0;
    for (const unsigned bit : {5U, 0U, 7U, 2U, 1U, 6U, 4U, 3U}) {
        EXPECT_GT(status_of(*all), CL_COMPLETE);
        ASSERT_CL(clSetUserEventStatus(gates[bit], CL_COMPLETE));
        EXPECT_THAT(read(buffer), Each(sum += 1 << bit));
    }
    EXPECT_CL(clWaitForEvents(1, all));
}

TEST_F(Order, HostMemoryIsDataToo) {
    for (const std::size_t count : {std::size_t{256}, std::size_t{1} << 18}) {
        cl_mem a = make_buffer(Ints(count, 0));
        cl_mem b = make_buffer(4 * count);
        cl_mem c = make_buffer(4 * count);
        Ints passed(count, -1);
        const auto pass_to = [&](cl_mem to) {
            EXPECT_CL(launch(make_kernel(program, "add", a, 1), count));
            EXPECT_CL(clEnqueueReadBuffer(queue, a, CL_FALSE, 0, 4 * count, passed.data(), 0,
                                          nullptr, nullptr));
            EXPECT_CL(clEnqueueWriteBuffer(queue, to, CL_FALSE, 0, 4 * count, passed.data(), 0,
                                           nullptr, nullptr));
        };
        pass_to(b);
        pass_to(c);
        EXPECT_TRUE(read(b) == Ints(count, 1));
        EXPECT_TRUE(read(c) == Ints(count, 2));
    }
}

TEST_F(Order, ABufferOnTheClientsMemoryTakesItsTurnWithTransfersOfThatMemory) {
    constexpr std::size_t bytes = 4 * order_items;
    cl_mem slow = make_buffer(Ints(order_items, 0));
    cl_kernel spin = make_kernel(program, "spin", slow, 50'000);
    Ints memory(order_items, 1);
    cl_mem wrap = make_buffer(bytes, CL_MEM_USE_HOST_PTR, memory.data());
    const Ints twos(order_items, 2);
    ASSERT_CL(launch(spin, order_items));
    ASSERT_CL(
        clEnqueueWriteBuffer(queue, slow, CL_FALSE, 0, bytes, memory.data(), 0, nullptr, nullptr));
    ASSERT_CL(
        clEnqueueWriteBuffer(queue, wrap, CL_FALSE, 0, bytes, twos.data(), 0, nullptr, nullptr));
    EXPECT_THAT(read(slow), Each(1));

    Ints target(order_items, -1);
    ASSERT_CL(launch(spin, order_items));
    ASSERT_CL(
        clEnqueueReadBuffer(queue, slow, CL_FALSE, 0, bytes, target.data(), 0, nullptr, nullptr));
    cl_mem copy = make_buffer(bytes);
    ASSERT_CL(clEnqueueCopyBuffer(queue, make_buffer(bytes, CL_MEM_USE_HOST_PTR, target.data()),
                                  copy, 0, 0, bytes, 0, nullptr, nullptr));
    const Ints copied = read(copy);
    EXPECT_EQ(copied, read(slow));
}

TEST_F(Order, ABufferMayLieOnReadOnlyPages) {
    static constexpr auto table = [] {
        std::array<int, order_items> values{};
        values.fill(6);
        return values;
    }();
    cl_mem wrap = make_buffer(sizeof(table), CL_MEM_USE_HOST_PTR | CL_MEM_READ_ONLY, table.data());
    // No analysis can tell that this launch writes nothing new.
    ASSERT_CL(launch(make_kernel(program, "add", wrap, 0), order_items));
    EXPECT_THAT(read(wrap), Each(6));
    void* const mapped = clEnqueueMapBuffer(queue, wrap, CL_TRUE, CL_MAP_READ, 0, sizeof(table), 0,
                                            nullptr, nullptr, nullptr);
    EXPECT_EQ(mapped, table.data());
    ASSERT_CL(clEnqueueUnmapMemObject(queue, wrap, mapped, 0, nullptr, nullptr));
}

TEST_F(Order, ABlockingWriteComesAfterEarlierReads) {
    cl_mem slow = make_buffer(Ints(order_items, 0));
    ASSERT_CL(launch(make_kernel(program, "spin", slow, 20'000), order_items));
    Ints early(order_items);
    ASSERT_CL(clEnqueueReadBuffer(queue, slow, CL_FALSE, 0, 4 * order_items, early.data(), 0,
                                  nullptr, nullptr));
    ASSERT_CL(clEnqueueWriteBuffer(queue, make_buffer(8), CL_TRUE, 0, 8, &order_items, 0, nullptr,
                                   nullptr));
    const Ints seen = early;
    EXPECT_EQ(seen, read(slow));
}

TEST_F(Order, ACallbackFiresUnaskedAndMayEnqueueAndRelease) {
    struct Chain {
        cl_command_queue queue;
        cl_kernel kernel;
        int left = 20;
        std::promise<void> ended{};

        static void CL_CALLBACK step(cl_event event, cl_int /*status*/, void* data) {
            Chain& chain = *static_cast<Chain*>(data);
            if (event != nullptr) clReleaseEvent(event);
            if (chain.left-- == 0) return chain.ended.set_value();
            EXPECT_CL(clEnqueueNDRangeKernel(chain.queue, chain.kernel, 1, nullptr, &order_items,
                                             nullptr, 0, nullptr, &event));
            EXPECT_CL(clSetEventCallback(event, CL_COMPLETE, step, data));
        }
    };
    cl_mem buffer = make_buffer(Ints(order_items, 0));
    Chain chain{queue, make_kernel(program, "add", buffer, 1)};
    Chain::step(nullptr, CL_COMPLETE, &chain);
    ASSERT_EQ(chain.ended.get_future().wait_for(long_enough), std::future_status::ready);
    EXPECT_THAT(read(buffer), Each(20));
}

TEST_F(Order, TheThreadOfCallbacksEndsWhenIdleAndAnotherTakesItsPlace) {
    for (int round = 0; round < 2; ++round) {
        cl_event gate = make_user_event();
        std::promise<void> told;
        const std::future<void> thread_ended = told.get_future();
        ASSERT_CL(clSetEventCallback(
            gate, CL_COMPLETE,
            [](cl_event, cl_int, void* to) {
                // The thread's end destroys the promise, which makes its future ready.
                thread_local const auto kept = std::move(*static_cast<std::promise<void>*>(to));
            },
            &told));
        ASSERT_CL(clSetUserEventStatus(gate, CL_COMPLETE));
        ASSERT_EQ(thread_ended.wait_for(long_enough), std::future_status::ready);
    }
}

TEST_F(Order, ProfiledTimesNeverDecreaseOrOverlap) {
    cl_command_queue profiled = make_queue(CL_QUEUE_PROFILING_ENABLE);
    std::vector<cl_event> events;
    for (const int rounds : {1, 1, 1, 20'000, 1}) {
        cl_event* const event = new_event();
        ASSERT_CL(launch(make_kernel(program, "spin", make_buffer(4 * order_items), rounds),
                         order_items, {}, event, profiled));
        events.push_back(*event);
    }
    ASSERT_CL(clFinish(profiled));
    cl_ulong free_since = 0;
    for (cl_event event : events) {
        std::vector<cl_ulong> times;
        for (cl_uint name = CL_PROFILING_COMMAND_QUEUED; name <= CL_PROFILING_COMMAND_END; ++name)
            times.push_back(ask<cl_ulong>(clGetEventProfilingInfo, event, name));
        EXPECT_TRUE(std::ranges::is_sorted(times));
        EXPECT_GE(times[2], std::exchange(free_since, times[3]));
    }
}

TEST_F(Order, TheClientsMemoryIsMappedInPlaceAndLeftAloneAfterTheRelease) {
    Ints memory(order_items + 1, 3);
    cl_mem buffer =
        clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 4 * order_items, &memory[1], nullptr);
    cl_kernel add = make_kernel(program, "add", buffer, 1);
    ASSERT_CL(launch(add, order_items));
    void* const mapped = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, 8, 40, 0, nullptr,
                                            nullptr, nullptr);
    EXPECT_EQ(mapped, &memory[3]);
    EXPECT_EQ(memory[3], 4);
    ASSERT_CL(clEnqueueUnmapMemObject(queue, buffer, mapped, 0, nullptr, nullptr));

    cl_event gate = make_user_event();
    ASSERT_CL(launch(add, order_items, {gate}));
    std::promise<void> ended;
    ASSERT_CL(clSetMemObjectDestructorCallback(
        buffer, [](cl_mem, void* to) { static_cast<std::promise<void>*>(to)->set_value(); },
        &ended));
    ASSERT_CL(clReleaseMemObject(buffer));
    const std::future<void> end = ended.get_future();
    EXPECT_EQ(end.wait_for(std::chrono::seconds(0)), std::future_status::timeout);
    ASSERT_CL(clSetUserEventStatus(gate, CL_COMPLETE));
    ASSERT_EQ(end.wait_for(long_enough), std::future_status::ready);
    std::ranges::fill(memory, 9);
    ASSERT_CL(clFinish(queue));
    EXPECT_THAT(memory, Each(9));
}

TEST_F(Order, PinnedMemoryMayBeFreedBeforeItsBufferIsReleased) {
    constexpr std::size_t count = 1 << 19;
    void* const memory =
        mmap(nullptr, 4 * count, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 4 * count, memory, nullptr);
    cl_kernel add = make_kernel(program, "add", buffer, 1);
    for (int round = 1; round <= 6; ++round) {
        ASSERT_CL(launch(add, count));
        ASSERT_TRUE(read(buffer) == Ints(count, round));
    }
    if (wrapping_driver().contexts == 1) {
        EXPECT_EQ(wrapping_driver().last_mapped, memory) << "it was not pinned";
    }
    munmap(memory, 4 * count);
    EXPECT_CL(clReleaseMemObject(buffer));
}

TEST_F(Order, AKernelMayWriteOnePartWhileAnotherIsMappedForWriting) {
    cl_mem whole = make_buffer(Ints(2 * order_items, 1));
    ASSERT_CL(launch(make_kernel(program, "add", whole, 1), 2 * order_items));
    cl_mem first = make_part(whole, 0, 4 * order_items);
    cl_mem second = make_part(whole, 4 * order_items, 4 * order_items);
    auto* const mapped =
        static_cast<int*>(clEnqueueMapBuffer(queue, first, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION,
                                             0, 4 * order_items, 0, nullptr, nullptr, nullptr));
    std::fill_n(mapped, order_items, 3);
    ASSERT_CL(launch(make_kernel(program, "add", second, 1), order_items));
    EXPECT_THAT(read(second), Each(3));
    ASSERT_CL(clEnqueueUnmapMemObject(queue, first, mapped, 0, nullptr, nullptr));
    EXPECT_THAT(read(whole), Each(3));
}

TEST_F(Order, ThreadsShareAQueueAndABuffer) {
    cl_mem buffer = make_buffer(Ints(order_items, 0));
    std::vector<std::future<void>> threads(4);
    for (std::future<void>& thread : threads) {
        thread = std::async(std::launch::async, [&, add = make_kernel(program, "add", buffer, 1)] {
            for (int round = 0; round < 50; ++round) {
                EXPECT_CL(launch(add, order_items));
                const Ints seen = read(buffer);
                EXPECT_EQ(std::ranges::count(seen, seen.front()), std::ssize(seen));
            }
        });
    }
    threads.clear();
    EXPECT_THAT(read(buffer), Each(200));
}

}  // namespace
}  // namespace yoke::test
