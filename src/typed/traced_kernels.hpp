#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "prepare/kernel_state.hpp"
#include "support/lru_cache.hpp"
#include "typed/kernel_text.hpp"

namespace yoke::detail {

struct Core;

/// The kernel for tapes with the same records.
struct TracedKernel {
    Tape tape;                 ///< With the constants that it was built with.
    std::vector<bool> varies;  ///< By constant: whether it is an argument.
    KernelText text;
    std::shared_ptr<KernelState> state;
    std::vector<bool> allowed;  ///< Every device.
};

/// A runtime's traced kernels. Any thread may use it.
///
/// A literal cannot be told from a captured value. So constants are compiled in at first, and those
/// that are seen to change become arguments.
class TracedKernels {
public:
    [[nodiscard]] static TracedKernels& of(Core& core);

    /// Builds it if need be.
    [[nodiscard]] std::shared_ptr<const TracedKernel> kernel_for(Core& core, const TracedCall& call,
                                                                 const Tape& tape);

private:
    struct Key {
        const void* identity = nullptr;
        std::optional<Reduction> reduction;
        std::uint64_t hash = 0;  ///< Of the records.

        friend bool operator==(const Key&, const Key&) = default;
    };

    struct KeyHash {
        std::size_t operator()(const Key& key) const { return key.hash; }
    };

    std::mutex mutex_;
    LruCache<Key, std::shared_ptr<const TracedKernel>, 256, KeyHash> kernels_;
};

}  // namespace yoke::detail
