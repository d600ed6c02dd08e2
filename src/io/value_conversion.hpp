#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <variant>

#include "io/npy_header.hpp"

namespace yoke::io {

/// Whether it is bool, or an integer or real type that this machine has.
[[nodiscard]] bool is_number(const NpyType& type);

/// Converts values between two types that is_number(). Reals are rounded to the nearest. It stops
/// at a value that is out of range or would lose its fraction, and returns how many it converted.
[[nodiscard]] std::size_t convert_values(std::span<const std::byte> from, const NpyType& from_type,
                                         std::byte* to, const NpyType& to_type);

/// A number that was read from text.
using Value = std::variant<std::int64_t, std::uint64_t, double>;

/// Converts one value in the same way. False if the type cannot hold it.
[[nodiscard]] bool convert_value(Value value, std::byte* to, const NpyType& to_type);

/// The value at `bytes`, for messages.
[[nodiscard]] std::string format_value(const std::byte* bytes, const NpyType& type);

/// What a type holds, for messages: "whole numbers from 0 to 255".
[[nodiscard]] std::string describe_values(const NpyType& type);

}  // namespace yoke::io
