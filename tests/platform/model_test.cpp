#include <deque>
#include <random>

#include "client.hpp"
#include "support/setting.hpp"
#include "wrapping_driver.hpp"

namespace yoke::test {
namespace {

using Bytes = std::vector<std::uint8_t>;

/// Random commands on two queues, which plain loops follow. Each waits for the one before.
class RandomCommands : public Client {
protected:
    void run(unsigned seed, std::size_t size, int commands) {
        random_.seed(seed);
        size_ = size;
        std::vector<cl_command_queue> queues{queue,
                                             make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)};
        for (std::size_t b = 0; b < buffers_.size(); ++b) {
            model_[b] = random_bytes(size);
            buffers_[b] = make_buffer(size, b == 0 ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR,
                                      under_.emplace_back(model_[b]).data());
        }
        // Half of the runs are held back whole.
        cl_event gate = previous_ = make_user_event();
        is_held_ = seed % 2 == 0;
        if (!is_held_) clSetUserEventStatus(gate, CL_COMPLETE);
        for (int command = 0; command < commands; ++command) {
            on_ = queues[below(2)];
            ASSERT_CL(add_command());
        }
        if (is_held_) clSetUserEventStatus(gate, CL_COMPLETE);
        for (std::size_t b = 0; b < buffers_.size(); ++b) {
            expected_.push_back(model_[b]);
            ASSERT_CL(follow([&](auto... events) {
                return clEnqueueReadBuffer(on_, buffers_[b], CL_TRUE, 0, size,
                                           host_.emplace_back(size).data(), events...);
            }));
        }
        EXPECT_TRUE(host_ == expected_) << "seed " << seed;
        host_.clear();
        expected_.clear();
    }

private:
    using Triple = std::array<std::size_t, 3>;

    struct Rectangle {
        Triple origin;
        std::size_t row_pitch;
        std::size_t slice_pitch;

        [[nodiscard]] std::size_t row(std::size_t y, std::size_t z) const {
            return origin[0] + (origin[1] + y) * row_pitch + (origin[2] + z) * slice_pitch;
        }
    };

    std::size_t below(std::size_t limit) { return random_() % limit; }

    Bytes random_bytes(std::size_t count) {
        Bytes bytes(count);
        auto state = static_cast<std::uint32_t>(random_());
        for (std::uint8_t& byte : bytes)
            byte = static_cast<std::uint8_t>((state = state * 1664525 + 1013904223) >> 24);
        return bytes;
    }

    Rectangle rectangle_for(const Triple& region) {
        const std::size_t row_pitch = region[0] + below(2) * below(40);
        return {{below(row_pitch - region[0] + 1), below(3), below(2)},
                row_pitch,
                row_pitch * (region[1] + 2)};
    }

    static void copy_rows(const Bytes& from, const Rectangle& a, Bytes& to, const Rectangle& b,
                          const Triple& region) {
        for (std::size_t row = 0; row < region[1] * region[2]; ++row)
            std::copy_n(&from[a.row(row % region[1], row / region[1])], region[0],
                        &to[b.row(row % region[1], row / region[1])]);
    }

    template <class Enqueue>
    cl_int follow(Enqueue enqueue) {
        cl_event* const event = new_event();
        const cl_int code = enqueue(1, &previous_, event);
        previous_ = *event;
        return code;
    }

    /// Memory that is new, or else that an earlier command has read into or written from.
    std::size_t pick_host_memory() {
        if (!host_.empty() && below(2) == 0) return below(host_.size());
        expected_.push_back(host_.emplace_back(random_bytes(size_)));
        return host_.size() - 1;
    }

    cl_int add_rectangle_command(std::size_t a, std::size_t b) {
        const Triple region{1 + below(60), 1 + below(9), 1 + below(2)};
        const Rectangle first = rectangle_for(region);
        const Rectangle second = rectangle_for(region);
        const auto call = [&](auto function, auto target, auto... host) {
            return follow([&](auto... events) {
                return function(on_, buffers_[a], target, first.origin.data(), second.origin.data(),
                                region.data(), first.row_pitch, first.slice_pitch, second.row_pitch,
                                second.slice_pitch, host..., events...);
            });
        };
        const std::size_t kind = below(3);
        if (kind == 0) {
            copy_rows(model_[a], first, model_[b], second, region);
            return call(clEnqueueCopyBufferRect, buffers_[b]);
        }
        const std::size_t h = pick_host_memory();
        if (kind == 1) {
            copy_rows(model_[a], first, expected_[h], second, region);
            return call(clEnqueueReadBufferRect, CL_FALSE, host_[h].data());
        }
        copy_rows(expected_[h], second, model_[a], first, region);
        return call(clEnqueueWriteBufferRect, CL_FALSE, host_[h].data());
    }

