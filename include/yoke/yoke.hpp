#pragma once

// The whole API, except the raw OpenCL handles of <yoke/opencl.hpp> and, as it needs Boost,
// <yoke/describe.hpp>.

#include <yoke/argument.hpp>
#include <yoke/array.hpp>
#include <yoke/device.hpp>
#include <yoke/element.hpp>
#include <yoke/error.hpp>
#include <yoke/event.hpp>
#include <yoke/for_each.hpp>
#include <yoke/image.hpp>
#include <yoke/image_format.hpp>
#include <yoke/kernel.hpp>
#include <yoke/library.hpp>
#include <yoke/options.hpp>
#include <yoke/pipeline.hpp>
#include <yoke/pool.hpp>
#include <yoke/program.hpp>
#include <yoke/range.hpp>
#include <yoke/reach.hpp>
#include <yoke/report.hpp>
#include <yoke/runtime.hpp>
#include <yoke/sequence.hpp>
#include <yoke/vector.hpp>
