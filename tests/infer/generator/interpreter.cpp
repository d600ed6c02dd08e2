#include "infer/generator/interpreter.hpp"

#include <algorithm>
#include <bit>
#include <exception>
#include <set>
#include <utility>

namespace yoke::test {
namespace {

using enum Operation;
using Kind = Statement::Kind;

constexpr int max_iterations = 20000;
/// An index past this could wrap the address.
constexpr Integer largest_index = Integer{1} << 56;

struct Unusable : std::exception {};

void require(bool condition) {
    if (!condition) throw Unusable();
}

/// Unsigned arithmetic wraps, and signed arithmetic must not.
Integer result(Type type, Integer exact) {
    require(!type.is_signed || type.wrap(exact) == exact);
    return type.wrap(exact);
}

Integer product(Type type, Integer a, Integer b) {
    if (type.is_signed) return result(type, a * b);
    return type.wrap(static_cast<std::uint64_t>(a) * static_cast<std::uint64_t>(b));
}

/// As on devices that ignore the high bits, which is the choice least like a plain product.
Integer product24(Type type, Integer a, Integer b) {
    const Type narrow{"", 24, type.is_signed};
    return result(type, narrow.wrap(a) * narrow.wrap(b));
}

Integer binary(Operation operation, Type type, Integer a, Integer b) {
    switch (operation) {
        case add:
            return result(type, a + b);
        case subtract:
            return result(type, a - b);
        case multiply:
            return product(type, a, b);
        case divide:
        case modulo: {
            require(b != 0);
            const Integer quotient = result(type, a / b);
            return operation == divide ? quotient : a % b;
        }
        case mul24:
            return product24(type, a, b);
        case abs_diff:
            return a < b ? b - a : a - b;
        case add_sat:
        case sub_sat: {
            const Integer low = type.is_signed ? -(Integer{1} << (type.bits - 1)) : 0;
            return std::clamp(operation == add_sat ? a + b : a - b, low, type.wrap(low - 1));
        }
        case hadd:
        case rhadd:
            return (a + b + (operation == rhadd ? 1 : 0)) >> 1;
        case mul_hi:
            require(type.is_signed || (a | b) >> 63 == 0);
            return (a * b) >> type.bits;
        case min:
            return std::min(a, b);
        case max:
            return std::max(a, b);
        case bit_and:
            return a & b;
        case bit_or:
            return a | b;
        case bit_xor:
            return a ^ b;
        case less:
            return a < b;
        case less_equal:
            return a <= b;
        case greater:
            return a > b;
        case greater_equal:
            return a >= b;
        case equal:
            return a == b;
        default:
            return a != b;
    }
}

class Interpreter {
public:
    Interpreter(const RandomKernel& kernel, const RandomLaunch& launch)
        : kernel_(kernel), launch_(launch), trace_(kernel.arrays.size()) {}

    void run_item(const detail::Sizes& item) {
        item_ = item;
        written_.clear();
        variables_ = launch_.scalars;
        variables_.resize(kernel_.variables.size());
        run(kernel_.body);
    }

    Trace take_trace() { return std::move(trace_); }

private:
    /// The jump that ended a block, if one did.
    using Jump = std::optional<Kind>;

    void use(std::size_t array, Integer index, bool writes,
             std::optional<Reduction> reduction = {}) {
        require(-largest_index < index && index < largest_index);
        const auto element = static_cast<std::int64_t>(index);
        if (!writes && written_.contains({array, element})) return;
        if (writes && !reduction) written_.emplace(array, element);
        trace_[array].push_back({item_, element, writes, reduction});
    }

    /// Addresses have 64 bits, so a huge unsigned index is a small negative one.
    Integer index(const Expression& e) { return long_type.wrap(value(e)); }

    Integer built_in_value(Operation operation, std::size_t d) const {
        const detail::Grid& grid = launch_.grid;
        switch (operation) {
            case global_id:
                return item_[d];
            case local_id:
                return (item_[d] - grid.offset[d]) % grid.group[d];
            case group_id:
                return (item_[d] - grid.offset[d]) / grid.group[d];
            case global_size:
                return grid.size[d];
            case local_size:
                return grid.group[d];
            case num_groups:
                return grid.units(d);
            default:
                return grid.offset[d];
        }
    }

