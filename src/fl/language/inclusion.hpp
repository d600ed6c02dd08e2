#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace yoke::fl::detail {

/// A file with the arguments that it is included with.
struct Inclusion {
    /// The identity of the file, and then the arguments.
    using Key = std::vector<std::string>;

    explicit Inclusion(std::filesystem::path file, std::vector<std::string> given = {});

    /// From what follows `include`, in the file `includer`. Throws BuildError if no file is there.
    [[nodiscard]] static Inclusion find(std::string_view operands,
                                        const std::filesystem::path& includer);

    std::filesystem::path path;
    std::vector<std::string> arguments;
    Key key;
};

/// Throws BuildError if `next` is among the files that are open, the outermost first, and
/// OverLimit if they are too many.
void check_nesting(const std::vector<const Inclusion*>& open, const Inclusion& next);

}  // namespace yoke::fl::detail
