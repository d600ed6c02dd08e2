#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <yoke/argument.hpp>
#include <yoke/device.hpp>
#include <yoke/element.hpp>
#include <yoke/event.hpp>
#include <yoke/range.hpp>

namespace yoke {

namespace detail {
struct KernelHandle;
}

/// Where a parameter points; `value` if it is no pointer. An image is `global`.
enum class AddressSpace : std::uint8_t { value, global, constant, local };

/// An image parameter's type.
struct ImageParameter {
    enum class Access : std::uint8_t { read_only, write_only, read_write };

    ImageKind kind = ImageKind::image2d;
    Access access = Access::read_only;

    friend bool operator==(const ImageParameter&, const ImageParameter&) = default;
};

/// "read_only", "write_only" or "read_write".
[[nodiscard]] std::string_view to_string(ImageParameter::Access access);

/// One parameter of a kernel, as the devices' compilers see it.
struct Parameter {
    std::string name;
    std::string type_name;  ///< As in the source, less qualifiers and the star: "float4", "real".
    ElementType type;       ///< What that resolves to. For `void` or an image, one opaque byte.
    AddressSpace space = AddressSpace::value;
    bool is_const = false;  ///< Whether it points to const or constant data, or is read_only.
    std::optional<ImageParameter> image{};
    bool is_sampler = false;

    friend bool operator==(const Parameter&, const Parameter&) = default;
};

/// A kernel of a Program. Handles never change, so threads can share one.
class Kernel {
public:
    /// A handle to nothing, to be assigned later.
    Kernel() = default;

    /// Queues a launch and returns. Launches behave as if run in the order of their calls.
    /// If any argument is a plain vector or span, it returns once the results are in it.
    /// Throws ArgumentError, with nothing run, if the arguments or the range do not fit.
    template <class... Arguments>
    Event operator()(const Range& range, Arguments&&... arguments) const {
        const std::array<Argument, sizeof...(Arguments)> list{
            Argument(std::forward<Arguments>(arguments))...};
        return launch(range, list);
    }

    /// As operator(), for a list that is made at run time.
    Event launch(const Range& range, std::span<const Argument> arguments) const;

    /// This kernel with some arguments kept. A launch's positional arguments go to the parameters
    /// that remain, and its named ones replace kept ones. Plain vectors cannot be kept: wrap them.
    template <class... Arguments>
    [[nodiscard]] Kernel bind(Arguments&&... arguments) const {
        const std::array<Argument, sizeof...(Arguments)> list{
            Argument(std::forward<Arguments>(arguments))...};
        return bind_list(list);
    }

    /// This kernel, run only on the given devices of its runtime.
    [[nodiscard]] Kernel on(const Devices& devices) const;

    /// The same, by a selector such as "gpu" or "0,2". Indices are those of Runtime::devices().
    [[nodiscard]] Kernel on(std::string_view selector) const;

    [[nodiscard]] const std::string& name() const;
    [[nodiscard]] const std::vector<Parameter>& parameters() const;

    /// Whether it may write through the parameter at this index. `const` alone does not tell, since
    /// a kernel can cast it away. Throws ArgumentError if there is no such parameter.
    [[nodiscard]] bool may_write(Count parameter) const;

    /// What it takes the channels of the image at this index for: f32 if it calls only read_imagef
    /// and its like, and else i32 or u32. Nothing if that is not known, or it calls several.
    [[nodiscard]] std::optional<Scalar> channel_scalar(Count parameter) const;

    /// Each device's fraction of this kernel's latest launch. All zero before the first.
    [[nodiscard]] std::vector<double> shares() const;

    /// Each device's measured speed at that launch's work, transfers included, as fractions that
    /// sum to 1. Zero for a device that has not yet finished any.
    [[nodiscard]] std::vector<double> speeds() const;

private:
    friend struct detail::Internals;
    [[nodiscard]] Kernel bind_list(std::span<const Argument> arguments) const;

    std::shared_ptr<const detail::KernelHandle> handle_;
};

}  // namespace yoke
