#include "cluster/remote_device.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <utility>

#include <fmt/core.h>

#include <yoke/error.hpp>

namespace yoke::detail::cluster {
namespace {

/// An open device of another rank.
struct Address {
    Coordinator* coordinator;
    std::size_t rank;
    DeviceId device;

    template <class Wanted>
    [[nodiscard]] Wanted query(QueryBody body) const {
        return std::get<Wanted>(coordinator->query(rank, device, std::move(body)));
    }
    void send(decltype(Request::what) what,
              Transport::Urgency urgency = Transport::Urgency::soon) const {
        coordinator->send(rank, {device, std::move(what)}, urgency);
    }
};

class RemoteModule final : public Module {
public:
    /// The query is a MakeModule or a LinkModule.
    template <class Make>
    RemoteModule(Address address, const Make& make)
        : address_(address),
          id_(make.module),
          kernels_(address.query<std::vector<BuiltKernel>>(make)) {}
    // NOLINTNEXTLINE(bugprone-exception-escape): a message is never valueless.
    ~RemoteModule() override { address_.send(DropModule{id_}); }

    const std::vector<BuiltKernel>& kernels() const override { return kernels_; }
    std::string binary() const override { return address_.query<std::string>(FetchBinary{id_}); }
    std::string log() const override { return address_.query<std::string>(FetchLog{id_}); }
    std::uint64_t sub_group_size(KernelId kernel, std::size_t dimensions,
                                 const Sizes& group) const override {
        return address_.query<std::uint64_t>(FetchSubGroupSize{id_, kernel, dimensions, group});
    }

private:
    Address address_;
    ModuleId id_;
    std::vector<BuiltKernel> kernels_;
};

/// As it looks from rank 0, whose memory it cannot reach.
DriverTraits as_remote(DriverTraits driver, const Node& node) {
    driver.network = node.coordinator.get();
    driver.wants_pinning = false;
    driver.in_place_alignment = 0;
    Traits& traits = driver.traits;
    traits.is_remote = true;
    traits.launch_seconds += node.round_trip_seconds;
    traits.link_bytes_per_second = std::min(traits.link_bytes_per_second, node.bytes_per_second);
    return driver;
}

class RemoteBackend final : public Backend {
public:
    RemoteBackend(const Node& node, const DeviceOffer& offer)
        : coordinator_(node.coordinator),
          address_{coordinator_.get(), node.rank, coordinator_->fresh<DeviceId>()},
          info_(offer.info),
          driver_(as_remote(address_.query<DriverTraits>(Open{offer.source}), node)) {
        coordinator_->progress().open(address_.device);
    }
    // NOLINTNEXTLINE(bugprone-exception-escape): a message is never valueless.
    ~RemoteBackend() override {
        coordinator_->progress().close(address_.device);
        address_.send(Close{});
    }

    const DeviceInfo& info() const override { return info_; }
    const DriverTraits& driver() const override { return driver_; }

    std::unique_ptr<Module> build(std::string_view source, std::string_view flags) override {
        return std::make_unique<RemoteModule>(
            address_, MakeModule{coordinator_->fresh<ModuleId>(), false, std::string(source),
                                 std::string(flags)});
    }
    std::unique_ptr<Module> load(std::string_view binary, std::string_view flags) override {
        return std::make_unique<RemoteModule>(
            address_, MakeModule{coordinator_->fresh<ModuleId>(), true, std::string(binary),
                                 std::string(flags)});
    }
    std::unique_ptr<Module> link(std::span<const TranslationUnit> units, std::string_view flags,
                                 LinkStage stage) override {
        return std::make_unique<RemoteModule>(address_, LinkModule{coordinator_->fresh<ModuleId>(),
                                                                   {units.begin(), units.end()},
                                                                   std::string(flags),
                                                                   stage});
    }

    BufferId allocate(std::uint64_t bytes) override {
        const auto buffer = coordinator_->fresh<BufferId>();
        address_.send(Allocate{buffer, bytes});
        return buffer;
    }
    BufferId allocate_image(const ImageShape& image) override {
        const auto buffer = coordinator_->fresh<BufferId>();
        address_.send(AllocateImage{buffer, image});
        return buffer;
    }
    BufferId adopt(std::span<std::byte> /*memory*/) override { refuse_host_memory(); }
    BufferId pin(std::span<std::byte> /*memory*/) override { refuse_host_memory(); }
    // NOLINTNEXTLINE(bugprone-exception-escape): a message is never valueless.
    void release(BufferId buffer) noexcept override { address_.send(Release{buffer}); }

