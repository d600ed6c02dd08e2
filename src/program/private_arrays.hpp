#pragma once

#include <cstdint>
#include <string_view>

#include "program/parsed_text.hpp"

namespace yoke::detail {

/// The bytes of the private arrays that a kernel and its helpers declare, for when the analyser
/// cannot tell. It counts those whose lengths are numbers, and takes an
/// element of a type that it does not know for a byte.
[[nodiscard]] std::uint64_t declared_private_bytes(const ParsedText& text, std::string_view kernel);

}  // namespace yoke::detail
