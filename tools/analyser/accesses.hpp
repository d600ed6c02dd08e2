#pragma once

#include <vector>

#include "infer/summary.hpp"
#include "translator.hpp"

namespace yoke::analyser {

/// An access, with the instruction that makes it.
struct Site {
    detail::Access access;
    const llvm::Instruction* instruction = nullptr;
    /// Whenever the instruction runs, it reads or writes (not both) all of those bytes.
    bool plain = false;
    NodeId condition = Nodes::always;  ///< The part of its guard that is no branch.
};

/// Accounts for every use of every image, and of every pointer into an array. A use that is not
/// understood becomes an access to anywhere in the array.
[[nodiscard]] std::vector<Site> find_accesses(const ControlFlow& flow, Pointers& pointers,
                                              Translator& translator, Nodes& nodes);

}  // namespace yoke::analyser
