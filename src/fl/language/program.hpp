#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <yoke/fl/script.hpp>

#include "fl/language/decimal.hpp"

namespace yoke::fl::detail {

struct Program;

struct Operand {
    enum class Kind : std::uint8_t {
        literal,
        variable,
        length,   ///< ~array
        element,  ///< array[subscript]
        input,    ///< in
        current,
        texture,
        array,
        function,
        script,
    };

    Kind kind = Kind::variable;
    std::string word;  ///< As it was written; a variable's name.
    std::size_t column = 0;
    Decimal number{};
    std::size_t index = 0;  ///< Among the program's functions if it is one, and else its defines.
    std::shared_ptr<const Operand> subscript{};
    /// Its line, if `__` joined that to its instruction's.
    std::shared_ptr<const Place> joined_line{};

    [[nodiscard]] bool is_number() const { return kind <= Kind::element; }
    [[nodiscard]] bool is_callable() const { return kind >= Kind::function; }
};

struct Instruction {
    /// One for each instruction of control. Any other name is a kernel's.
    enum class Opcode : std::uint8_t {
        kernel,
        setactive,
        jmp,
        blt,
        ble,
        bgt,
        bge,
        def,
        gdef,
        inc,
        dec,
        multiply,
        divide,
        arrset,
        rnd,
        urnd,
        arrange,
        print,
    };

    Opcode opcode = Opcode::kernel;
    std::string name;
    std::vector<Operand> operands;
    Place place;

    [[nodiscard]] Place place_of(const Operand& operand) const {
        Place found = operand.joined_line ? *operand.joined_line : place;
        found.column = operand.column;
        return found;
    }
};

struct Modifiers {
    bool readonly = false;
    bool nojump = false;
    bool nocall = false;
    bool once = false;
};

struct Function {
    std::string name;
    Modifiers modifiers;
    std::vector<Instruction> body;
    Place place;
};

struct WaveSettings {
    int n = 0;
    int width = 0;
    int height = 0;
    bool periodic_input = false;
    bool periodic_output = false;
    int symmetry = 1;
    int ground = 0;
    int limit = 0;
    bool retries = false;  ///< wfcf
};

struct Define {
    enum class Kind : std::uint8_t { texture, array, script };
    enum class Source : std::uint8_t { empty, rnd, urnd, image, csv, wave, script };

    std::string name;
    Kind kind = Kind::texture;
    Source source = Source::empty;
    Modifiers modifiers;
    std::size_t length = 0;        ///< Of an array that is empty or random.
    std::filesystem::path path{};  ///< As it was found.
    WaveSettings wave{};
    std::shared_ptr<const Program> script{};
    Place place;
};

/// One script with its includes, and its names resolved.
struct Program {
    std::string file;
    Dialect dialect = Dialect::newer;
    std::vector<Define> defines;  ///< In source order.
    std::vector<Function> functions;
    std::optional<std::size_t> main;
    bool is_whole = true;  ///< If not, reading it was given up, and an error says why.
    /// Of reading and parsing it. The entry script has those of its external scripts too.
    std::vector<Diagnostic> diagnostics;
};

}  // namespace yoke::fl::detail
