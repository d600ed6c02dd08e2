#include <yoke/fl.hpp>

namespace docs::fl {
namespace {

void page() {
#include "fl/1.inc"
#include "fl/2.inc"
}

}  // namespace
}  // namespace docs::fl
