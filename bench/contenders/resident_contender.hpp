#pragma once

#include <cstddef>
#include <vector>

namespace yoke::bench {

/// One way to do a ResidentJob. It starts with the job's initial values.
class ResidentContender {
public:
    ResidentContender() = default;
    ResidentContender(const ResidentContender&) = delete;
    ResidentContender& operator=(const ResidentContender&) = delete;
    virtual ~ResidentContender() = default;

    /// Runs all the job's rounds, and waits for them.
    virtual void run() = 0;

    /// A copy of an array's current contents.
    [[nodiscard]] virtual std::vector<float> fetch(std::size_t array) = 0;
};

}  // namespace yoke::bench
