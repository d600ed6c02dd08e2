#pragma once

#include <atomic>
#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "program/built_program.hpp"
#include "program/kernel_features.hpp"
#include "program/rewrite.hpp"
#include "program/run_encoder.hpp"
#include "support/lru_cache.hpp"

namespace yoke::detail {

/// The variants of one kernel that its launches have needed. Any thread may use it.
class KernelBuilds {
public:
    KernelBuilds(BuiltProgram& program, std::string_view kernel, const KernelFeatures& features,
                 PackingRewrite pack = {});

    /// For a RunEncoder.
    [[nodiscard]] RangeUse range_use() const {
        RangeUse use = use_;
        use.takes_arguments = takes_arguments_.load(std::memory_order_relaxed);
        return use;
    }

    /// Whether its text can be rebased. The result may still fail to build.
    [[nodiscard]] bool can_rebase() const;
    [[nodiscard]] bool has_pointers() const { return !pointers_.empty(); }
    /// See add_image_windows().
    [[nodiscard]] bool takes_image_windows(std::size_t device);

    /// Why those parameters cannot take packed buffers on a device, or empty if it seems they can.
    /// The first call for them runs the analyser.
    [[nodiscard]] std::string packing_obstacle(std::size_t device, std::uint64_t parameters);

    /// Null if it has not been built, which may be so of the default variant too. It never waits
    /// for a compiler.
    [[nodiscard]] std::shared_ptr<const Build> find(std::size_t device, const Variant& variant);

    /// Builds it if need be, and throws BuildError. Null if the kernel proves not to take hidden
    /// arguments. range_use() has then changed, and a new RunEncoder names another variant.
    [[nodiscard]] std::shared_ptr<const Build> build(std::size_t device, const Variant& variant);

private:
    struct VariantHash {
        std::size_t operator()(const Variant& variant) const {
            return product(variant.size) ^ variant.offset[0] ^ (variant.rebased ? 1U : 0U);
        }
    };
    /// Only a variant that has the range compiled in needs more than a few.
    using Variants = LruCache<Variant, std::shared_ptr<const Build>, 64, VariantHash>;

    [[nodiscard]] std::string text_of(const ParsedText& text, const Variant& variant) const;
    [[nodiscard]] std::shared_ptr<const Build> compile_from(const ParsedText& text,
                                                            std::size_t device,
                                                            const Variant& variant) const;
    [[nodiscard]] std::shared_ptr<const Build> compile(std::size_t device,
                                                       const Variant& variant) const;

    BuiltProgram* program_;
    PackingRewrite pack_;
    std::string kernel_;
    std::vector<PointerParameter> pointers_;  ///< The parameters that take arrays.
    std::vector<bool> usable_;                ///< By device.
    RangeUse use_;
    std::atomic<bool> takes_arguments_;
    std::mutex mutex_;  ///< Guards what follows.
    std::vector<Variants> devices_;
    std::map<std::pair<const ParsedText*, std::uint64_t>, std::string> packing_obstacles_;
    std::map<const ParsedText*, bool> takes_image_windows_;
};

/// The KernelBuilds of each kernel of a program. Any thread may use it.
class ProgramBuilds {
public:
    ProgramBuilds(BuiltProgram& program, PackingRewrite pack)
        : program_(&program), pack_(std::move(pack)) {}

    [[nodiscard]] BuiltProgram& program() const { return *program_; }
    /// It lives as long as this does.
    [[nodiscard]] KernelBuilds& of(std::string_view kernel, const KernelFeatures& features);

private:
    BuiltProgram* program_;
    PackingRewrite pack_;
    std::mutex mutex_;  ///< Guards what follows.
    std::map<std::string, KernelBuilds> kernels_;
};

}  // namespace yoke::detail
