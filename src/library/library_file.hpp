#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <yoke/library.hpp>

#include "library/scan.hpp"
#include "program/source.hpp"

namespace yoke::detail {

/// What was added to a library, before any options apply.
struct LibraryText {
    std::filesystem::path path;
    std::string bytes{};
    std::string error{};  ///< Why it could not be read, or empty.
    bool is_on_disk = true;
};

/// One file of a library. It reads its includes at once, and is built only when it is asked for
/// what takes a build. Any thread may use it.
class LibraryFile {
public:
    struct Contents {
        std::vector<KernelInfo> kernels;  ///< With an error, only what the scan is sure of.
        std::string error;
    };

    LibraryFile(std::shared_ptr<Core> core, LibraryText text, const BuildOptions& options);

    [[nodiscard]] const LibraryText& text() const { return text_; }

    /// Whether offered() is sure to build nothing.
    [[nodiscard]] bool is_plain() const { return scan_.is_complete; }

    /// Its kernels, of which only the names and places count.
    [[nodiscard]] const std::vector<KernelInfo>& offered();
    [[nodiscard]] bool offers(std::string_view name);

    [[nodiscard]] const Contents& contents();

    /// Why it cannot be read, or cannot be built if only a build could tell its kernels.
    [[nodiscard]] std::string why_kernels_are_unknown();

    /// Throws BuildError, each time.
    [[nodiscard]] Program program();

private:
    std::shared_ptr<Core> core_;
    LibraryText text_;
    Source source_;
    Scan scan_;
    std::vector<KernelInfo> scanned_;

    std::mutex mutex_;  ///< Guards what follows, and is held through a build.
    std::string error_;
    std::optional<Contents> contents_;
    std::optional<Program> program_;
};

}  // namespace yoke::detail