    /// Another buffer is read into the map, and so nothing need wait for it.
    cl_int add_map(std::size_t a, std::size_t b, std::size_t at, std::size_t count) {
        void* mapped = nullptr;
        const cl_map_flags flags = below(2) == 0 ? CL_MAP_WRITE : CL_MAP_WRITE_INVALIDATE_REGION;
        EXPECT_CL(follow([&](auto... events) {
            cl_int code = CL_SUCCESS;
            mapped =
                clEnqueueMapBuffer(on_, buffers_[a], CL_FALSE, flags, at, count, events..., &code);
            return code;
        }));
        const std::size_t changed = flags == CL_MAP_WRITE ? 1 + below(count) : count;
        std::copy_n(model_[b].begin(), changed, &model_[a][at]);
        EXPECT_CL(follow([&](auto... events) {
            return clEnqueueReadBuffer(on_, buffers_[b], CL_FALSE, 0, changed, mapped, events...);
        }));
        return follow([&](auto... events) {
            return clEnqueueUnmapMemObject(on_, buffers_[a], mapped, events...);
        });
    }

    cl_int add_command() {
        const std::size_t a = below(3);
        const std::size_t b = (a + 1 + below(2)) % 3;
        const std::size_t count = 16 * (below(3) == 0 ? size_ / 16 : 1 + below(size_ / 16));
        const auto offset = [&] { return below(size_ - count + 1) / 1024 * 1024; };
        const std::size_t at = offset();
        const std::size_t other = offset();
        const cl_bool blocks = !is_held_ && below(4) == 0 ? CL_TRUE : CL_FALSE;
        switch (below(9)) {
            case 0: {
                const std::size_t h = pick_host_memory();
                std::copy_n(&expected_[h][other], count, &model_[a][at]);
                return follow([&](auto... events) {
                    return clEnqueueWriteBuffer(on_, buffers_[a], blocks, at, count,
                                                &host_[h][other], events...);
                });
            }
            case 1: {
                const std::size_t h = pick_host_memory();
                std::copy_n(&model_[a][at], count, &expected_[h][other]);
                return follow([&](auto... events) {
                    return clEnqueueReadBuffer(on_, buffers_[a], blocks, at, count,
                                               &host_[h][other], events...);
                });
            }
            case 2:
                std::copy_n(&model_[a][at], count, &model_[b][other]);
                return follow([&](auto... events) {
                    return clEnqueueCopyBuffer(on_, buffers_[a], buffers_[b], at, other, count,
                                               events...);
                });
            case 3: {
                const Bytes pattern = random_bytes(std::size_t{1} << below(5));
                for (std::size_t i = 0; i < count; ++i)
                    model_[a][at + i] = pattern[i % pattern.size()];
                return follow([&](auto... events) {
                    return clEnqueueFillBuffer(on_, buffers_[a], pattern.data(), pattern.size(), at,
                                               count, events...);
                });
            }
            case 4:
                return add_rectangle_command(a, b);
            case 5:
                return add_map(a, b, at, count);
            default: {
                const auto salt = static_cast<std::uint8_t>(random_());
                for (std::size_t i = 0; i < count; ++i)
                    model_[b][other + i] = static_cast<std::uint8_t>(3 * model_[a][at + i] +
                                                                     model_[b][other + i] + salt);
                const auto argument = [&](std::size_t which, std::size_t origin) {
                    return origin == 0 ? buffers_[which]
                                       : make_part(buffers_[which], origin, count);
                };
                cl_kernel kernel =
                    make_kernel(program, "mix_bytes", argument(a, at), argument(b, other), salt);
                constexpr std::size_t group = 16;
                return follow([&](auto... events) {
                    return clEnqueueNDRangeKernel(on_, kernel, 1, nullptr, &count, &group,
                                                  events...);
                });
            }
        }
    }

    std::mt19937 random_;
    std::size_t size_ = 0;
    bool is_held_ = false;
    cl_command_queue on_ = nullptr;
    cl_event previous_ = nullptr;
    std::array<cl_mem, 3> buffers_{};
    std::array<Bytes, 3> model_;
    std::deque<Bytes> under_;
    std::deque<Bytes> host_;
    std::deque<Bytes> expected_;
};

TEST_F(RandomCommands, OnSmallBuffersAgreeWithPlainLoops) {
    for (unsigned seed = 0; seed < setting("YOKE_PLATFORM_ROUNDS", 4) * 10 && !HasFailure(); ++seed)
        run(seed, 16 << 10, 60);
}

TEST_F(RandomCommands, OnLargeBuffersAgreeWithPlainLoops) {
    for (unsigned seed = 0; seed < setting("YOKE_PLATFORM_ROUNDS", 4) && !HasFailure(); ++seed)
        run(seed, 1536 << 10, 30);
}

/// The device is soon retired, so a longer run takes many processes, each with its own seed.
TEST_F(RandomCommands, SurviveADeviceWhoseCommandsFail) {
    WrappingDriver& driver = wrapping_driver();
    if (driver.contexts < 2) GTEST_SKIP() << "it needs two devices of the wrapping driver";
    const auto first = static_cast<unsigned>(setting("YOKE_PLATFORM_SEED", 0));
    for (unsigned seed = first; seed < first + 6 && !HasFailure(); ++seed) {
        driver.commands_until_failure = 1 + static_cast<int>(seed * 7 % 41);
        run(seed, seed % 3 == 0 ? 1536 << 10 : 16 << 10, 60);
    }
    driver.commands_until_failure = 0;
    EXPECT_GT(driver.failures, 0);
}

}  // namespace
}  // namespace yoke::test
