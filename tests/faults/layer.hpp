#pragma once

// An OpenCL loader layer that makes calls fail, and counts the objects that are alive.

#include <atomic>
#include <cstdint>

namespace yoke::test {

/// What the layer is to do, and what it has seen. Set it while no runtime is alive.
struct Faults {
    enum class When : std::uint8_t {
        never,
        enqueue,     ///< The call returns an error, and does nothing.
        completion,  ///< The command is taken, leaves rubbish, and ends with an error.
    };

    When when = When::never;
    long first = 0;         ///< The call to fail, counting from 1 those that can fail so.
    bool is_fatal = false;  ///< All later calls in its context fail too.

    std::atomic<bool> is_loaded = false;
    std::atomic<long> calls = 0;
    std::atomic<const char*> victim = nullptr;  ///< The name of the call that failed first.
    std::atomic<long> references = 0;           ///< Made or retained, less those released.
};

[[nodiscard]] Faults& faults();

}  // namespace yoke::test
