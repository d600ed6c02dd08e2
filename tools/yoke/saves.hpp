#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "console.hpp"
#include "io/output_file.hpp"
#include "launch_arguments.hpp"
#include "run_request.hpp"

namespace yoke::cli {

/// One --save of `yoke run`.
struct Save {
    std::filesystem::path path;
    AnyArray array;
    io::NpyLayout layout;
    std::optional<Picture> picture{};  ///< Unset for .npy.

    void write(io::OutputFile& file, Console& console) const;
};

/// Throws FileError for an array that cannot be saved in the format that is asked for.
[[nodiscard]] std::vector<Save> plan_saves(const RunRequest& request,
                                           const LaunchArguments& arguments);

}  // namespace yoke::cli
