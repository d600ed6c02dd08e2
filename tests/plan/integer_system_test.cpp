#include "infer/integer_system.hpp"

#include <algorithm>
#include <array>
#include <random>

#include <gtest/gtest.h>

namespace yoke::detail {
namespace {

TEST(IntegerSystem, NeverDeniesASolutionAndFindsMostContradictions) {
    constexpr Atom atoms = 4;
    constexpr int side = 5;
    std::mt19937 random(1);
    const auto between = [&](int low, int high) {
        return std::uniform_int_distribution(low, high)(random);
    };
    int unsolvable = 0;
    int proved = 0;
    for (int trial = 0; trial < 1000; ++trial) {
        std::vector<Linear> forms;
        for (int left = between(1, 3); left > 0; --left) {
            Linear form(between(-30, 30));
            for (Atom atom = 0; atom < atoms; ++atom)
                form = form + Linear::of(atom) * (between(-3, 3) * (between(0, 1) == 0 ? 1 : 7));
            forms.push_back(form);
            if (between(0, 1) == 0) forms.push_back(Linear(between(0, 2)) - form);
        }
        bool is_solvable = false;
        for (int point = 0; point < side * side * side * side && !is_solvable; ++point) {
            const std::array values{point % side, point / side % side, point / side / side % side,
                                    point / side / side / side};
            is_solvable = std::ranges::all_of(forms, [&](const Linear& form) {
                Wide sum = form.constant;
                for (const auto& [atom, factor] : form.terms) sum += factor * values.at(atom);
                return sum >= 0;
            });
        }
        for (Atom atom = 0; atom < atoms; ++atom)
            forms.insert(forms.end(), {Linear::of(atom), Linear(side - 1) - Linear::of(atom)});

        Budget budget;
        const bool is_proved = has_no_solution(forms, budget);
        ASSERT_FALSE(is_proved && is_solvable) << "trial " << trial;
        unsolvable += is_solvable ? 0 : 1;
        proved += is_proved ? 1 : 0;
    }
    EXPECT_GT(10 * proved, 9 * unsolvable);
}

}  // namespace
}  // namespace yoke::detail
