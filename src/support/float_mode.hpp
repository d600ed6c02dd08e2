#pragma once

#include <cfenv>

namespace yoke::detail {

/// Gives a scope the default floating-point mode: no traps, rounding to nearest, and subnormals.
/// Threads that start within it, a driver's too, inherit that. Afterwards the caller has its own
/// mode back, and no flag of an error that it did not raise.
class DefaultFloatMode {
public:
    DefaultFloatMode() : raised_(std::fetestexcept(FE_ALL_EXCEPT)) {
        fegetmode(&callers_);
        fesetmode(FE_DFL_MODE);
    }
    DefaultFloatMode(const DefaultFloatMode&) = delete;
    DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;
    ~DefaultFloatMode() {
        // Nearly all arithmetic is inexact, and clearing a flag is slow.
        if (const int own = std::fetestexcept(FE_ALL_EXCEPT & ~FE_INEXACT & ~raised_))
            std::feclearexcept(own);
        fesetmode(&callers_);
    }

private:
    int raised_;
    femode_t callers_{};
};

}  // namespace yoke::detail
