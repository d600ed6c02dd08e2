#include <vector>

#include <yoke/yoke.hpp>

int main() {
    yoke::Runtime rt;
    yoke::Kernel twice =
        rt.compile("kernel void twice(global int* x) { x[get_global_id(0)] *= 2; }")
            .kernel("twice");
    std::vector<int> values{1, 2, 3};
    twice(yoke::Range(values.size()), values);
    return values == std::vector<int>{2, 4, 6} ? 0 : 1;
}
