#pragma once

#include <cstddef>
#include <variant>
#include <vector>

#include <yoke/yoke.hpp>

#include "jobs/kernel_call.hpp"

namespace yoke::bench {

/// There are one or two sizes. In one dimension `group` may be empty, for a free choice.
[[nodiscard]] inline Range to_range(const std::vector<std::size_t>& sizes,
                                    const std::vector<std::size_t>& group) {
    if (sizes.size() == 2) return Range(sizes[0], sizes[1]).group(group[0], group[1]);
    return group.empty() ? Range(sizes[0]) : Range(sizes[0]).group(group[0]);
}

/// A KernelCall, built by yoke.
class YokeCall {
public:
    YokeCall(const Runtime& runtime, const KernelCall& call)
        : kernel_(runtime.compile(call.source).kernel(call.name)),
          range_(to_range(call.sizes, call.group)) {
        for (const auto& scalar : call.scalars) {
            std::visit([&](auto number) { scalars_.emplace_back(number); }, scalar);
        }
    }

    [[nodiscard]] const Kernel& kernel() const { return kernel_; }

    void launch(std::vector<Argument> arrays) const {
        arrays.insert(arrays.end(), scalars_.begin(), scalars_.end());
        kernel_.launch(range_, arrays);
    }

private:
    Kernel kernel_;
    Range range_;
    std::vector<Argument> scalars_;
};

}  // namespace yoke::bench
