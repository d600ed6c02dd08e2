#pragma once

#include "program/binary_cache.hpp"
#include "runtime/core.hpp"

namespace yoke::detail {

/// What a Runtime makes: a Core, and its cache for those who keep entries of their own there.
struct CachingCore : Core {
    CachingCore(const Devices& chosen, const Options& options)
        : Core(chosen, options), cache(options.cache_dir.value_or("")) {}

    const BinaryCache cache;
};

[[nodiscard]] inline const BinaryCache& cache_of(const Core& core) {
    return static_cast<const CachingCore&>(core).cache;
}

}  // namespace yoke::detail
