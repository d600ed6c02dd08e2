#include <vector>

#include <yoke/yoke.hpp>

int main() {
    yoke::Runtime rt;
    yoke::Kernel twice =
        rt.compile("kernel void twice(global int* x) { x[get_global_id(0)] *= 2; }")
            .kernel("twice");
    std::vector<int> values{1, 2, 3};
    twice(yoke::Range(values.size()), values);
    yoke::for_each(rt, values, [](auto& value) { value += 1; });
    try {
        twice(yoke::Range(1));
    } catch (const yoke::ArgumentError&) {
        return values == std::vector<int>{3, 5, 7} ? 0 : 1;
    }
    return 1;
}
