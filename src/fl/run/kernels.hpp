#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include <yoke/library.hpp>

#include "fl/graph/graph_builder.hpp"

namespace yoke::fl::detail {

/// A user's kernel, with FL's calling convention.
class CustomKernel {
public:
    /// Throws ArgumentError if a script could not call it.
    explicit CustomKernel(Kernel kernel);

    [[nodiscard]] const std::vector<Slot>& slots() const { return slots_; }
    [[nodiscard]] bool may_write(std::size_t slot) const;

    void run(GraphBuilder& builder, Texture& active, Mask mask,
             std::span<const Value> arguments) const;

private:
    Kernel kernel_;
    std::vector<Slot> slots_;
};

/// A runner's kernels, built in and custom. Any thread may use it.
class Kernels final : public KernelTable {
public:
    explicit Kernels(const Runtime& runtime) : library_(runtime, {.exact_rounding = true}) {}

    /// Has `load` add to the custom ones.
    void add(const std::function<void(Library&)>& load);

    [[nodiscard]] std::vector<std::vector<Slot>> forms(std::string_view name,
                                                       Dialect dialect) const override;
    [[nodiscard]] std::vector<std::string> names() const override;
    [[nodiscard]] std::vector<Duplicate> duplicates() const;

    /// Null if there is none. Throws Error if there is, but it cannot be used.
    [[nodiscard]] std::shared_ptr<const CustomKernel> custom(std::string_view name) const;
    /// Null likewise.
    [[nodiscard]] static const Builtin* builtin(std::string_view name, std::size_t arguments,
                                                Dialect dialect);

private:
    mutable std::mutex mutex_;
    Library library_;
    mutable std::map<std::string, std::shared_ptr<const CustomKernel>, std::less<>> looked_up_;
    mutable std::optional<std::vector<Duplicate>> duplicates_;
};

}  // namespace yoke::fl::detail
