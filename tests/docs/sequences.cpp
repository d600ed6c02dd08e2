#include <yoke/yoke.hpp>

namespace docs::sequences {
namespace {

void page(const yoke::Kernel& diffuse, const yoke::Kernel& tick, const yoke::Array<float>& heat,
          const yoke::Array<float>& next, const yoke::Array<int>& clock, int w, int h) {
#include "sequences/1.inc"
}

void counter(const yoke::Kernel& drive, const yoke::Kernel& relax, const yoke::Range& range,
             const yoke::Array<float>& field) {
#include "sequences/2.inc"
}

}  // namespace
}  // namespace docs::sequences
