#include <vector>

#include <yoke/yoke.hpp>

namespace docs::slow {
namespace {

void loops(const yoke::Runtime& rt, const yoke::Kernel& step, const yoke::Range& range,
           std::vector<float>& values) {
#include "slow/1.inc"
#include "slow/2.inc"
}

}  // namespace
}  // namespace docs::slow
