#include "flow/sequence/round_counter.hpp"

#include <limits>
#include <type_traits>

#include <fmt/core.h>

#include "program/signature.hpp"
#include "support/scalar.hpp"

namespace yoke::detail {
namespace {

/// A type holds every integer from 0 to this one.
std::uint64_t highest_count(Scalar scalar) {
    return visit_number(scalar, []<class T>(T) -> std::uint64_t {
        if constexpr (std::is_floating_point_v<T>) {
            return std::uint64_t{1} << std::numeric_limits<T>::digits;
        } else {
            return std::numeric_limits<T>::max();
        }
    });
}

Binding count_as(Scalar scalar, std::uint64_t count) {
    return KernelArgument(
        visit_number(scalar, [&]<class T>(T) { return bytes_of(static_cast<T>(count)); }));
}

}  // namespace

void RoundCounter::set(BoundLaunch& step, std::uint64_t round) const {
    step.bindings[parameter] = count_as(step.kernel->parameters[parameter].type.scalar,
                                        period == 0 ? round : round % period);
}

void RoundCounter::require_room(const KernelState& kernel, std::uint64_t last_round) const {
    const Parameter& declared = kernel.parameters[parameter];
    const std::uint64_t reached = period == 0 ? last_round : period - 1;
    const std::uint64_t highest = highest_count(declared.type.scalar);
    if (reached <= highest) return;
    refuse(kernel, parameter,
           fmt::format("its round counter would reach {}, but {} counts only to {}; use a wider "
                       "type, or a period of at most {}",
                       reached, describe_type(declared), highest, highest + 1));
}

std::vector<RoundCounter> take_round_counters(const KernelState& kernel,
                                              std::vector<Binding>& bindings) {
    std::vector<RoundCounter> counters;
    for (std::size_t i = 0; i < bindings.size(); ++i) {
        const auto* argument = std::get_if<PortArgument>(&bindings[i]);
        if (argument == nullptr || argument->port->kind != Port::Kind::round) continue;
        counters.push_back({i, argument->port->count});
        counters.back().require_room(kernel, 0);
        bindings[i] = count_as(kernel.parameters[i].type.scalar, 0);
    }
    return counters;
}

void forget_value(KernelSummary& summary, std::size_t parameter) {
    for (Node& node : summary.nodes) {
        if (node.op == Op::parameter && static_cast<std::size_t>(node.value) == parameter)
            node = {.op = Op::unknown, .bits = node.bits};
    }
}

}  // namespace yoke::detail
