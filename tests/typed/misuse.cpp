#include <yoke/for_each.hpp>

struct Unknown {
    int field;
};

void misuse(const yoke::Runtime& rt, std::vector<int>& numbers, std::vector<Unknown>& structs) {
#if defined(MISUSE_IF)
    yoke::for_each(rt, numbers, [](auto& x) {
        if (x > 0) x = 1;
    });
#elif defined(MISUSE_CAST)
    yoke::for_each(rt, numbers, [](auto& x) { x = static_cast<float>(x); });
#elif defined(MISUSE_UNDESCRIBED)
    yoke::for_each(rt, structs, [](auto& s) { s.field = 1; });
#endif
}
