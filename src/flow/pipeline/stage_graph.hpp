#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <yoke/pipeline.hpp>

#include "prepare/bound_launch.hpp"

namespace yoke::detail {

/// A pipeline's stages, once they are known to fit together.
class StageGraph {
public:
    struct Stage {
        std::string name;
        std::vector<BoundLaunch> steps{};
        std::vector<BoundLaunch> initialisers{};
        std::vector<std::size_t> finished{};  ///< The outputs that no later stage writes.
    };

    /// Throws ArgumentError.
    explicit StageGraph(std::span<const StagePlan> plans);

    [[nodiscard]] const std::shared_ptr<Core>& core() const { return core_; }
    [[nodiscard]] const std::vector<Stage>& stages() const { return stages_; }
    [[nodiscard]] const std::vector<std::shared_ptr<const Port>>& ports() const { return ports_; }

    /// Its place in ports(). Throws ArgumentError if no stage has it.
    [[nodiscard]] std::size_t index_of(const Port& port) const;

    /// Each stage's steps for one item, whose arrays and values are in the order of ports().
    /// Throws ArgumentError if a value does not suit a launch.
    [[nodiscard]] std::vector<std::vector<BoundLaunch>> steps_for(
        const ItemContents& contents) const;

    /// Whether a kernel may write an input, through a pointer that it declares const. Items share
    /// their inputs, so each must then run on a copy.
    [[nodiscard]] bool may_write_input(std::size_t port) const { return written_inputs_[port]; }

    /// How often a stage has other devices than the one before it.
    [[nodiscard]] std::size_t device_changes() const;

private:
    class Checker;

    [[nodiscard]] BoundLaunch for_item(const BoundLaunch& step, const ItemContents& contents) const;
    [[nodiscard]] BoundLaunch adopt(const StagePlan& plan, const StagePlan::Launch& launch);

    std::shared_ptr<Core> core_;
    std::vector<Stage> stages_;
    std::vector<std::shared_ptr<const Port>> ports_;
    std::vector<bool> written_inputs_;  ///< By port.
};

/// Calls `action`, and names the stage in an ArgumentError that it throws.
void in_stage(const std::string& stage, const std::function<void()>& action);

}  // namespace yoke::detail
