#include <iostream>
#include <string>

#include <yoke/yoke.hpp>

namespace docs::libraries {
namespace {

void page(const yoke::Runtime& rt, const std::string& text, const std::string& name,
          const std::string& source) {
#include "libraries/1.inc"
#include "libraries/2.inc"
#include "libraries/3.inc"
#include "libraries/4.inc"
}

}  // namespace
}  // namespace docs::libraries
