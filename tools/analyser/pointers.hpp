#pragma once

// Where pointers come from.

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include <llvm/IR/Instructions.h>

namespace yoke::analyser {

/// What a pointer may point into.
struct Origins {
    std::vector<unsigned> arrays;  ///< The numbers of global and constant pointer parameters.
    bool elsewhere = false;        ///< A variable, local memory, or null.
    bool untraced = false;         ///< It may have come from memory, an integer or a call.

    /// The array, if there is just one and nothing else.
    [[nodiscard]] std::optional<unsigned> only_array() const;
};

/// A place in a parameter that is passed by value.
struct Field {
    unsigned parameter = 0;
    std::uint32_t offset = 0;
};

class Pointers {
public:
    explicit Pointers(const llvm::Function& kernel);

    const Origins& origins(const llvm::Value& pointer);
    /// Whether a comparison of pointers is one of two places in the same array.
    bool within_one_array(const llvm::ICmpInst& comparison);
    /// What a load reads, if that is a fixed part of a struct parameter that is never written.
    [[nodiscard]] std::optional<Field> field(const llvm::LoadInst& load) const;

private:
    std::map<const llvm::Value*, Origins> origins_;
    std::vector<const llvm::Argument*> unwritten_structs_;
};

[[nodiscard]] bool is_array(const llvm::Value& value);

/// Whether all that a value does with its pointer operands is to give a pointer into one of them.
[[nodiscard]] bool derives_pointer(const llvm::Value& value);

}  // namespace yoke::analyser
