#pragma once

// What defines are filled from, on the host. All throw Error with a message that names the cause.

#include <cstdint>
#include <filesystem>
#include <vector>

#include <yoke/fl/image.hpp>

#include "fl/assets/random.hpp"
#include "fl/language/program.hpp"

namespace yoke::fl::detail {

/// Throws ArgumentError if it is empty, or past Size's limits.
void require_usable(Size size);

[[nodiscard]] Image resized(Image image, Size size);
[[nodiscard]] std::vector<std::uint8_t> load_csv(const std::filesystem::path& path);

/// A warning for each image of a script, or of one that it runs, that has more than 8 bits a
/// sample.
[[nodiscard]] std::vector<Diagnostic> check_image_depths(const Program& program);

/// Wave function collapse, at the size in its settings.
[[nodiscard]] Image collapse_wave(const Image& sample, const WaveSettings& settings, Stream stream);

}  // namespace yoke::fl::detail
