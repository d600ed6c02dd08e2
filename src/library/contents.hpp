#pragma once

#include <string_view>
#include <vector>

#include <yoke/library.hpp>

#include "library/scan.hpp"
#include "program/signature.hpp"
#include "program/source.hpp"

namespace yoke::detail {

struct Core;

/// What the cache keeps of a program's kernels.
struct ListingEntry {
    Signatures signatures;
    KernelLines lines;
};

/// Throws Error if the text is no such entry.
[[nodiscard]] ListingEntry parse_listing(std::string_view text);

/// A program's kernels as the runtime's devices see them, in alphabetical order. They come from an
/// entry of the cache, with no call to a driver, or else from a build. Throws BuildError.
[[nodiscard]] std::vector<KernelInfo> read_contents(const Core& core, const Source& source,
                                                    const Scan& scan);

/// The kernels that the scan is sure of, with only their names and places.
[[nodiscard]] std::vector<KernelInfo> scanned_contents(const Source& source, const Scan& scan);

}  // namespace yoke::detail
