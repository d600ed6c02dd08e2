#include <cstddef>
#include <iostream>

#include <yoke/yoke.hpp>

namespace docs::failures {
namespace {

void page(const yoke::Kernel& saxpy, std::size_t n, const yoke::Array<float>& x,
          const yoke::Array<float>& y) {
#include "failures/1.inc"
}

}  // namespace
}  // namespace docs::failures
