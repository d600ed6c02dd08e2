#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <yoke/device.hpp>
#include <yoke/kernel.hpp>

#include "device/command.hpp"
#include "device/image_support.hpp"
#include "plan/cost.hpp"

namespace yoke::detail {

/// What devices that can Send to each other have in common.
class Network {
public:
    /// No other peer copy on it has the same.
    [[nodiscard]] std::uint64_t fresh_ticket() { return ++last_ticket_; }

private:
    std::atomic<std::uint64_t> last_ticket_ = 0;
};

/// The alignment of the host memory that yoke allocates, whose size is padded to a multiple of it.
inline constexpr std::size_t host_alignment = 4096;

/// A flag for Backend::build(). It has floats divided, and their roots taken, as the host does, on
/// each device that can do that.
inline constexpr std::string_view exact_rounding_flag = "-yoke-exact-rounding";

/// For a build whose log nobody reads. Drivers count their warnings on standard error.
[[nodiscard]] inline std::string without_warnings(std::string_view flags) {
    return std::string(flags) + " -w";
}

/// How the BuildError for flags that a driver refuses begins.
inline constexpr std::string_view bad_flags_preface = "the compiler does not accept the flags";

/// The name of an `int` that stands in for an empty parameter list. A backend does not report it,
/// and sets it itself.
inline constexpr std::string_view filler_parameter = "yoke_no_parameters";

/// How a device must be driven, beyond its public limits.
struct DriverTraits {
    Traits traits{};
    /// submit() runs the command before it returns. Such a device has one queue.
    bool synchronous = false;
    /// Each new group size costs a compilation.
    bool compiles_per_group_size = false;
    /// Asking for a binary compiles every kernel, and the driver has a cache of its own.
    bool binary_compiles_all_kernels = false;
    /// Its compiler ends the process when it meets inline assembly.
    bool aborts_on_assembly = false;
    /// Its compiler fails on a kernel with no parameters; see `filler_parameter`.
    bool needs_a_parameter = false;
    /// Transfers are much faster from pinned memory.
    bool wants_pinning = false;
    /// Kernels can work on host memory at an address with this alignment. Zero if they cannot.
    std::size_t in_place_alignment = 0;
    /// The size of such memory must be a multiple of this. Neither is over `host_alignment`.
    std::size_t in_place_size_multiple = 1;
    /// The alignment that kernels may assume of a buffer.
    std::size_t buffer_alignment = 1;
    unsigned address_bits = 64;
    std::uint64_t max_global_offset = std::numeric_limits<std::uint64_t>::max();
    CommandLimits command_limits{};
    ImageSupport images{};
    /// If it is not zero, the private memory of a whole work-group must fit in so many bytes.
    std::uint64_t group_stack_bytes = 0;
    /// What its compiler calls the source, if its logs ignore `#line`.
    std::string source_name_in_logs{};
    /// The same for like devices of one driver.
    std::string driver_identity{};
    /// All that a binary depends on.
    std::string build_identity{};
    Network* network = nullptr;  ///< Null for the host's own devices.
};

/// A kernel's parameter as a driver reports it, with typedefs unresolved.
struct RawParameter {
    std::string name;
    std::string type_name;
    AddressSpace space = AddressSpace::value;
    bool is_const = false;
    /// An image has one, and so has a pipe.
    bool has_access = false;
    ImageParameter::Access access = ImageParameter::Access::read_only;
    std::uint64_t qualifiers = 0;  ///< OpenCL's bits for const, restrict and volatile.
};

struct BuiltKernel {
    std::string name;
    KernelId id{};
    std::vector<RawParameter> parameters;  ///< Only from a build of source.
    std::uint64_t max_group_size = 1;
    std::uint64_t local_memory = 0;  ///< What it declares itself.
    Sizes required_group{};          ///< Zeros if it requires none.

