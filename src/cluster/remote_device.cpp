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
    Hub* hub;
    std::size_t rank;
    DeviceId device;

    template <class Wanted>
    [[nodiscard]] Wanted ask(Question question) const {
        return std::get<Wanted>(hub->ask(rank, device, std::move(question)));
    }
    void tell(decltype(Request::what) what, Wire::Haste haste = Wire::Haste::soon) const {
        hub->tell(rank, {device, std::move(what)}, haste);
    }
};

class RemoteModule final : public Module {
public:
    RemoteModule(Address address, bool is_binary, std::string_view text, std::string_view flags)
        : address_(address),
          id_(address.hub->fresh<ModuleId>()),
          kernels_(address.ask<std::vector<BuiltKernel>>(
              MakeModule{id_, is_binary, std::string(text), std::string(flags)})) {}
    // NOLINTNEXTLINE(bugprone-exception-escape): a message is never valueless.
    ~RemoteModule() override { address_.tell(DropModule{id_}); }

    const std::vector<BuiltKernel>& kernels() const override { return kernels_; }
    std::string binary() const override { return address_.ask<std::string>(FetchBinary{id_}); }
    std::string log() const override { return address_.ask<std::string>(FetchLog{id_}); }
    std::uint64_t sub_group_size(KernelId kernel, std::size_t dimensions,
                                 const Sizes& group) const override {
        return address_.ask<std::uint64_t>(FetchSubGroupSize{id_, kernel, dimensions, group});
    }

private:
    Address address_;
    ModuleId id_;
    std::vector<BuiltKernel> kernels_;
};

/// As it looks from rank 0, whose memory it cannot reach.
DriverTraits from_afar(DriverTraits behaviour, const Node& node) {
    behaviour.network = node.hub.get();
    behaviour.wants_pinning = false;
    behaviour.in_place_alignment = 0;
    Traits& traits = behaviour.traits;
    traits.is_remote = true;
    traits.launch_seconds += node.round_trip_seconds;
    traits.link_bytes_per_second = std::min(traits.link_bytes_per_second, node.bytes_per_second);
    return behaviour;
}

class RemoteBackend final : public Backend {
public:
    RemoteBackend(const Node& node, const Offer& offer)
        : hub_(node.hub),
          address_{hub_.get(), node.rank, hub_->fresh<DeviceId>()},
          info_(offer.info),
          behaviour_(from_afar(address_.ask<DriverTraits>(Open{offer.source}), node)) {
        hub_->ledger().open(address_.device);
    }
    // NOLINTNEXTLINE(bugprone-exception-escape): a message is never valueless.
    ~RemoteBackend() override {
        hub_->ledger().close(address_.device);
        address_.tell(Close{});
    }

    const DeviceInfo& info() const override { return info_; }
    const DriverTraits& behaviour() const override { return behaviour_; }

    std::unique_ptr<Module> build(std::string_view source, std::string_view flags) override {
        return std::make_unique<RemoteModule>(address_, false, source, flags);
    }
    std::unique_ptr<Module> load(std::string_view binary, std::string_view flags) override {
        return std::make_unique<RemoteModule>(address_, true, binary, flags);
    }

    BufferId allocate(std::uint64_t bytes) override {
        const auto buffer = hub_->fresh<BufferId>();
        address_.tell(Allocate{buffer, bytes});
        return buffer;
    }
    BufferId adopt(std::span<std::byte> /*memory*/) override { refuse_host_memory(); }
    BufferId pin(std::span<std::byte> /*memory*/) override { refuse_host_memory(); }
    // NOLINTNEXTLINE(bugprone-exception-escape): a message is never valueless.
    void release(BufferId buffer) noexcept override { address_.tell(Release{buffer}); }

    Fence submit(std::size_t queue, const Command& command, std::span<const Fence> after,
                 Tracking watch) override {
        const Fence fence = hub_->ledger().enter(address_.device, queue, command, after);
        address_.tell(Order{queue, start_here(command, fence), {after.begin(), after.end()}, watch},
                      watch < Tracking::end ? Wire::Haste::soon : Wire::Haste::now);
        return fence;
    }
    /// A rank reports of itself whenever a queue runs dry.
    void flush(Fence /*fence*/) noexcept override {}
    bool poll(Fence fence) noexcept override { return hub_->ledger().poll(address_.device, fence); }
    void wait(Fence fence) noexcept override { hub_->ledger().wait(address_.device, fence); }
    Timing collect(Fence fence) override {
        const Progress outcome = hub_->ledger().collect(address_.device, fence);
        if (outcome.fault) outcome.fault.raise(hub_->place_of(address_.rank));
        return outcome.timing;
    }
    // NOLINTNEXTLINE(bugprone-exception-escape): a message is never valueless.
    void abandon() noexcept override { address_.tell(Abandon{}, Wire::Haste::now); }

private:
    [[noreturn]] void refuse_host_memory() const {
        constexpr int invalid_host_pointer = -37;
        throw DeviceError(fmt::format("{} cannot reach this process's memory", info_.name),
                          invalid_host_pointer);
    }

    /// Starts rank 0's end of a transfer, and gives what the other rank must do.
    Command start_here(const Command& command, Fence fence) {
        const auto start = [&](Passage::Way way, const std::byte* data, const Box& box) {
            const std::uint64_t ticket = hub_->fresh_ticket();
            // An outward passage only reads.
            hub_->hand_over(
                {way, address_.rank, ticket}, const_cast<std::byte*>(data), box,
                [to = address_, fence] { to.hub->ledger().note_carried(to.device, fence); });
            return ticket;
        };
        if (const auto* up = std::get_if<Upload>(&command))
            return Receive{up->buffer, up->box, 0, start(Passage::out, up->from, up->box)};
        if (const auto* down = std::get_if<Download>(&command))
            return Send{down->buffer, down->box, 0, start(Passage::in, down->to, down->box)};
        return command;
    }

    std::shared_ptr<Hub> hub_;
    Address address_;
    DeviceInfo info_;
    DriverTraits behaviour_;
};

class RemoteSource final : public DeviceSource {
public:
    RemoteSource(Node node, Offer offer) : node_(std::move(node)), offer_(std::move(offer)) {
        DeviceInfo& info = offer_.info;
        info.name += " on " + node_.hub->place_of(node_.rank);
        info.rank = node_.rank;
        info.shares_host_memory = false;
    }

    const DeviceInfo& info() const override { return offer_.info; }
    std::shared_ptr<Backend> open() const override {
        return std::make_shared<RemoteBackend>(node_, offer_);
    }

    std::vector<std::shared_ptr<const DeviceSource>> partition(
        const std::vector<std::size_t>& compute_units) const override {
        const std::lock_guard lock(mutex_);
        auto& parts = partitions_[compute_units];
        if (!parts.empty()) return parts;
        const Address rank{node_.hub.get(), node_.rank, DeviceId::none};
        for (Offer& part : rank.ask<std::vector<Offer>>(Partition{offer_.source, compute_units})) {
            part.info.global_memory = info().global_memory;
            part.info.max_allocation = info().max_allocation;
            parts.push_back(remote_device(node_, std::move(part)));
        }
        return parts;
    }

private:
    Node node_;
    Offer offer_;
    mutable std::mutex mutex_;
    mutable std::map<std::vector<std::size_t>, std::vector<std::shared_ptr<const DeviceSource>>>
        partitions_;
};

}  // namespace

std::shared_ptr<const DeviceSource> remote_device(Node node, Offer offer) {
    return std::make_shared<RemoteSource>(std::move(node), std::move(offer));
}

}  // namespace yoke::detail::cluster
