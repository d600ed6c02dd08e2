#pragma once

#include <cstdlib>
#include <string>

namespace yoke::test {

/// How many times over the random tests of lambdas run. YOKE_LAMBDA_ROUNDS=100 makes a long run.
inline unsigned lambda_rounds() {
    const char* asked = std::getenv("YOKE_LAMBDA_ROUNDS");
    return asked != nullptr ? static_cast<unsigned>(std::stoul(asked)) : 1;
}

}  // namespace yoke::test
