#include "prepare/loop_bounds.hpp"

#include <bit>
#include <cstring>

#include "support/scalar.hpp"

namespace yoke::detail {
namespace {

bool is_one_integer(const Parameter& parameter) {
    const ElementType& type = parameter.type;
    return parameter.space == AddressSpace::value && is_number(type.scalar) &&
           visit_number(type.scalar, [&]<class T>(T) {
               return std::is_integral_v<T> && type.size == sizeof(T);
           });
}

void mark_loop_bounds(const KernelSummary& kernel, std::vector<bool>& is_bound) {
    std::vector<bool> is_used(kernel.nodes.size());
    for (const Loop& loop : kernel.loops) {
        for (const NodeId condition : loop.conditions) is_used[condition] = true;
    }
    for (std::size_t id = is_used.size(); id-- > 0;) {
        if (!is_used[id]) continue;
        const Node& node = kernel.nodes[id];
        if (node.op == Op::parameter) is_bound[node.value] = true;
        for (std::size_t k = 0; k < operand_count(node.op); ++k) is_used[node.operands[k]] = true;
    }
}

}  // namespace

std::vector<std::size_t> loop_bounds_of(const KernelAnalysis& analysis,
                                        std::span<const Parameter> parameters) {
    std::vector<bool> is_bound(parameters.size(), analysis.variants.empty());
    for (const KernelSummary& variant : analysis.variants) mark_loop_bounds(variant, is_bound);
    std::vector<std::size_t> bounds;
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        if (is_bound[i] && is_one_integer(parameters[i])) bounds.push_back(i);
    }
    return bounds;
}

int magnitude_of_bound(Scalar scalar, const Bytes& bytes) {
    return visit_number(scalar, [&]<class T>(T value) {
        std::memcpy(&value, bytes.data(), sizeof value);
        return value > T{} ? static_cast<int>(std::bit_width(static_cast<std::uint64_t>(value)))
                           : 0;
    });
}

}  // namespace yoke::detail
