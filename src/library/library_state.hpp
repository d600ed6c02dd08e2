#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <yoke/library.hpp>

#include "library/library_file.hpp"

namespace yoke::detail {

/// What all handles to one library share. Any thread may use it.
class LibraryState {
public:
    /// Throws ArgumentError for bad options.
    LibraryState(std::shared_ptr<Core> core, BuildOptions options);

    [[nodiscard]] const BuildOptions& options() const { return options_; }

    /// The same texts, under other options.
    [[nodiscard]] std::shared_ptr<LibraryState> with(BuildOptions options) const;

    /// Other threads see all of them, or none.
    void add(std::vector<LibraryText> texts);

    [[nodiscard]] std::optional<Kernel> find(std::string_view name) const;

    /// Throws for a name that find() does not know.
    [[noreturn]] void refuse(std::string_view name) const;

    /// As far as it takes to tell names and places: the kernels need have no parameters, and those
    /// of files that do not build are among them.
    [[nodiscard]] LibraryListing list_names() const;
    [[nodiscard]] LibraryListing list() const;

private:
    using Files = std::vector<std::shared_ptr<LibraryFile>>;

    [[nodiscard]] Files files() const;

    std::shared_ptr<Core> core_;
    BuildOptions options_;
    mutable std::mutex mutex_;  ///< Guards the list, and is never held through a build.
    Files files_;
};

}  // namespace yoke::detail
