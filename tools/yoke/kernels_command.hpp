#pragma once

#include <iosfwd>
#include <optional>
#include <string>

#include <yoke/options.hpp>

#include "build_words.hpp"

namespace yoke::cli {

/// What `yoke kernels` is asked to do.
struct KernelsRequest {
    std::string folder;
    BuildWords build;
    std::optional<std::string> type;
    bool json = false;
};

/// `yoke kernels`: prints the kernels of a folder. Throws, after printing, if a file does not build
/// or two kernels share a name.
void list_kernels(const KernelsRequest& request, Options options, std::ostream& out);

}  // namespace yoke::cli
