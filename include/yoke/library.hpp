#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <yoke/element.hpp>
#include <yoke/kernel.hpp>
#include <yoke/program.hpp>

namespace yoke {

class Runtime;

namespace detail {
class LibraryState;
}

/// Where a kernel is defined: the line of its name, or of the macro call that makes it.
struct SourcePlace {
    std::string file;
    std::size_t line = 0;  ///< From 1. Zero if it cannot be told.

    /// "file:line".
    [[nodiscard]] std::string text() const;

    friend bool operator==(const SourcePlace&, const SourcePlace&) = default;
};

struct KernelInfo {
    std::string name;
    SourcePlace place;
    std::vector<Parameter> parameters;  ///< In order of position.
    std::string refusal;                ///< Why yoke cannot launch it, or empty.
};

/// Two kernels of one name.
struct Duplicate {
    std::string name;
    SourcePlace used;
    SourcePlace ignored;

    /// A sentence that gives both places.
    [[nodiscard]] std::string text() const;
};

/// A file that cannot be read or built.
struct FileError {
    std::string file;
    std::string message;  ///< It names the file, and holds each failing device's log.
};

/// All that a Library holds.
struct LibraryListing {
    std::vector<KernelInfo> kernels;  ///< Of the files that build, in alphabetical order.
    std::vector<Duplicate> duplicates;
    std::vector<FileError> errors;

    /// Throws one BuildError for all the errors and duplicates, if there are any.
    void throw_if_errors() const;
};

/// Files of kernels, which are looked up by name. Each file is a program of its own, and is built
/// when it is first needed. Of two kernels with one name, the one that was added first is used.
///
///     yoke::Library library(rt);
///     library.add_folder("kernels");
///     yoke::Kernel blur = library.kernel("blur");
///
/// It is a shared handle, which any thread may use.
class Library {
public:
    /// A handle to nothing, to be assigned later.
    Library() = default;

    /// An empty library. Throws ArgumentError for bad options.
    explicit Library(const Runtime& runtime, const BuildOptions& options = {});

    /// Reads every `*.cl` in and under the folder that is not hidden, in sorted path order.
    /// Throws BuildError if the folder cannot be read. A file that cannot is left to list().
    Library& add_folder(const std::filesystem::path& folder);

    /// Throws BuildError if it cannot be read.
    Library& add_file(const std::filesystem::path& file);

    /// Adds text as if a file of that name held it: messages give the name, and its folder is
    /// searched for includes.
    Library& add_source(std::string_view text, const std::filesystem::path& name = "<source>");

    /// A new library of the files so far, in which the macro T is one of element_types(). T_SCALAR,
    /// T_WIDTH, T_MAX and T_CONVERT go with it. Throws ArgumentError for any other type.
    [[nodiscard]] Library for_type(ElementType type, const std::string& macro = "T") const;
    template <class T>
    [[nodiscard]] Library for_type(const std::string& macro = "T") const {
        return for_type(ElementType::of<T>(), macro);
    }

    /// Throws ArgumentError, with the nearest name, if there is no such kernel, and BuildError if
    /// its file does not build.
    [[nodiscard]] Kernel kernel(std::string_view name) const;

    /// As kernel(), but nothing if there is no such kernel.
    [[nodiscard]] std::optional<Kernel> find(std::string_view name) const;

    /// In alphabetical order. Like duplicates(), it builds only the files in which macros or
    /// conditionals decide what kernels there are, and only if the cache has not seen them.
    [[nodiscard]] std::vector<std::string> kernel_names() const;
    [[nodiscard]] std::vector<Duplicate> duplicates() const;

    /// Builds every file that the cache has not seen.
    [[nodiscard]] LibraryListing list() const;

private:
    std::shared_ptr<detail::LibraryState> state_;
};

/// The functions that `source` defines with this return type, in order, each once. If there are
/// `prefixes`, one must be among the words before the name. Macros and includes are not expanded,
/// and of conditionals only `#if 0` is obeyed.
///
///     yoke::find_functions(source, "void", {"kernel", "__kernel"});
[[nodiscard]] std::vector<std::string> find_functions(
    std::string_view source, std::string_view return_type,
    const std::vector<std::string>& prefixes = {});

/// The integer types, float and double, each in widths 1, 2, 3, 4, 8 and 16.
[[nodiscard]] const std::vector<ElementType>& element_types();

/// The one with a name such as "uchar4", if any.
[[nodiscard]] std::optional<ElementType> parse_element_type(std::string_view name);

/// The largest finite value of its scalar. Throws ArgumentError if it is none of element_types().
[[nodiscard]] long double maximum_of(ElementType type);

}  // namespace yoke
