// infer() refuses a launch only for an item and an iteration that make an access outside its array
// whatever the data. So it is enough to show, for any one choice of data, that there is none.

#include "infer/launch_bounds.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "infer/bounds_compiler.hpp"
#include "infer/cases.hpp"

namespace yoke::detail {
namespace bounds {
namespace {

/// Accesses through one parameter, under one guard, whose addresses differ by constants.
struct AccessGroup {
    const Scope* scope = nullptr;
    std::uint32_t parameter = 0;
    Formula address;         ///< Without its constant.
    IntRange bytes = none;   ///< From that address: the first that is touched, and past the last.
    NodeId from_data = 0;    ///< If the address depends on data, its node; and then it is alone.
    std::uint32_t size = 0;  ///< Of that one access.
};

/// Builds the programs that LaunchBounds runs for one variant.
class ProgramBuilder {
public:
    ProgramBuilder(const KernelSummary& kernel, Formulas& formulas, bool thorough)
        : kernel_(kernel), formulas_(formulas), compiler_(kernel, formulas, graph_, thorough) {}

    RangeProgram quick_program() {
        Slot outside = graph_.constant(none);
        for (const AccessGroup& group : sure_accesses())
            outside = graph_.emit(Code::hull, outside, may_be_outside(group));
        const auto [x, y, z] = active_ids();
        return graph_.program(std::array{outside, x, y, z});
    }

    RangeProgram thorough_program() {
        const Slot zero = graph_.constant(point(0));
        Slot linear = graph_.constant(none);
        Slot outside = zero;
        Slot reached = zero;
        std::int64_t bit = 1;
        const auto with_bit = [&](Slot set, Slot truth) {
            const Slot own = graph_.emit(Code::if_any, graph_.constant(point(bit)), truth);
            return graph_.emit(Code::add, set, graph_.emit(Code::hull, own, zero));
        };
        for (const AccessGroup& group : sure_accesses()) {
            Slot own =
                graph_.emit(Code::if_any, may_be_outside(group), an_arm_may_be_outside(group));
            if (group.from_data != 0) {
                const AccessGroup other =
                    group_of(*group.scope, group.parameter, group.from_data, group.size, Data::one);
                own = graph_.emit(Code::if_any, own, may_be_outside(other));
            }
            const Slot not_linear = is_not_linear(group);
            if (not_linear != graph_.constant(none) && bit <= all.high / 2) {
                outside = with_bit(outside, own);
                reached = with_bit(reached, group.scope->reached);
                own = graph_.emit(Code::if_none, own, not_linear);
                bit *= 2;
            }
            linear = graph_.emit(Code::hull, linear, own);
        }
        return graph_.program(std::array{linear, outside, reached});
    }

private:
    AccessGroup group_of(const Scope& scope, std::uint32_t parameter, NodeId offset,
                         std::uint32_t size, Data data) {
        Formula address = formulas_.of(offset, data);
        const std::int64_t start = address.value.constant();
        address.value = address.value - start;
        const NodeId from_data = formulas_.dependence(offset).data ? offset : 0;
        return {&scope,    parameter, std::move(address), add(point(start), {0, size}),
                from_data, size};
    }

    /// Those that some item may make whatever the data.
    std::vector<AccessGroup> sure_accesses() {
        std::vector<AccessGroup> groups;
        std::map<std::tuple<const Scope*, std::uint32_t, NodeId, Polynomial>, std::size_t> places;
        for (const Access& access : kernel_.accesses) {
            if (!access.exact || !access.certain || access.is_to_image()) continue;
            const Scope& scope = compiler_.where(access.guard, {DataRule::Kind::every});
            if (scope.reached == graph_.constant(none)) continue;
            AccessGroup own =
                group_of(scope, access.parameter, access.offset, access.size, Data::zero);
            const auto [place, is_new] = places.try_emplace(
                {&scope, own.parameter, own.from_data, own.address.value}, groups.size());
            if (is_new) {
                groups.push_back(std::move(own));
                continue;
            }
            AccessGroup& group = groups[place->second];
            group.address = group.address.with(own.address, own.address.value);
            group.bytes = hull(group.bytes, own.bytes);
            group.size = std::max(group.size, own.size);
        }
        return groups;
    }

    Slot may_be_outside(const AccessGroup& group) {
        const Slot addresses = compiler_.range(*group.scope, group.address);
        const Slot bytes = graph_.emit(Code::add, addresses, graph_.constant(group.bytes));
        const Slot size = graph_.emit(Code::array_size, group.parameter);
        return graph_.emit(Code::if_any, graph_.emit(Code::outside, bytes, size),
                           group.scope->reached);
    }

    /// Selects with related conditions are bounded better together than each alone.
    Slot an_arm_may_be_outside(AccessGroup group) {
        Slot outside = graph_.constant(none);
        for (auto& [scope, address] : compiler_.arms(*group.scope, group.address)) {
            group.scope = scope;
            group.address = std::move(address);
            outside = graph_.emit(Code::hull, outside, may_be_outside(group));
        }
        return outside;
    }

    /// Whether an address has a part that infer() cannot see as linear in the ids. Of such an
    /// access it is sure only for the first and the last item.
    Slot is_not_linear(const AccessGroup& group) {
        const Scope& scope = *group.scope;
        Slot found = graph_.constant(none);
        if (scope.has_choice || formulas_.dependence(group.address.value).choice) return found;
        const Polynomial address = compiler_.without_remainders(group.address).value;
        for (const Symbol symbol : address.variables()) {
            const Polynomial factor = address.split(symbol).first;
            const Slot values = compiler_.range(scope, symbol);
            const Slot times = compiler_.range(scope, Formula{factor});
            // A loop's step may differ between items.
            Slot own = varies(factor.top()) ? has_many(times) : is_not_linear(scope, symbol);
            own = graph_.emit(Code::if_many, own, values);
            own = graph_.emit(Code::if_any, own, differs(times, 0));
            found = graph_.emit(Code::hull, found, own);
        }
        return found;
    }

