#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "program/compiler.hpp"
#include "program/device_texts.hpp"
#include "support/lru_cache.hpp"

namespace yoke::detail {

/// How a program's text is changed to run part of a launch. The default is not at all.
struct Variant {
    std::string prelude;         ///< See id_prelude().
    std::string rebased_kernel;  ///< See rebase_pointers().

    friend bool operator==(const Variant&, const Variant&) = default;
};

/// A program, built for every device, with the variants that its launches have needed.
/// Any thread may use it.
class BuiltProgram {
public:
    /// Throws BuildError, with each log, or else DeviceError, if it builds on no device.
    BuiltProgram(std::shared_ptr<DeviceTexts> texts, const Compiler& compiler);
    BuiltProgram(Source source, const std::vector<std::shared_ptr<Backend>>& backends,
                 const Compiler& compiler);

    [[nodiscard]] const Source& source() const { return texts_->source(); }
    [[nodiscard]] DeviceTexts& texts() const { return *texts_; }
    /// Whether the devices that built it have more than one compiler between them.
    [[nodiscard]] bool has_unlike_devices() const;
    /// Whether it may compute more exactly with doubles, so that devices that have them come first.
    [[nodiscard]] bool prefers_doubles() const { return prefers_doubles_; }
    /// The device for a program that can run on only one.
    [[nodiscard]] std::size_t home_device() const;
    /// See Program::warnings().
    [[nodiscard]] std::string warnings() const;
    [[nodiscard]] std::vector<std::string> kernel_names() const;

    /// Throws ArgumentError unless some device has the kernel with a signature that yoke takes, and
    /// it enqueues no kernels there. Where devices differ, it is the signature that is the most
    /// exact.
    [[nodiscard]] const std::vector<Parameter>& parameters(std::string_view kernel) const;

    /// By device: why the kernel can never run there, or empty. Throws as parameters() does.
    [[nodiscard]] std::vector<std::string> exclusions(std::string_view kernel) const;

    /// The kernel as it was written, on a device that it is not excluded from.
    [[nodiscard]] const BuiltKernel& original(std::size_t device, std::string_view kernel) const;

    /// The text with the kernel's arrays rebased, if it can be.
    [[nodiscard]] std::optional<std::string> rebased_text(std::string_view kernel) const;

    /// Null if it has not been built.
    [[nodiscard]] std::shared_ptr<const Build> find(std::size_t device, const Variant& variant);

    /// Builds it if need be. Throws BuildError.
    std::shared_ptr<const Build> build(std::size_t device, const Variant& variant);

private:
    struct Builds {
        std::shared_ptr<const Build> original;
        std::string failure;
        bool enqueues = false;  ///< The code that was compiled calls `enqueue_kernel`.
        /// A kernel that asks for the global size has one for each size that it is divided at.
        LruCache<Variant, std::shared_ptr<const Build>, 64> variants;
    };

    void build_originals();
    void refuse_fatal_assembly(std::size_t device) const;
    [[nodiscard]] bool compiles_a_call_to_enqueue(std::size_t device) const;
    [[nodiscard]] std::string refusal(std::size_t device, std::string_view kernel) const;
    [[nodiscard]] const Build& reference_build(std::string_view kernel) const;

    std::shared_ptr<DeviceTexts> texts_;
    bool prefers_doubles_;
    const Compiler* compiler_;
    std::mutex mutex_;  ///< Guards the variants.
    std::vector<Builds> devices_;
    std::vector<std::size_t> built_;  ///< The devices that have an original.
};

}  // namespace yoke::detail
