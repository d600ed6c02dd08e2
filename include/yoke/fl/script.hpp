#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <yoke/error.hpp>

namespace yoke::fl {

namespace detail {
struct Program;
}

struct Place {
    std::string file;
    std::size_t line = 0;    ///< From 1. Zero for the file as a whole.
    std::size_t column = 0;  ///< From 1, in bytes.
    std::string source_line;
};

struct Diagnostic {
    Place place;
    std::string message;
    bool is_warning = false;

    /// "file:line:column: error: message", then the line, and a mark under the column.
    [[nodiscard]] std::string text() const;
};

/// A script that cannot run, or that failed as it ran. The message has all of its errors.
class ScriptError : public Error {
public:
    explicit ScriptError(std::vector<Diagnostic> diagnostics);

    [[nodiscard]] const std::vector<Diagnostic>& diagnostics() const { return *diagnostics_; }

private:
    std::shared_ptr<const std::vector<Diagnostic>> diagnostics_;
};

enum class Dialect : std::uint8_t { older, newer };

struct ParseOptions {
    std::vector<std::string> symbols{};  ///< Defined for the entry script's preprocessor.
    std::optional<Dialect> dialect{};    ///< By default, each script is judged by its words.
};

/// An instruction as it was written, for a host's own checks.
struct Statement {
    std::string function;
    std::string name;
    std::vector<std::string> arguments;
    Place place;
};

/// A parsed script, with its includes and its external scripts. It is a shared handle to something
/// that never changes. Parsing does not throw for a script's faults: Runner::check() gives them
/// all.
class Script {
public:
    [[nodiscard]] static Script load(const std::filesystem::path& path,
                                     const ParseOptions& options = {});

    /// As if a file of that name held the text.
    [[nodiscard]] static Script parse(std::string_view text,
                                      const std::filesystem::path& name = "<script>",
                                      const ParseOptions& options = {});

    // There is no move, so it is never a handle to nothing.
    Script(const Script&) = default;
    Script& operator=(const Script&) = default;

    /// Those of external scripts too.
    [[nodiscard]] std::vector<Statement> statements() const;

    /// What a Result will have: the entry script's textures, `in` first; and its arrays.
    [[nodiscard]] std::vector<std::string> texture_names() const;
    [[nodiscard]] std::vector<std::string> array_names() const;

private:
    friend class Runner;
    explicit Script(std::shared_ptr<const detail::Program> program)
        : program_(std::move(program)) {}

    std::shared_ptr<const detail::Program> program_;
};

}  // namespace yoke::fl
