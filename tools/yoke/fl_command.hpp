#pragma once

#include <yoke/options.hpp>

#include "fl_request.hpp"

namespace yoke::cli {

/// `yoke fl run`: runs a script on one image, on zeros, or on each image of a folder.
void run_script(const FlWords& words, const Options& options);

/// `yoke fl check`: reports all of a script's warnings and errors, and throws if it has an error.
void check_script(const FlWords& words, const Options& options);

/// `yoke fl instructions`: prints what scripts may use.
void list_instructions(const FlWords& words, const Options& options);

}  // namespace yoke::cli
