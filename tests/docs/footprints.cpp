#include <yoke/yoke.hpp>

namespace docs::footprints {
namespace {

void declaring(const yoke::Kernel& scatter, const yoke::Range& range,
               const yoke::Array<int>& places, const yoke::Array<float>& y) {
#include "footprints/1.inc"
}

}  // namespace
}  // namespace docs::footprints
