#include <cstddef>
#include <functional>
#include <iostream>

#include <yoke/yoke.hpp>

namespace docs::pipelines {
namespace {

struct Camera {
    std::function<bool()> has_frame;
    std::function<float()> gain;
    std::function<void(float*)> decode;
};

void show(const yoke::View<const float>& /*pixels*/) {}

void page(const yoke::Runtime& rt, const yoke::Kernel& grey, const yoke::Kernel& expose,
          const yoke::Kernel& sobel, const yoke::Range& range, std::size_t n, Camera& camera) {
#include "pipelines/1.inc"
}

}  // namespace
}  // namespace docs::pipelines
