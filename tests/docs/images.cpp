#include <cstddef>
#include <vector>

#include <yoke/yoke.hpp>

namespace docs::images {
namespace {

void show(const yoke::View<const yoke::uchar4>& /*pixels*/) {}

void resize_and_copy(const yoke::Runtime& rt, std::size_t width, std::size_t height,
                     const std::vector<yoke::uchar4>& pixels) {
#include "images/1.inc"
#include "images/2.inc"
}

}  // namespace
}  // namespace docs::images