    Fence submit(std::size_t queue, const Command& command, std::span<const Fence> after,
                 Tracking tracking) override {
        const Fence fence = coordinator_->progress().enter(address_.device, queue, command, after);
        address_.send(
            RemoteCommand{
                queue, start_here(command, fence), {after.begin(), after.end()}, tracking},
            tracking < Tracking::end ? Transport::Urgency::soon : Transport::Urgency::now);
        return fence;
    }
    /// A rank reports unasked whenever a queue becomes empty.
    void flush(Fence /*fence*/) noexcept override {}
    bool poll(Fence fence) noexcept override {
        return coordinator_->progress().poll(address_.device, fence);
    }
    void wait(Fence fence) noexcept override {
        coordinator_->progress().wait(address_.device, fence);
    }
    Timing collect(Fence fence) override {
        const Progress outcome = coordinator_->progress().collect(address_.device, fence);
        if (outcome.fault) outcome.fault.raise(coordinator_->rank_location(address_.rank));
        return outcome.timing;
    }
    // NOLINTNEXTLINE(bugprone-exception-escape): a message is never valueless.
    void abandon() noexcept override { address_.send(Abandon{}, Transport::Urgency::now); }

private:
    [[noreturn]] void refuse_host_memory() const {
        constexpr int invalid_host_pointer = -37;
        throw DeviceError(fmt::format("{} cannot reach this process's memory", info_.name),
                          invalid_host_pointer);
    }

    /// Starts rank 0's end of a transfer, and gives what the other rank must do.
    Command start_here(const Command& command, Fence fence) {
        const auto start = [&](TransferEnd::Direction direction, const std::byte* data,
                               const Box& box) {
            const std::uint64_t ticket = coordinator_->fresh_ticket();
            // The sending end only reads.
            coordinator_->transfer({direction, address_.rank, ticket}, const_cast<std::byte*>(data),
                                   box, [to = address_, fence] {
                                       to.coordinator->progress().note_transferred(to.device,
                                                                                   fence);
                                   });
            return ticket;
        };
        if (const auto* up = std::get_if<Upload>(&command))
            return Receive{up->buffer, up->box, 0, start(TransferEnd::out, up->from, up->box)};
        if (const auto* down = std::get_if<Download>(&command))
            return Send{down->buffer, down->box, 0, start(TransferEnd::in, down->to, down->box)};
        return command;
    }

    std::shared_ptr<Coordinator> coordinator_;
    Address address_;
    DeviceInfo info_;
    DriverTraits driver_;
};

class RemoteSource final : public DeviceSource {
public:
    RemoteSource(Node node, DeviceOffer offer) : node_(std::move(node)), offer_(std::move(offer)) {
        DeviceInfo& info = offer_.info;
        info.name += " on " + node_.coordinator->rank_location(node_.rank);
        info.rank = node_.rank;
        info.shares_host_memory = false;
    }

    const DeviceInfo& info() const override { return offer_.info; }
    std::vector<DeviceProperty> properties() const override { return offer_.properties; }
    std::shared_ptr<Backend> open() const override {
        return std::make_shared<RemoteBackend>(node_, offer_);
    }

    std::vector<std::shared_ptr<const DeviceSource>> partition(
        const std::vector<std::size_t>& compute_units) const override {
        const std::lock_guard lock(mutex_);
        auto& parts = partitions_[compute_units];
        if (!parts.empty()) return parts;
        const Address rank{node_.coordinator.get(), node_.rank, DeviceId::none};
        for (DeviceOffer& part :
             rank.query<std::vector<DeviceOffer>>(Partition{offer_.source, compute_units})) {
            part.info.global_memory = info().global_memory;
            part.info.max_allocation = info().max_allocation;
            parts.push_back(remote_device(node_, std::move(part)));
        }
        return parts;
    }

private:
    Node node_;
    DeviceOffer offer_;
    mutable std::mutex mutex_;
    mutable std::map<std::vector<std::size_t>, std::vector<std::shared_ptr<const DeviceSource>>>
        partitions_;
};

}  // namespace

std::shared_ptr<const DeviceSource> remote_device(Node node, DeviceOffer offer) {
    return std::make_shared<RemoteSource>(std::move(node), std::move(offer));
}

}  // namespace yoke::detail::cluster
