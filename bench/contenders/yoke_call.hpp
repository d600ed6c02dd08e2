#pragma once

#include <variant>
#include <vector>

#include <yoke/yoke.hpp>

#include "jobs/kernel_call.hpp"

namespace yoke::bench {

/// A KernelCall, built by yoke.
class YokeCall {
public:
    YokeCall(const Runtime& runtime, const KernelCall& call)
        : kernel_(runtime.compile(call.source).kernel(call.name)), range_(range_of(call)) {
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
    static Range range_of(const KernelCall& call) {
        if (call.sizes.size() == 2) {
            return Range(call.sizes[0], call.sizes[1]).group(call.group[0], call.group[1]);
        }
        return call.group.empty() ? Range(call.rows()) : Range(call.rows()).group(call.group[0]);
    }

    Kernel kernel_;
    Range range_;
    std::vector<Argument> scalars_;
};

}  // namespace yoke::bench
