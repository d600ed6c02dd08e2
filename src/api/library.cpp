#include <yoke/library.hpp>

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include <yoke/error.hpp>

#include "library/element_types.hpp"
#include "library/folder.hpp"
#include "library/library_state.hpp"
#include "program/functions.hpp"
#include "program/outline.hpp"
#include "program/text_file.hpp"
#include "runtime/api_scope.hpp"
#include "support/internals.hpp"
#include "support/text.hpp"

namespace yoke {
namespace {

using namespace detail;

LibraryState& checked(const std::shared_ptr<LibraryState>& state) {
    if (!state) throw ArgumentError("this Library is a handle to nothing; make it from a Runtime");
    return *state;
}

LibraryText read_entry(const FolderEntry& entry) {
    if (!entry.error.empty()) return {.path = entry.path, .error = entry.error};
    try {
        return {.path = entry.path, .bytes = read_file(entry.path)};
    } catch (const BuildError& error) {
        return {.path = entry.path, .error = error.what()};
    }
}

}  // namespace

std::string SourcePlace::text() const {
    return line == 0 ? file : fmt::format("{}:{}", file, line);
}

std::string Duplicate::text() const {
    return fmt::format("kernel '{}' is defined at {} and again at {}; the first is used", name,
                       used.text(), ignored.text());
}

void LibraryListing::throw_if_errors() const {
    std::vector<std::string> problems;
    problems.reserve(errors.size() + duplicates.size());
    for (const FileError& error : errors) problems.push_back(error.message);
    for (const Duplicate& duplicate : duplicates) problems.push_back(duplicate.text());
    if (problems.empty()) return;
    if (problems.size() > 1) {
        problems.insert(problems.begin(),
                        fmt::format("the library has {} problems:", problems.size()));
    }
    throw BuildError(join(problems, "\n\n"));
}

Library::Library(const Runtime& runtime, const BuildOptions& options)
    : state_(make_fork_safe<LibraryState>(Internals::shared_core(runtime), options)) {}

Library& Library::add_folder(const std::filesystem::path& folder) {
    std::vector<LibraryText> texts;
    for (const FolderEntry& entry : kernel_files(folder)) texts.push_back(read_entry(entry));
    checked(state_).add(std::move(texts));
    return *this;
}

Library& Library::add_file(const std::filesystem::path& file) {
    checked(state_).add({{.path = file, .bytes = normalised(read_file(file), file.string())}});
    return *this;
}

Library& Library::add_source(std::string_view text, const std::filesystem::path& name) {
    checked(state_).add({{.path = name, .bytes = std::string(text), .is_on_disk = false}});
    return *this;
}

Library Library::for_type(ElementType type, const std::string& macro) const {
    BuildOptions options = checked(state_).options();
    for (const auto& [name, value] : type_macros(type, macro)) options.defines[name] = value;
    Library typed;
    typed.state_ = state_->with(std::move(options));
    return typed;
}

Kernel Library::kernel(std::string_view name) const {
    const std::optional<Kernel> found = find(name);
    if (!found) state_->refuse(name);
    return *found;
}

std::optional<Kernel> Library::find(std::string_view name) const {
    const ApiScope scope;
    return checked(state_).find(name);
}

std::vector<std::string> Library::kernel_names() const {
    const ApiScope scope;
    const std::vector<KernelInfo> kernels = checked(state_).list_names().kernels;
    std::vector<std::string> names(kernels.size());
    std::ranges::transform(kernels, names.begin(), &KernelInfo::name);
    return names;
}

std::vector<Duplicate> Library::duplicates() const {
    const ApiScope scope;
    return checked(state_).list_names().duplicates;
}

LibraryListing Library::list() const {
    const ApiScope scope;
    return checked(state_).list();
}

std::vector<std::string> find_functions(std::string_view source, std::string_view return_type,
                                        const std::vector<std::string>& prefixes) {
    const Outline type(return_type);
    if (type.code.empty()) {
        throw ArgumentError("find_functions() needs a return type, such as \"void\"");
    }
    std::vector<std::string> names;
    const Outline outline(normalised(source, "<source>"));
    for (const Function& function : functions_in(outline.code)) {
        const bool has_prefix =
            prefixes.empty() ||
            std::ranges::find_first_of(function.specifiers, prefixes) != function.specifiers.end();
        if (has_prefix && function.returns(type.code) &&
            std::ranges::count(names, function.name) == 0) {
            names.emplace_back(function.name);
        }
    }
    return names;
}

}  // namespace yoke
