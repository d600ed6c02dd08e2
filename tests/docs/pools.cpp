#include <vector>

#include <yoke/yoke.hpp>

namespace docs::pools {
namespace {

struct Tile {
    yoke::Range range;
    yoke::Array<float> pixels;
    yoke::float4 view;
};

void show(const yoke::View<const float>& /*pixels*/) {}

void tasks(const yoke::Runtime& rt, const yoke::Kernel& render, std::vector<Tile>& tiles) {
#include "pools/1.inc"
}

void batches(const yoke::Pool& pool, const yoke::Batch& warm_up, const yoke::Batch& shadows,
             const yoke::Kernel& render, const yoke::Range& range, const yoke::Array<float>& pixels,
             yoke::float4 view) {
#include "pools/2.inc"
}

}  // namespace
}  // namespace docs::pools