    Slot is_not_linear(const Scope& scope, Symbol symbol) {
        const Definition& definition = formulas_.definition(symbol);
        const Slot no = graph_.constant(none);
        if (definition.kind != Definition::Kind::operation) return no;
        const Slot a = compiler_.range(scope, definition.a);
        const Slot b = compiler_.range(scope, definition.b);
        const Code code = definition.instruction.code;
        if (code == Code::power) return has_many(a);
        if (code == Code::multiply_add) return graph_.emit(Code::if_many, has_many(a), b);

        // Other dividends may come apart, as `(y * w + x) / w` does.
        const Polynomial moving = definition.a.value.split_varying().first;
        const Symbol only = moving.top();
        if (!moving.is_symbol() && !(moving * -1).is_symbol()) return no;
        const Slot plain =
            formulas_.definition(only).is_leaf() ? has_many(a) : is_not_linear(scope, only);
        if (code == Code::divide || code == Code::divide_down)
            return graph_.emit(Code::if_any, plain, differs(b, 1));
        if (code != Code::bit_and && code != Code::bit_xor) return no;
        const Slot mask = graph_.emit({Code::wrap, definition.instruction.bits, true, {b}});
        return graph_.emit(Code::if_any, plain, differs(differs(mask, 0), -1));
    }

    Slot has_many(Slot values) { return graph_.emit(Code::if_many, values, values); }
    Slot differs(Slot values, std::int64_t from) {
        return graph_.emit(Code::exclude, values, graph_.constant(point(from)));
    }

    /// By dimension. If no item is active, one of them is empty.
    std::array<Slot, 3> active_ids() {
        std::array<Slot, 3> active{};
        active.fill(graph_.constant(kernel_.other_effects ? all : none));
        std::set<const Scope*> seen;
        for (const Access& access : kernel_.accesses) {
            if (!access.writes || kernel_.other_effects) continue;
            const Scope& scope = compiler_.where(access.guard, {DataRule::Kind::some});
            if (!seen.insert(&scope).second) continue;
            for (std::size_t d = 0; d < 3; ++d) {
                const Symbol id = formulas_.global_id(d);
                Slot ids = compiler_.range(scope, id);
                const bool is_whole = ids == compiler_.range(compiler_.everywhere(), id);
                if (is_whole) ids = graph_.constant(all);
                if (d == 0 || !is_whole) ids = graph_.emit(Code::if_any, ids, scope.reached);
                active[d] = graph_.emit(Code::hull, active[d], ids);
            }
        }
        return active;
    }

    const KernelSummary& kernel_;
    Formulas& formulas_;
    RangeGraph graph_;
    BoundsCompiler compiler_;
};

/// An access that is not linear is cleared if the first and the last item keep it inside. One of
/// them must make it, to show that it is not always outside.
bool may_overrun(const RangeProgram& thorough, const Inputs& inputs) {
    const RangeProgram::Outputs answers = thorough.run(inputs);
    if (!answers[0].empty()) return true;
    const std::int64_t unproved = answers[1].high;
    if (unproved == 0) return false;
    const Piece& items = inputs.items;
    const Sizes last{items[0].end - 1, items[1].end - 1, items[2].end - 1};
    std::int64_t reached = 0;
    for (const Sizes& item : {inputs.grid.offset, last}) {
        const auto own = thorough.run({inputs.grid, only_item(item), inputs.arguments});
        if ((own[1].high & unproved) != 0) return true;
        reached |= own[2].high;
    }
    return (unproved & ~reached) != 0;
}

}  // namespace
}  // namespace bounds

LaunchBounds::LaunchBounds(const KernelAnalysis& analysis)
    : declarations_(std::make_shared<bounds::DeclarationCheck>(analysis.variants)) {
    for (const KernelSummary& kernel : analysis.variants) {
        Programs& programs = programs_.emplace_back();
        try {
            bounds::Formulas formulas(kernel);
            programs.quick = bounds::ProgramBuilder(kernel, formulas, false).quick_program();
            programs.thorough = bounds::ProgramBuilder(kernel, formulas, true).thorough_program();
        } catch (const Budget::Exhausted&) {
            // A program that was not made proves nothing.
        }
    }
}

LaunchBounds::Result LaunchBounds::evaluate(const Grid& grid,
                                            std::span<const ArgumentBounds> arguments) const {
    const Piece whole = grid.whole();
    if (programs_.empty()) return {false, whole};
    if ((whole[0].end | whole[1].end | whole[2].end) >> 63 != 0) return {true, whole};

    Result result{};
    const bounds::Inputs inputs{grid, whole, arguments};
    if (std::ranges::any_of(arguments, &ArgumentBounds::declared))
        result.may_be_refused = declarations_->may_fail(inputs);
    for (const Programs& programs : programs_) {
        const bounds::RangeProgram::Outputs answers = programs.quick.run(inputs);
        if (!answers[0].empty() && !result.may_be_refused)
            result.may_be_refused = bounds::may_overrun(programs.thorough, inputs);
        if (answers[1].empty() || answers[2].empty() || answers[3].empty()) continue;
        for (std::size_t d = 0; d < 3; ++d) {
            const bounds::IntRange ids = answers[d + 1];
            const Interval active{static_cast<std::uint64_t>(std::max<std::int64_t>(ids.low, 0)),
                                  static_cast<std::uint64_t>(ids.high) + 1};
            result.active[d] = result.active[d].hull(whole[d].overlap(active));
        }
    }
    return result;
}

}  // namespace yoke::detail
