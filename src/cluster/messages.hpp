#pragma once

// All that ranks say to each other. Rank 0 numbers devices, modules and buffers itself, so that it
// need not wait to be told.

#include <cstddef>
#include <cstdint>
#include <exception>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "device/backend.hpp"

namespace yoke::detail::cluster {

/// Change it with any of the types that travel.
inline constexpr int protocol_version = 7;

enum class DeviceId : std::uint64_t { none };
enum class ModuleId : std::uint64_t { none };

/// An exception, on its way to another rank.
struct Fault {
    enum class Kind : std::uint8_t { none, build, device, other };

    Kind kind = Kind::none;
    std::string message{};
    int code = 0;

    /// Call it in a handler.
    [[nodiscard]] static Fault caught();
    explicit operator bool() const { return kind != Kind::none; }
    /// A build's log is left as it is. Any other message starts with `where`.
    [[noreturn]] void raise(std::string_view where) const;
};

/// A device that a rank can open, by its place in that rank's list.
struct DeviceOffer {
    std::size_t source = 0;
    DeviceInfo info{};
    std::vector<DeviceProperty> properties{};
};

/// A rank's host and devices.
struct Member {
    std::string host{};
    std::vector<DeviceOffer> offers{};
    std::vector<Skipped> skipped{};
};

/// The hardware of its host that a rank may use.
struct HostResources {
    std::vector<std::string> cards{};
    std::vector<std::string> cores{};
};

struct Sent {
    std::uint64_t array_bytes = 0;
    std::uint64_t command_bytes = 0;
    std::uint64_t batches = 0;
};

// Queries, each with the Result that it gets.

struct Open {  // DriverTraits
    std::size_t source = 0;
};
struct Partition {  // Offers
    std::size_t source = 0;
    std::vector<std::size_t> compute_units{};
};
struct MakeModule {  // BuiltKernels
    ModuleId module{};
    bool is_binary = false;
    std::string text{};
    std::string flags{};
};
struct LinkModule {  // BuiltKernels
    ModuleId module{};
    std::vector<TranslationUnit> units{};
    std::string flags{};
    LinkStage stage = LinkStage::executable;
};
struct FetchBinary {  // string
    ModuleId module{};
};
struct FetchLog {  // string
    ModuleId module{};
};
struct FetchSubGroupSize {  // uint64_t
    ModuleId module{};
    KernelId kernel{};
    std::size_t dimensions = 1;
    Sizes group{};
};
struct CountTraffic {};  // Sents, by rank
struct Probe {           // Nothing, once so many bytes have arrived
    std::uint64_t ticket = 0;
    std::uint64_t bytes = 0;
};

using QueryBody = std::variant<Open, Partition, MakeModule, FetchBinary, CountTraffic, Probe,
                               FetchLog, FetchSubGroupSize, LinkModule>;
using Result =
    std::variant<std::monostate, DriverTraits, std::vector<DeviceOffer>, std::vector<BuiltKernel>,
                 std::string, std::vector<Sent>, std::uint64_t>;

// From rank 0.

struct Query {
    std::uint64_t call = 0;
    QueryBody body{};
};
/// If it fails, so does each command that uses the buffer.
struct Allocate {
    BufferId buffer{};
    std::uint64_t bytes = 0;
};
struct AllocateImage {
    BufferId buffer{};
    ImageShape image{};
};
struct Release {
    BufferId buffer{};
};
struct DropModule {
    ModuleId module{};
};
/// As Backend::submit(), but never an Upload or a Download: those are transfers with rank 0.
struct RemoteCommand {
    std::size_t queue = 0;
    Command command{};
    std::vector<Fence> after{};
    Tracking tracking = Tracking::times;
};
struct Abandon {};
struct Close {};
/// The last request, sent once all the others have been carried out.
struct Stop {
    Fault fault{};  ///< What ended rank 0's program.
};

struct Request {
    DeviceId device{};
    std::variant<Query, Allocate, AllocateImage, Release, DropModule, RemoteCommand, Abandon, Close,
                 Stop>
        what{};
};

// To rank 0.

struct Reply {
    std::uint64_t call = 0;
    Fault fault{};
    Result result{};
};
/// The outcome of a queue's commands since its last report, and the timing of the last of them.
struct Progress {
    DeviceId device{};
    Fence fence{};
    Timing timing{};
    Fault fault{};
};

using Response = std::variant<Reply, Progress>;

}  // namespace yoke::detail::cluster
