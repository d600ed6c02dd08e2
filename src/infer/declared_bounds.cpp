#include "infer/declared_bounds.hpp"

#include <algorithm>
#include <array>

#include "infer/bounds_compiler.hpp"

namespace yoke::detail::bounds {
namespace {

class DeclarationProgramBuilder {
public:
    explicit DeclarationProgramBuilder(const KernelSummary& kernel)
        : kernel_(kernel), formulas_(kernel), compiler_(kernel, formulas_, graph_, false) {}

    RangeProgram program() {
        Slot broken = graph_.constant(none);
        for (const Access& access : kernel_.accesses) {
            if (!access.exact || !access.certain) continue;
            // With a loop, a read may be of what an earlier iteration wrote.
            if (access.reads && kernel_.loops.empty()) {
                broken = graph_.emit(Code::hull, broken,
                                     graph_.emit(Code::overwritten, access.parameter));
            }
            broken = graph_.emit(Code::hull, broken, may_leave(access));
        }
        return graph_.program(std::array{broken});
    }

private:
    Slot may_leave(const Access& access) {
        const Scope& scope = compiler_.where(access.guard, {DataRule::Kind::every});
        const Slot no = graph_.constant(none);
        if (scope.reached == no) return no;
        const Formula& address = formulas_.of(access.offset, Data::zero);
        const Slot allowed =
            graph_.emit(access.writes ? Code::writable : Code::readable, access.parameter);
        Slot leaves = no;
        for (const auto& [arm, own] : compiler_.arms(scope, address)) {
            const Slot bytes = graph_.emit(Code::add, distance(*arm, own, access.parameter),
                                           graph_.constant({0, access.size}));
            const Slot outside = graph_.emit(Code::if_within, no, bytes, allowed);
            leaves =
                graph_.emit(Code::hull, leaves, graph_.emit(Code::if_any, outside, arm->reached));
        }
        if (!formulas_.dependence(access.offset).data) return leaves;

        // No address is sure if other data moves it.
        for (const Data data : {Data::one, Data::all_ones}) {
            const Formula& other = formulas_.of(access.offset, data);
            const Slot moved =
                compiler_.range(scope, address.with(other, other.value - address.value));
            leaves = graph_.emit(Code::if_any, leaves,
                                 graph_.emit(Code::intersect, moved, graph_.constant(point(0))));
        }
        return leaves;
    }

    /// From an item's own place. Terms cancel only if the address and the declaration both use
    /// global ids or both of groups, so each is tried.
    Slot distance(const Scope& scope, const Formula& address, std::uint32_t parameter) {
        std::array<Polynomial, 3> by_id;
        Polynomial place;
        for (std::size_t d = 0; d < 3; ++d) {
            by_id[d] = formulas_.input(Code::id_step, parameter, d) *
                       Polynomial::of(formulas_.global_id(d));
            place = place + by_id[d] +
                    formulas_.input(Code::group_step, parameter, d) *
                        Polynomial::of(formulas_.group_id(d));
        }
        const Formula whole{address.value - place, address.limits};
        Slot range = graph_.emit(Code::intersect,
                                 compiler_.range(scope, compiler_.without_remainders(whole)),
                                 compiler_.range(scope, by_groups(whole)));
        // The steps of other dimensions are mostly zero, but would hide the sums that guards limit.
        for (std::size_t d = 0; d < 3; ++d) {
            if (address.value.split(formulas_.global_id(d)).first == 0) continue;
            const Slot own = compiler_.range(scope, {address.value - by_id[d], address.limits});
            const Slot others = compiler_.range(scope, Formula{by_id[d] - place});
            range = graph_.emit(Code::intersect, range, graph_.emit(Code::add, own, others));
        }
        return range;
    }

    /// With each global id replaced by its group's and its local one.
    Formula by_groups(Formula formula) {
        for (std::size_t d = 0; d < 3; ++d) {
            const auto [factor, rest] = formula.value.split(formulas_.global_id(d));
            if (factor.degree() + 2 > Polynomial::max_degree) continue;
            const Parts parts = *formulas_.parts(formulas_.group_id(d));
            const Polynomial id = formulas_.input(Code::global_offset, d) +
                                  parts.divisor * Polynomial::of(parts.quotient) +
                                  Polynomial::of(parts.remainder);
            formula.value = rest + factor * id;
        }
        return formula;
    }

    const KernelSummary& kernel_;
    Formulas formulas_;
    RangeGraph graph_;
    BoundsCompiler compiler_;
};

}  // namespace

bool DeclarationCheck::may_fail(const Inputs& inputs) {
    std::call_once(compiled_, [&] {
        programs_.resize(variants_.size());
        try {
            for (std::size_t r = 0; r < variants_.size(); ++r)
                programs_[r] = DeclarationProgramBuilder(variants_[r]).program();
        } catch (const Budget::Exhausted&) {
            // A program that was not made proves nothing.
        }
    });
    return std::ranges::any_of(
        programs_, [&](const RangeProgram& program) { return !program.run(inputs)[0].empty(); });
}

}  // namespace yoke::detail::bounds
