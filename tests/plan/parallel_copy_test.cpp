#include "support/parallel_copy.hpp"

#include <algorithm>
#include <cstring>
#include <future>
#include <random>

#include <gtest/gtest.h>

namespace yoke::detail {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20;

/// None is zero, and they repeat at no power of two.
std::vector<std::byte> varied_bytes(std::size_t size) {
    std::vector<std::byte> bytes(size);
    for (std::size_t i = 0; i < std::min<std::size_t>(size, 251); ++i) bytes[i] = std::byte(i + 1);
    for (std::size_t done = 251; done < size; done *= 2)
        std::memcpy(&bytes[done], bytes.data(), std::min(done, size - done));
    return bytes;
}

/// Copies to an odd address, between bytes that must stay as they are.
void check_copy(ParallelCopier& copier, std::span<const std::byte> from) {
    std::vector<std::byte> target(from.size() + 4);
    std::byte* const to = &target[3];
    std::size_t reported = 0;
    const std::thread::id caller = std::this_thread::get_id();
    copier.copy(to, from, [&](std::size_t copied) {
        EXPECT_EQ(std::this_thread::get_id(), caller);
        ASSERT_TRUE(copied >= reported && copied <= from.size());
        EXPECT_EQ(std::memcmp(to + reported, from.data() + reported, copied - reported), 0);
        reported = copied;
    });
    EXPECT_EQ(std::memcmp(to, from.data(), from.size()), 0);
    EXPECT_EQ(target[2] | target.back(), std::byte{0});
}

TEST(ParallelCopier, CopiesAnySizeAndReportsOnlyWhatIsInPlace) {
    const std::vector<std::byte> bytes = varied_bytes(5 * mebibyte);
    for (const std::size_t threads : {1, 2, 5}) {
        ParallelCopier copier(threads);
        for (const std::size_t size : {0UL, 1UL, mebibyte - 1, mebibyte, 4 * mebibyte + 77})
            check_copy(copier, std::span(bytes).subspan(5, size));
    }
}

TEST(ParallelCopier, StreamsRunsOfAnyLengthAndNothingBetweenThem) {
    std::mt19937 random(7);
    std::vector<std::byte> from(3 << 20);
    std::ranges::generate(from, [&] { return static_cast<std::byte>(random()); });
    for (const std::size_t threads : {1, 3}) {
        std::vector<std::byte> to(from.size());
        std::vector<std::byte> expected = to;
        std::vector<HostCopy> runs;
        for (std::size_t at = 0, size = 0; at + size <= from.size(); size = random() % 300'000) {
            runs.push_back({&to[at], &from[at], size});
            std::copy_n(&from[at], size, &expected[at]);
            at += size + 3;
        }
        ParallelCopier(threads).stream(runs);
        EXPECT_TRUE(to == expected) << threads;
    }
}

TEST(ParallelCopier, ServesSeveralCallersAtOnce) {
    const std::vector<std::byte> bytes = varied_bytes(2 * mebibyte);
    ParallelCopier copier(3);
    std::vector<std::future<void>> callers;
    callers.reserve(3);
    for (std::size_t caller = 0; caller < 3; ++caller) {
        callers.push_back(std::async(std::launch::async, [&, caller] {
            for (int round = 0; round < 10; ++round)
                check_copy(copier, std::span(bytes).subspan(caller));
        }));
    }
}

TEST(ParallelCopier, FindsLeadingZerosAndNeverOneByteTooMany) {
    std::vector<std::byte> bytes(3 * mebibyte + 5);
    for (const std::size_t threads : {1, 4}) {
        ParallelCopier copier(threads);
        EXPECT_EQ(copier.leading_zeros({}), 0);
        EXPECT_EQ(copier.leading_zeros(bytes), bytes.size());
        for (const std::size_t first : {0UL, 9UL, mebibyte - 1, mebibyte, bytes.size() - 1}) {
            bytes[first] = std::byte{1};
            const std::size_t zeros = copier.leading_zeros(bytes);
            EXPECT_LE(zeros, first);
            EXPECT_GT(zeros + mebibyte / 4, first);
            bytes[first] = std::byte{0};
        }
    }
}

}  // namespace
}  // namespace yoke::detail
