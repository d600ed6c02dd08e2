#pragma once

#include <cstddef>

namespace yoke::fl::detail::limits {

// For an entry script with all its includes and external scripts, or for one kernel file with its
// includes. A file counts each time that it is read.
inline constexpr std::size_t text_mebibytes = 4;
inline constexpr std::size_t text_bytes = text_mebibytes << 20;
inline constexpr std::size_t lines = 200'000;
inline constexpr std::size_t files = 1000;

inline constexpr std::size_t script_line_bytes = 16'384;  ///< With its joins and #typeN.
inline constexpr std::size_t include_depth = 32;
inline constexpr std::size_t script_depth = 32;
inline constexpr std::size_t conditional_depth = 64;
inline constexpr std::size_t parenthesis_depth = 64;
inline constexpr std::size_t subscript_depth = 16;

inline constexpr int array_length = 1 << 30;
inline constexpr int wave_window = 16;
inline constexpr int wave_side = 1024;

inline constexpr std::size_t diagnostics = 100;  ///< So many errors, and as many warnings.

}  // namespace yoke::fl::detail::limits
