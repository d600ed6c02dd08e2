#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <yoke/argument.hpp>
#include <yoke/program.hpp>
#include <yoke/range.hpp>

#include "build_words.hpp"
#include "image_words.hpp"
#include "numbers.hpp"

namespace yoke::cli {

/// The words of `yoke run`, sorted by flag but not yet understood.
struct RunWords {
    std::string file;
    std::string kernel;
    std::vector<std::string> arguments;
    std::string global;
    std::optional<std::string> local;
    std::optional<std::string> offset;
    bool round_up = false;
    BuildWords build;
    std::vector<std::string> accesses;
    std::vector<std::string> saves;
    std::string repeat = "1";
    std::optional<std::string> report;
};

/// One for a scalar, or a vector's components.
using Numbers = std::vector<Number>;

struct DataFile {
    std::filesystem::path path;
    std::optional<std::string> key{};  ///< Of an array in an .npz archive.
};

struct Zeros {
    std::vector<std::uint64_t> shape;  ///< Rows first. Its product fits 64 bits.
};

struct Null {};

struct LocalElements {
    std::uint64_t count = 0;
};

/// Puts a declared footprint on an array.
using Access = std::function<Argument(Argument)>;

/// All that the command line says of one parameter.
struct ArgumentRequest {
    std::variant<Numbers, DataFile, Zeros, Null, LocalElements, Sampler> value;
    std::optional<FormatChoice> format{};  ///< For an image parameter.
    Access access{};                       ///< Empty if none was declared.
    std::vector<std::filesystem::path> saves{};

    [[nodiscard]] bool is_array() const {
        return std::holds_alternative<DataFile>(value) || std::holds_alternative<Zeros>(value);
    }
};

/// What `yoke run` is asked to do.
struct RunRequest {
    std::filesystem::path file;
    std::string kernel;
    BuildOptions build;
    Range range;
    std::map<std::string, ArgumentRequest> arguments;  ///< By parameter name.
    std::uint64_t repeat = 1;
    std::optional<std::filesystem::path> report;

    /// Every file to be written.
    [[nodiscard]] std::vector<std::filesystem::path> outputs() const;
};

/// Throws UsageError. It opens no file.
[[nodiscard]] RunRequest parse_run_request(const RunWords& words);

}  // namespace yoke::cli