    Integer value(const Expression& e) {
        const auto operand = [&](std::size_t i) { return value(e.operands[i]); };
        switch (e.operation) {
            case integer:
                return e.value;
            case variable:
                return variables_[e.value];
            case lookup: {
                const Integer at = index(e.operands[0]);
                use(0, at, false);
                return table_value(launch_.table, static_cast<std::int64_t>(at));
            }
            case conversion:
                return e.type.wrap(operand(0));
            case conditional:
                return e.type.wrap(operand(operand(0) != 0 ? 1 : 2));
            case clamp: {
                const Integer low = operand(1);
                const Integer high = operand(2);
                require(low <= high);
                return std::clamp(operand(0), low, high);
            }
            case absolute: {
                const Integer a = operand(0);
                return a < 0 ? -a : a;
            }
            case popcount:
                return std::popcount(
                    static_cast<std::uint64_t>(Type{"", e.type.bits, false}.wrap(operand(0))));
            case mad24:
                return result(e.type, product24(e.type, operand(0), operand(1)) + operand(2));
            case negate:
                return result(e.type, -operand(0));
            case complement:
                return e.type.wrap(~operand(0));
            case logical_not:
                return operand(0) == 0;
            case logical_and:
                return operand(0) != 0 && operand(1) != 0;
            case logical_or:
                return operand(0) != 0 || operand(1) != 0;
            // OpenCL C defines every shift: the count is masked, and high bits are lost.
            case shift_left:
                return e.type.wrap(operand(0) * (Integer{1} << (operand(1) & (e.type.bits - 1))));
            case shift_right:
                return operand(0) >> (operand(1) & (e.type.bits - 1));
            default:
                break;
        }
        if (e.operands.empty()) return built_in_value(e.operation, e.value);
        const Type type = common_type(e.operands[0].type, e.operands[1].type);
        return binary(e.operation, type, type.wrap(operand(0)), type.wrap(operand(1)));
    }

    void access(const Statement& s) {
        const Integer first = index(s.expression) * s.lanes;
        if (s.reduction) return use(s.target, first, true, s.reduction);
        for (int lane = 0; lane < s.lanes; ++lane) {
            if (s.kind != Kind::store) use(s.target, first + lane, false);
            if (s.kind != Kind::load) use(s.target, first + lane, true);
        }
    }

    Jump loop(const Statement& s) {
        for (bool forced = s.kind == Kind::do_loop; forced || value(s.expression) != 0;
             forced = false) {
            require(++iterations_ < max_iterations);
            const Jump jump = run(s.body);
            if (jump == Kind::leave_kernel) return jump;
            if (jump == Kind::leave_loop) break;
            run(s.other);
        }
        return std::nullopt;
    }

    Jump run(const Statement& s) {
        switch (s.kind) {
            case Kind::declare:
            case Kind::assign:
                variables_[s.target] = kernel_.variables[s.target].type.wrap(value(s.expression));
                return std::nullopt;
            case Kind::load:
            case Kind::store:
            case Kind::update:
                access(s);
                return std::nullopt;
            case Kind::branch:
                return run(value(s.expression) != 0 ? s.body : s.other);
            case Kind::for_loop:
            case Kind::while_loop:
            case Kind::do_loop:
                return loop(s);
            default:
                return s.kind;
        }
    }

    Jump run(const Block& block) {
        for (const Statement& s : block) {
            if (const Jump jump = run(s)) return jump;
        }
        return std::nullopt;
    }

    const RandomKernel& kernel_;
    const RandomLaunch& launch_;
    Trace trace_;
    int iterations_ = 0;
    detail::Sizes item_{};
    std::vector<Integer> variables_;
    std::set<std::pair<std::size_t, std::int64_t>> written_;
};

}  // namespace

std::int32_t table_value(TableKind kind, std::int64_t index) {
    const auto noise = static_cast<std::int32_t>(((Integer{index} * 2654435761) >> 13) & 7);
    const auto own = static_cast<std::int32_t>(index & 0xFFFFF);
    switch (kind) {
        case TableKind::row_starts:
            return 3 * own + noise / 2;
        case TableKind::near:
            return own + noise / 3;
        case TableKind::shuffled:
            return own ^ 21;
        case TableKind::padded:
            return noise == 0 ? -1 : own + 100;
        default:
            return noise;
    }
}

std::optional<Trace> interpret(const RandomKernel& kernel, const RandomLaunch& launch) {
    Interpreter interpreter(kernel, launch);
    const detail::Piece ids = launch.grid.whole();
    try {
        for (std::uint64_t z = ids[2].begin; z < ids[2].end; ++z) {
            for (std::uint64_t y = ids[1].begin; y < ids[1].end; ++y) {
                for (std::uint64_t x = ids[0].begin; x < ids[0].end; ++x) {
                    interpreter.run_item({x, y, z});
                }
            }
        }
    } catch (const Unusable&) {
        return std::nullopt;
    }
    return interpreter.take_trace();
}

}  // namespace yoke::test
