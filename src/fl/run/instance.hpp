#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "fl/assets/random.hpp"
#include "fl/graph/graph_builder.hpp"
#include "fl/language/program.hpp"

namespace yoke::fl::detail {

/// Hands out a run's random streams in order.
class Streams {
public:
    explicit Streams(std::uint32_t seed) : seed_(seed) {}
    [[nodiscard]] Stream next() { return Stream::of(seed_, ++taken_); }

private:
    std::uint32_t seed_;
    std::uint32_t taken_ = 0;
};

/// The arrays that a run has read from files, so that a script which is entered many times decodes
/// each of them once.
using ArrayFiles = std::map<const Define*, ByteString>;

/// One entry into a script, with its buffers and its variables. It refers to its program.
class Instance {
public:
    Instance(const Program& program, TexturePtr input, Streams& streams,
             std::shared_ptr<ArrayFiles> files);

    [[nodiscard]] const Program& program() const { return *program_; }
    [[nodiscard]] const TexturePtr& input() const { return input_; }
    /// The input, and the defines' textures that have been filled.
    [[nodiscard]] std::vector<TexturePtr> textures() const;

    // These fill a define at its first use, and throw ScriptError at its place if they cannot.
    /// With no builder it is left blank.
    [[nodiscard]] const TexturePtr& texture(std::size_t define, GraphBuilder* builder);
    [[nodiscard]] const ByteString& array(std::size_t define);
    /// Bytes that no other entry shares, and that stay where they are.
    [[nodiscard]] ByteString& own_array(std::size_t define);
    [[nodiscard]] std::size_t length(std::size_t define);

    /// For a dry run, which skips a kernel that may have written to the array.
    void forget_elements(std::size_t define) { defines_[define].is_known = false; }
    [[nodiscard]] bool knows_elements(std::size_t define) const {
        return defines_[define].is_known;
    }

    /// What a `once` function or script gave; null before its first use.
    [[nodiscard]] TexturePtr& kept_result(const Operand& callable);

    /// The function's calls that have begun and not ended.
    [[nodiscard]] std::size_t& open_calls(std::size_t function) {
        return functions_[function].open_calls;
    }

    /// The function's local, or else the global; null if there is neither.
    [[nodiscard]] Decimal* variable(std::size_t function, std::string_view name);
    [[nodiscard]] Decimal& local(std::size_t function, std::string_view name) {
        return functions_[function].locals[name];
    }
    [[nodiscard]] Decimal& global(std::string_view name) { return globals_[name]; }

private:
    using Variables = std::map<std::string_view, Decimal>;
    struct DefineState {
        Stream stream;
        TexturePtr texture{};
        std::optional<ByteString> array{};
        bool is_known = true;
    };
    struct FunctionState {
        Variables locals;
        TexturePtr kept_result;
        std::size_t open_calls = 0;
    };

    [[nodiscard]] const ByteString& file_of(const Define& define);

    const Program* program_;
    std::shared_ptr<ArrayFiles> files_;
    TexturePtr input_;
    std::vector<DefineState> defines_;
    std::vector<FunctionState> functions_;
    Variables globals_;
};

/// Throws a ScriptError of one diagnostic.
[[noreturn]] void fail_at(Place place, std::string message);

}  // namespace yoke::fl::detail
