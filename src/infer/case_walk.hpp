#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "infer/evaluator.hpp"

namespace yoke::detail {

/// Goes through the ways in which some items can make some accesses. Their guards form a tree of
/// conditions, so a condition that many of them start with is evaluated once for all.
class CaseWalk {
public:
    /// Is given the position of an access, an evaluator that has assumed one case, and the address.
    /// Whatever else it evaluates may split the case.
    using Visit = std::function<void(std::size_t, Evaluator&, const Linear&)>;

    CaseWalk(const KernelSummary& kernel, std::span<const Access* const> accesses);

    // These pass over accesses that are done, and throw Budget::Exhausted.

    /// Visits each case. It gives up on an access that has too many, which is then not done.
    void by_cases(const Evaluation& evaluation, const Piece& items, const Visit& visit);
    /// Visits one case that covers all those of an access, unless it is plain that it has none.
    void roughly(const Evaluation& evaluation, const Piece& items, const Visit& visit);

    /// Whether the cases that one walk visited cover the access.
    [[nodiscard]] bool is_done(std::size_t access) const { return leaves_[access].is_done; }

private:
    static constexpr std::size_t no_index = ~std::size_t{0};

    /// One more condition, for the accesses below it. Children and accesses are linked lists.
    struct Step {
        NodeId condition = 0;
        bool wanted = true;
        std::size_t parent = no_index;
        std::size_t depth = 0;
        std::size_t first_child = no_index;
        std::size_t next = no_index;
        std::size_t first_leaf = no_index;
        std::size_t runs = 0;
        bool is_needed = false;
    };

    struct Leaf {
        const Access* access = nullptr;
        std::size_t step = 0;
        std::size_t next = no_index;
        std::size_t runs = 0;
        bool is_done = false;
    };

    struct Walk {
        Evaluator& evaluator;
        const Visit& visit;
        bool by_cases;
    };

    std::size_t step_after(std::size_t parent, NodeId condition, bool wanted);
    void walk_once(const Evaluation& evaluation, const Piece& items, const Visit& visit,
                   bool by_cases);
    void walk(const Evaluation& evaluation, const Piece& items, const Visit& visit, bool by_cases);
    void descend(const Walk& walk, std::size_t step, bool is_last);
    template <class Run>
    static bool each_path(const Walk& walk, std::size_t& runs, std::size_t max_runs, Run run);

    const KernelSummary& kernel_;
    std::vector<Step> steps_{Step{}};
    std::vector<Leaf> leaves_;
    UndoMap<std::size_t> known_steps_;  ///< By a parent and a condition.
};

}  // namespace yoke::detail
