#include "vendors_folder.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <fstream>
#include <functional>

#include <fmt/core.h>

#include <yoke/error.hpp>

#include "io/output_file.hpp"

namespace yoke::cli {
namespace {

/// An installation may have been moved, so it is looked for from the command.
std::filesystem::path find_driver(const std::string& file) {
    const std::filesystem::path bin = std::filesystem::read_symlink("/proc/self/exe").parent_path();
    for (const char* const folder : {YOKE_LIBRARIES_FROM_COMMAND, "../lib"}) {
        std::filesystem::path library = (bin / folder / file).lexically_normal();
        if (std::filesystem::exists(library)) return library;
    }
    throw Error(fmt::format("{} is not installed with this command", file));
}

bool names_library(const std::filesystem::path& folder, const std::filesystem::path& library) {
    std::string line;
    std::getline(std::ifstream(folder / "yoke.icd"), line);
    std::error_code ignored;
    return std::filesystem::equivalent(line, library, ignored);
}

}  // namespace

std::filesystem::path private_folder() {
    std::filesystem::path folder = std::filesystem::absolute(
        std::filesystem::temp_directory_path() / fmt::format("yoke-{}", geteuid()));
    mkdir(folder.c_str(), S_IRWXU);
    struct stat found {};
    if (lstat(folder.c_str(), &found) != 0 || !S_ISDIR(found.st_mode) ||
        found.st_uid != geteuid() || (found.st_mode & (S_IWGRP | S_IWOTH)) != 0)
        throw Error(fmt::format("{} is no folder of this user's alone; remove it, or set TMPDIR",
                                folder.string()));
    return folder;
}

std::filesystem::path vendors_folder_for(const std::string& driver) {
    const std::filesystem::path library = find_driver(fmt::format("lib{}.so", driver));
    std::filesystem::path folder = library.parent_path() / "yoke" / driver;
    if (names_library(folder, library)) return folder;

    // An .icd file has an absolute path, so one that has been moved needs another.
    folder = private_folder() / fmt::format("vendors-{:x}", std::hash<std::string>()(library));
    if (names_library(folder, library)) return folder;
    std::filesystem::create_directory(folder);
    io::OutputFile file(folder / "yoke.icd");
    file.write(library.string() + '\n');
    file.commit();
    return folder;
}

}  // namespace yoke::cli
