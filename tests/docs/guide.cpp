#include <yoke/yoke.hpp>

namespace docs::guide {
namespace {

using Floats = yoke::Array<float>;

void devices() {
#include "guide/1.inc"
}

void programs(const yoke::Runtime& rt) {
#include "guide/2.inc"
}

void views(const yoke::Kernel& saxpy, const yoke::Range& range, const Floats& x, const Floats& y) {
    {
#include "guide/3.inc"
    }
#include "guide/4.inc"
}

void parts(const yoke::Kernel& blur, const yoke::Kernel& count_digits, const Floats& planes,
           const Floats& out, const yoke::Array<int>& bins, int w, int h) {
#include "guide/5.inc"
}

void launches(const yoke::Kernel& blur, const Floats& in, const Floats& out, int w, int h) {
#include "guide/6.inc"
}

}  // namespace
}  // namespace docs::guide