    // The driver's own answers, which yoke only passes on.
    std::uint64_t reported_group_size = 1;
    std::uint64_t preferred_group_multiple = 1;
    std::uint64_t private_memory = 0;
    std::string attributes{};  ///< Only from a build of source.
};

/// A text that is compiled by itself.
struct TranslationUnit {
    std::string text;
    std::string flags;
};

/// How far Backend::link() goes. A module of objects has a log, and no kernels.
enum class LinkStage : std::uint8_t { objects, executable };

/// A built program. Its kernels' ids are good while it lives.
class Module {
public:
    virtual ~Module() = default;
    [[nodiscard]] virtual const std::vector<BuiltKernel>& kernels() const = 0;
    [[nodiscard]] virtual std::string binary() const = 0;
    /// What the compiler said. Empty if the driver does not tell.
    [[nodiscard]] virtual std::string log() const = 0;
    /// The size of a kernel's sub-groups in such a work-group. Zero if the driver does not tell.
    [[nodiscard]] virtual std::uint64_t sub_group_size(KernelId kernel, std::size_t dimensions,
                                                       const Sizes& group) const = 0;
};

/// A command's place in a queue, counting from 1.
struct Fence {
    std::size_t queue = 0;
    std::uint64_t position = 0;
};

/// How closely a command is followed. The first two leave it *untracked*: its end may not show
/// before a flush or a wait. Each step after those costs about as much as a small launch.
enum class Tracking : std::uint8_t {
    none_short,  ///< It is short, so a wait for it may keep others from its queue.
    none,
    end,
    times,
};

/// By the device's clock. Zeros unless the command's times were tracked.
struct Timing {
    double delay = 0;  ///< Seconds from its submission to its start.
    double seconds = 0;
};

/// One open device: all that the runtime knows of it. Any thread may call any function, but only
/// one at a time submits to a given queue. Failures are DeviceError, and BuildError with the log.
class Backend {
public:
    /// In-order queues, which run beside each other.
    static constexpr std::size_t max_queues = 16;

    virtual ~Backend() = default;

    [[nodiscard]] virtual const DeviceInfo& info() const = 0;
    [[nodiscard]] virtual const DriverTraits& driver() const = 0;

    /// Modules must end before their backend does.
    virtual std::unique_ptr<Module> build(std::string_view source, std::string_view flags) = 0;
    virtual std::unique_ptr<Module> load(std::string_view binary, std::string_view flags) = 0;
    virtual std::unique_ptr<Module> link(std::span<const TranslationUnit> units,
                                         std::string_view flags, LinkStage stage) = 0;

    virtual BufferId allocate(std::uint64_t bytes) = 0;
    /// An image object. Commands take it for a buffer with the shape's bytes, and keep to whole
    /// pixels. A Fill of one writes zeros, and a Copy between two keeps each pixel in its column,
    /// unless it has several rows. Those are then rows of one slice, and packed in a plain buffer.
    virtual BufferId allocate_image(const ImageShape& image) = 0;
    /// A buffer that is the host's memory itself; see DriverTraits::in_place_alignment.
    virtual BufferId adopt(std::span<std::byte> memory) = 0;
    /// Page-locks host memory until the id is released. The id is for nothing else.
    virtual BufferId pin(std::span<std::byte> memory) = 0;
    /// No command that uses the buffer may be in flight.
    virtual void release(BufferId buffer) noexcept = 0;

    /// Starts a command after those of its queue and the given ones of other queues.
    virtual Fence submit(std::size_t queue, const Command& command, std::span<const Fence> after,
                         Tracking tracking) = 0;
    /// Tracks the command's end from now on.
    virtual void flush(Fence fence) noexcept = 0;
    /// Whether the command is known to have ended, well or not.
    virtual bool poll(Fence fence) noexcept = 0;
    virtual void wait(Fence fence) noexcept = 0;
    /// Forgets a command that has ended, and those before it in its queue. Throws if one of them
    /// may have failed: an untracked command shares the outcome of the next that is tracked. Only
    /// then are a download's bytes sure to be in their place.
    virtual Timing collect(Fence fence) = 0;
    /// Nobody wants its results any more, so it may fail the commands that it has not started.
    virtual void abandon() noexcept {}
};

/// A driver's answer to one query of clGetDeviceInfo().
struct DeviceProperty {
    std::uint32_t name = 0;
    std::string bytes{};
};

/// A device that is not open yet: what a public Device is a handle to.
class DeviceSource {
public:
    virtual ~DeviceSource() = default;
    [[nodiscard]] virtual const DeviceInfo& info() const = 0;

    [[nodiscard]] virtual std::shared_ptr<Backend> open() const = 0;

    /// Those of OpenCL 1.2 and of its vendor. It has none unless it is an OpenCL device.
    [[nodiscard]] virtual std::vector<DeviceProperty> properties() const { return {}; }

    /// Parts with these numbers of compute units. The same counts give the same objects.
    [[nodiscard]] virtual std::vector<std::shared_ptr<const DeviceSource>> partition(
        const std::vector<std::size_t>& compute_units) const = 0;
};

}  // namespace yoke::detail
