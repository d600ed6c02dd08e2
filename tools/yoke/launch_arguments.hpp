#pragma once

#include <map>
#include <string>
#include <vector>

#include <yoke/kernel.hpp>
#include <yoke/runtime.hpp>

#include "array_argument.hpp"
#include "console.hpp"
#include "image_argument.hpp"
#include "run_request.hpp"

namespace yoke::cli {

/// By parameter name.
using Arrays = std::map<std::string, ArrayArgument>;
using Images = std::map<std::string, ImageArgument>;

/// A request's values, bound to its kernel's parameters.
struct LaunchArguments {
    Arrays arrays;  ///< These and the images are yet to be loaded.
    Images images;
    std::vector<Argument> list;  ///< By parameter.
};

/// Throws ArgumentError if a value is missing, or does not suit its parameter.
[[nodiscard]] LaunchArguments bind_arguments(const RunRequest& request, const Runtime& runtime,
                                             const Kernel& kernel, Console& console);

}  // namespace yoke::cli
