#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "control_flow.hpp"
#include "ir.hpp"
#include "limits.hpp"
#include "nodes.hpp"
#include "pointers.hpp"

namespace yoke::analyser {

/// A condition that is true whenever some code runs.
struct Guard {
    NodeId node = Nodes::always;
    bool exact = true;  ///< The code also runs whenever it is true.
};

/// Turns a kernel's values, and the paths to its blocks, into nodes as they are asked for. The two
/// depend on each other: a branch tests a value, and a phi chooses by the path taken.
///
/// A node stands for what its instruction gave when it last ran. Conditions are ordered so that an
/// instruction is looked at only where it did run.
class Translator {
public:
    /// Only a kernel that has images has its floats followed.
    Translator(Nodes& nodes, const ControlFlow& flow, Pointers& pointers, bool has_images)
        : nodes_(nodes), flow_(flow), pointers_(pointers), has_images_(has_images) {}

    /// The lane's type must be one that node_bits() gives a width.
    NodeId value(Lane lane);
    RealId real(Lane lane);
    RealId real_of_integer(Lane lane, bool is_signed);
    Guard guard(Block block);
    detail::Loop loop(const llvm::Loop& loop);

    /// Gives a source to each unknown that has stood for a loop's variable so far.
    void follow_carried_values();

    /// Whether an expression uses what a loop that is not around `block` left behind.
    [[nodiscard]] bool uses_finished_loop(NodeId node, Block block) const;

private:
    /// Counts a level of recursion while it lives.
    class Descent {
    public:
        explicit Descent(Translator& translator) : levels_(++translator.levels_) {}
        Descent(const Descent&) = delete;
        Descent& operator=(const Descent&) = delete;
        ~Descent() { --levels_; }

        [[nodiscard]] bool is_too_deep() const { return levels_ > limits::chain; }

    private:
        std::size_t& levels_;
    };

    /// A loop's variable that is no recurrence, and its unknown.
    struct Carried {
        const llvm::PHINode* phi = nullptr;
        unsigned lane = 0;
        NodeId node = 0;
    };

    /// For each lane met so far, how far it is from a loop's phi.
    using Distances = std::map<Lane, std::optional<NodeId>>;

    // values.cpp. Nothing means unknown.
    std::optional<NodeId> translate(Lane lane);
    std::optional<NodeId> operation(const llvm::Instruction& instruction, Lane lane);
    std::optional<NodeId> conversion(const llvm::CastInst& cast, Lane lane);
    std::optional<NodeId> comparison(const llvm::ICmpInst& compare, Lane lane);
    std::optional<NodeId> call(const llvm::CallInst& call, Lane lane);
    std::optional<NodeId> parameter(Field field, Lane lane);
    std::optional<NodeId> loaded(const llvm::Use& pointer, Lane lane);
    NodeId displacement(const llvm::GetElementPtrInst& address);

    // real_values.cpp
    RealId translate_real(Lane lane);
    RealId real_call(Lane lane);
    RealId real_parameter(Field field, Lane lane);
    /// An integer that is converted from a float: by a cast, or by the built-in of that name.
    std::optional<NodeId> rounded(Lane integer, std::string_view conversion = {});

    // paths.cpp
    NodeId edge(Block from, Block to);
    Guard arrival(Block from, Block to);
    Guard step(Block block);
    NodeId merge(const llvm::PHINode& phi, unsigned lane);
    NodeId repeated(const llvm::PHINode& phi, unsigned lane);

    // recurrences.cpp
    std::optional<NodeId> recurrence(const llvm::PHINode& phi, unsigned lane);
    std::optional<NodeId> distance(Lane lane, const llvm::Loop& loop, unsigned bits,
                                   Distances& known);
    std::optional<NodeId> measure(Lane lane, const llvm::Loop& loop, unsigned bits,
                                  Distances& known);
    bool is_invariant(const llvm::Value& value, const llvm::Loop& loop);

    Nodes& nodes_;
    const ControlFlow& flow_;
    Pointers& pointers_;
    bool has_images_;
    std::map<Lane, NodeId> values_;
    std::map<Lane, RealId> reals_;
    std::map<Block, Guard> steps_;
    std::map<Block, Guard> guards_;
    std::map<std::pair<const llvm::Value*, const llvm::Loop*>, bool> invariants_;
    std::vector<Carried> carried_;
    std::size_t levels_ = 0;
};

}  // namespace yoke::analyser
