#pragma once

// FL, a language for procedural textures and image filters. Link with yoke::fl.

#include <yoke/fl/image.hpp>
#include <yoke/fl/queue.hpp>
#include <yoke/fl/runner.hpp>
#include <yoke/fl/script.hpp>
