#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <yoke/fl/image.hpp>
#include <yoke/fl/script.hpp>

namespace yoke::cli {

/// The command line of any `yoke fl` command, as it was typed.
struct FlWords {
    std::string script;
    std::vector<std::string> kernels;
    std::vector<std::string> symbols;
    std::optional<std::string> dialect;
    std::optional<std::string> input;
    std::optional<std::string> size;
    std::string output;
    std::vector<std::string> saves;
    std::string seed = "0";
    bool no_fuse = false;
    bool print_kernels = false;
};

struct NamedOutput {
    std::string name;
    std::filesystem::path path;
    bool is_array = false;  ///< As the file's name implies.
};

/// What `yoke fl run` reads and writes.
struct FlFiles {
    std::optional<std::filesystem::path> input;
    bool is_folder = false;
    fl::Size size;  ///< Where there is no input.
    std::filesystem::path output;
    std::vector<NamedOutput> saves;

    [[nodiscard]] std::vector<std::filesystem::path> outputs() const;
};

// These throw UsageError.
[[nodiscard]] fl::ParseOptions parse_script_options(const FlWords& words);
[[nodiscard]] FlFiles parse_files(const FlWords& words);
[[nodiscard]] std::uint32_t parse_seed(const FlWords& words);

}  // namespace yoke::cli
