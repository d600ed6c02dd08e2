// Counts dice rolls. Any item may add to any bin, but yoke sees that the kernel only adds, so each
// device counts into a copy of its own, and the copies are summed.

#include <cstddef>
#include <cstdint>
#include <iostream>
#include <random>
#include <string>
#include <vector>

#include <yoke/yoke.hpp>

constexpr const char* source =
#include "histogram.cl.inc"
    ;

int main() try {
    std::mt19937 random;
    std::uniform_int_distribution die(1, 6);
    std::vector<std::uint8_t> rolls(2'000'000);
    std::vector<std::uint32_t> expected(19);
    for (std::uint8_t& roll : rolls) {
        roll = static_cast<std::uint8_t>(die(random) + die(random) + die(random));
        ++expected[roll];
    }

    yoke::Runtime rt;
    yoke::Kernel histogram = rt.compile(source).kernel("histogram");
    std::vector<std::uint32_t> bins(expected.size());
    // A sum that the source does not show, such as one of floats by compare-and-swap, would be
    // declared: yoke::reduce(bins, yoke::Reduction::sum).
    yoke::Event done = histogram(yoke::Range(rolls.size()), rolls, bins);

    for (std::size_t total = 3; total < bins.size(); ++total) {
        std::cout << total << '\t' << std::string(bins[total] / 5'000, '#') << '\n';
    }
    std::cout << done.report();
    return bins == expected ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
