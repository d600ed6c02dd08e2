#include "infer/dependence.hpp"

#include <algorithm>

#include "infer/integer_system.hpp"

namespace yoke::detail {
namespace {

constexpr std::uint64_t steps_in_a_pair = 16;

/// The unknowns and the inequalities of one access by one item.
class Instance {
public:
    /// Its atoms are numbered from `first`.
    Instance(Case which, std::uint64_t size, Interval bytes, const Grid& grid, std::size_t cut,
             Atom first)
        : first_(first) {
        Facts& facts = which.facts;
        const Linear id = Linear::of(static_cast<Atom>(cut)) - Wide{grid.offset[cut]};
        unit = renumbered(facts.quotient(id, grid.thickness(cut)));
        address = renumbered(which.address) + Wide{bytes.begin};
        end = first + facts.atom_count();

        // What is outside the array is no part of any result.
        forms = {address - Wide{bytes.begin}, Linear(Wide{bytes.end} - size) - address};
        for (const Linear& link : facts.links()) forms.push_back(renumbered(link));
        for (Atom atom = 0; atom < facts.atom_count(); ++atom) {
            const Span range = facts.range(atom);
            if (range.low > -Facts::infinity) forms.push_back(Linear::of(first + atom) - range.low);
            if (range.high < Facts::infinity)
                forms.push_back(Linear(range.high) - Linear::of(first + atom));
        }
    }

    Linear unit;
    Linear address;  ///< From the start of the array.
    std::vector<Linear> forms;
    Atom end = 0;

private:
    [[nodiscard]] Linear renumbered(Linear form) const {
        for (Linear::Term& term : form.terms) term.atom += first_;
        return form;
    }

    Atom first_;
};

}  // namespace

DependenceTest::DependenceTest(std::span<const KernelSummary> variants, const Grid& grid,
                               std::span<const ArgumentValue> argument_values,
                               std::span<const std::size_t> parameters) {
    for (const KernelSummary& kernel : variants) {
        std::vector<const Access*> accesses;
        for (const Access& access : kernel.accesses) {
            if (std::ranges::count(parameters, access.parameter) > 0) accesses.push_back(&access);
        }
        auto cases = cases_of({kernel, grid, argument_values, budget_}, accesses, grid.whole());
        for (std::size_t a = 0; a < accesses.size(); ++a) {
            const ArgumentValue& argument = argument_values[accesses[a]->parameter];
            for (Case& which : cases[a]) {
                sites_.push_back({accesses[a], std::move(which), argument.bytes,
                                  argument.size_of(*accesses[a])});
            }
        }
    }
}

bool DependenceTest::may_meet(const Site& a, const Site& b, const Grid& grid, std::size_t cut) {
    const Instance x(a.which, a.size, a.bytes, grid, cut, 0);
    const Instance y(b.which, b.size, b.bytes, grid, cut, x.end);
    std::vector<Linear> forms = x.forms;
    forms.insert(forms.end(), y.forms.begin(), y.forms.end());
    forms.push_back(x.address + (Wide{a.size} - 1) - y.address);
    forms.push_back(y.address + (Wide{b.size} - 1) - x.address);

    forms.push_back(y.unit - x.unit - 1);
    if (!has_no_solution(forms, budget_)) return true;
    forms.back() = x.unit - y.unit - 1;
    return &a != &b && !has_no_solution(forms, budget_);
}

std::optional<DependenceTest::Dependence> DependenceTest::find_meeting(
    const Grid& grid, std::size_t cut, bool (*is_wanted)(const Access&)) {
    std::vector<Pattern> patterns;
    patterns.reserve(sites_.size());
    for (const auto& [access, which, bytes, size] : sites_)
        patterns.push_back(covering_pattern(which.facts, which.address, size, cut, bytes));

    const auto is_pair = [&](std::size_t w, std::size_t other) {
        return sites_[w].access->writes && is_wanted(*sites_[other].access);
    };
    for (std::size_t w = 0; w < sites_.size(); ++w) {
        for (std::size_t other = 0; other < sites_.size() && sites_[w].access->writes; ++other) {
            budget_.spend(steps_in_a_pair);
            const bool is_done = other < w && is_pair(other, w);
            if (is_pair(w, other) && !is_done &&
                !units_are_apart(patterns[w], patterns[other], grid, cut) &&
                may_meet(sites_[w], sites_[other], grid, cut))
                return Dependence{sites_[w].access, sites_[other].access};
        }
    }
    return std::nullopt;
}

std::optional<DependenceTest::Dependence> DependenceTest::find_dependence(const Grid& grid,
                                                                          std::size_t cut) {
    return find_meeting(grid, cut,
                        [](const Access& access) { return access.reads && !access.reduction; });
}

bool DependenceTest::may_both_write(const Grid& grid, std::size_t cut) {
    return find_meeting(grid, cut, [](const Access& access) { return access.writes; }).has_value();
}

std::vector<DependenceTest::Write> DependenceTest::writes() const {
    std::vector<Write> all;
    for (const auto& [access, which, bytes, size] : sites_) {
        if (access->writes)
            all.push_back({access, places_of(which.facts, which.address, size, {}, bytes)});
    }
    return all;
}

}  // namespace yoke::detail
