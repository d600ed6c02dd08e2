#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "program/compiler.hpp"
#include "program/source.hpp"
#include "support/recent.hpp"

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
    BuiltProgram(Source source, const std::vector<std::shared_ptr<Backend>>& backends,
                 const Compiler& compiler);

    [[nodiscard]] const Source& source() const { return source_; }
    [[nodiscard]] std::vector<std::string> kernel_names() const;

    /// Throws ArgumentError unless every device has the kernel, with one signature that yoke takes,
    /// and it enqueues no kernels itself.
    [[nodiscard]] const std::vector<Parameter>& parameters(std::string_view kernel) const;

    /// Why the device has no build of it, or empty if it has.
    [[nodiscard]] const std::string& failure(std::size_t device) const {
        return devices_[device].failure;
    }

    /// The kernel as it was written, which parameters() has accepted. Where the device has no
    /// build, it is another's.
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
        /// A kernel that asks for the global size has one for each size that it is divided at.
        Recent<Variant, std::shared_ptr<const Build>, 64> variants;
    };

    void build_originals(const std::vector<std::shared_ptr<Backend>>& backends);
    [[nodiscard]] bool compiles_a_call_to_enqueue() const;

    Source source_;
    const Compiler* compiler_;
    std::mutex mutex_;  ///< Guards the variants.
    std::vector<Builds> devices_;
    std::vector<std::shared_ptr<const Build>> originals_;  ///< Those that there are.
    bool enqueues_ = false;  ///< Whether any of the code that was compiled calls `enqueue_kernel`.
};

}  // namespace yoke::detail
