#include <string>
#include <vector>

#include <yoke/describe.hpp>
#include <yoke/yoke.hpp>

namespace docs::typed {
namespace {

#include "typed/1.inc"

void structs(const yoke::Runtime& rt, const std::string& source, std::vector<Body>& bodies,
             float dt) {
#include "typed/2.inc"
}

void lambdas(const yoke::Runtime& rt, std::vector<Body>& bodies, float step,
             const yoke::Array<yoke::uchar4>& pixels, const std::vector<yoke::uchar4>& palette) {
#include "typed/3.inc"
}

void captured_values(const yoke::Runtime& rt, const yoke::Array<int>& x) {
#include "typed/4.inc"
#include "typed/5.inc"
}

}  // namespace
}  // namespace docs::typed
