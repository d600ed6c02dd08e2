#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "io/npy.hpp"

namespace yoke::io {

/// Opens one array of an archive from numpy.savez() or savez_compressed(). An archive of a single
/// array needs no key. Only the array's header is inflated here. Throws FileError.
[[nodiscard]] NpyReader open_npz(const std::filesystem::path& path,
                                 const std::optional<std::string>& key = {});

}  // namespace yoke::io
