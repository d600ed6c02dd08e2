#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "fl/language/diagnostics.hpp"
#include "fl/language/program.hpp"

namespace yoke::fl::detail {

/// The one namespace of a script's buffers, external scripts and functions.
class Names {
public:
    explicit Names(Diagnostics& diagnostics);

    /// Reports a name that is reserved or taken, which then keeps its meaning.
    void declare(const std::string& name, Operand::Kind kind, std::size_t index,
                 const Place& place);

    /// Gives each operand the meaning of its word, once all names are declared.
    void resolve(Instruction& instruction) const;

private:
    struct Meaning {
        Operand::Kind kind;
        std::size_t index = 0;
        std::string where{};  ///< "file:line".
    };

    [[nodiscard]] const Meaning* find(std::string_view name) const;
    void resolve(Operand& operand, const Instruction& instruction, std::size_t depth) const;
    void resolve_length(Operand& operand, const Instruction& instruction) const;
    void resolve_element(Operand& operand, const Instruction& instruction, std::size_t depth) const;

    Diagnostics& diagnostics_;
    std::map<std::string, Meaning, std::less<>> meanings_;
};

/// Such as "the texture 'wood'".
[[nodiscard]] std::string describe(const Operand& operand);

}  // namespace yoke::fl::detail
