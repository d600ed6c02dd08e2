// y = a * x + y, on every device at hand.

#include <algorithm>
#include <iostream>
#include <vector>

#include <yoke/yoke.hpp>

constexpr const char* source =
#include "saxpy.cl.inc"
    ;

int main() try {
    std::vector<float> x(1'000'000, 2.0f);
    std::vector<float> y(1'000'000, 1.0f);

    yoke::Runtime rt;
    yoke::Kernel saxpy = rt.compile(source).kernel("saxpy");

    // yoke sees in the source that item i touches only element i, so the devices share the work.
    yoke::Event done = saxpy(yoke::Range(y.size()), 3.0f, x, y);
    std::cout << done.report();

    return std::ranges::all_of(y, [](float value) { return value == 7.0f; }) ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
