#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <vector>

#include <yoke/fl/runner.hpp>

#include "console.hpp"

namespace yoke::cli {

/// Reads an input of a script, and warns if that loses precision.
[[nodiscard]] fl::Image load_input(const std::filesystem::path& path, Console& console);

/// The images of one folder, each with a PNG of its name in another.
class Batch {
public:
    /// Writes nothing. Throws if there is no image, or an output would replace an input or another
    /// output.
    Batch(const std::filesystem::path& inputs, std::filesystem::path outputs);

    /// Calls `compute` for each image in order of name, on this thread, while other threads decode
    /// the next few and encode the last few. It reports an image that fails and goes on, and then
    /// throws at the end.
    void run(const std::function<fl::Result(const fl::Image&)>& compute, Console& console) const;

private:
    struct Item {
        std::filesystem::path input;
        std::filesystem::path output;
    };

    [[nodiscard]] std::size_t images_per_stage() const;

    std::filesystem::path folder_;
    std::vector<Item> items_;
};

}  // namespace yoke::cli
