#include <yoke/yoke.hpp>

namespace docs::sequences {
namespace {

void page(const yoke::Kernel& diffuse, const yoke::Kernel& tick, const yoke::Array<float>& heat,
          const yoke::Array<float>& next, const yoke::Array<int>& clock, int w, int h) {
#include "sequences/1.inc"
}

}  // namespace
}  // namespace docs::sequences
