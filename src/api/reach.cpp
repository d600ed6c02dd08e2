#include <yoke/reach.hpp>

#include <numeric>

#include "prepare/argument_use.hpp"
#include "runtime/api_scope.hpp"
#include "runtime/core.hpp"
#include "runtime/kernel_handle.hpp"
#include "support/internals.hpp"

namespace yoke {
namespace detail {
namespace {

ArgumentReach reach_of_use(const ArgumentUse& use, const Grid& grid) {
    const Footprint& footprint = use.by_cut[0];
    const Interval touched = footprint.touch(grid.whole()).all().hull().overlap(use.pointer.bytes);
    std::int64_t step = 0;
    for (const auto* patterns : {&footprint.reads, &footprint.writes}) {
        for (const Pattern& pattern : *patterns) step = std::gcd(step, pattern.axes[0].step);
    }
    return {touched.empty() ? 0 : touched.end - use.pointer.bytes.begin,
            static_cast<std::uint64_t>(step)};
}

}  // namespace
}  // namespace detail

std::vector<ArgumentReach> reach_of(const Kernel& kernel, const Range& range,
                                    std::span<const Argument> arguments) {
    using namespace detail;
    const ApiScope scope;
    std::vector<ArgumentReach> reaches(kernel.parameters().size());
    const KernelHandle& handle = *Internals::handle(kernel);
    BoundLaunch bound = handle.over(range);
    bind_arguments(*handle.core->host_pool, *handle.state, arguments, bound.bindings);
    require_complete(*handle.state, bound.bindings);
    const auto launch = handle.core->launcher.prepare(bound, Scrutiny::range).launch;
    if (launch->items() == 0) return reaches;

    for (const ArgumentUse& use : argument_uses(*launch, argument_values_of(*launch)))
        reaches[use.parameter] = reach_of_use(use, launch->grid);
    return reaches;
}

}  // namespace yoke
