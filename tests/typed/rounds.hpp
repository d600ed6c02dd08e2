#pragma once

#include "support/setting.hpp"

namespace yoke::test {

/// How many times over the random tests of lambdas run. YOKE_LAMBDA_ROUNDS=100 makes a long run.
inline unsigned lambda_rounds() {
    return static_cast<unsigned>(setting("YOKE_LAMBDA_ROUNDS", 1));
}

}  // namespace yoke::test
