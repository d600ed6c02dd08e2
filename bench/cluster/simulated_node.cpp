#include "cluster/simulated_node.hpp"

#include <array>
#include <atomic>
#include <deque>
#include <map>
#include <mutex>
#include <utility>

#include <yoke/error.hpp>

#include "cluster/codec.hpp"
#include "cluster/messages.hpp"
#include "support/internals.hpp"

namespace yoke::bench {
namespace {

using namespace detail;

/// What the nodes have in common.
struct Fabric : Network {
    std::shared_ptr<Backend> model;
    double items_per_second = 0;
    double bytes_per_second = 0;
    std::mutex mutex{};
    std::map<std::string, std::vector<BuiltKernel>, std::less<>> built{};
};

class SimulatedModule final : public Module {
public:
    explicit SimulatedModule(std::vector<BuiltKernel> kernels) : kernels_(std::move(kernels)) {}
    const std::vector<BuiltKernel>& kernels() const override { return kernels_; }
    std::string binary() const override { return {}; }
    std::string log() const override { return {}; }
    std::uint64_t sub_group_size(KernelId /*kernel*/, std::size_t /*dimensions*/,
                                 const Sizes& /*group*/) const override {
        return 0;
    }

private:
    std::vector<BuiltKernel> kernels_;
};

class SimulatedBackend final : public Backend {
public:
    SimulatedBackend(std::shared_ptr<Fabric> network, DeviceInfo info)
        : network_(std::move(network)), info_(std::move(info)), driver_(network_->model->driver()) {
        driver_.network = network_.get();
        driver_.synchronous = driver_.wants_pinning = false;
        driver_.binary_compiles_all_kernels = true;
        driver_.in_place_alignment = 0;
        driver_.build_identity += " simulated";
        driver_.traits.link_bytes_per_second = network_->bytes_per_second;
    }

    const DeviceInfo& info() const override { return info_; }
    const DriverTraits& driver() const override { return driver_; }

    std::unique_ptr<Module> build(std::string_view source, std::string_view flags) override {
        const std::lock_guard lock(network_->mutex);
        std::vector<BuiltKernel>& kernels = network_->built[std::string(source)];
        if (kernels.empty()) kernels = network_->model->build(source, flags)->kernels();
        return std::make_unique<SimulatedModule>(kernels);
    }
    std::unique_ptr<Module> load(std::string_view /*binary*/, std::string_view /*flags*/) override {
        throw BuildError("a simulated node has no binaries");
    }
    std::unique_ptr<Module> link(std::span<const TranslationUnit> /*units*/,
                                 std::string_view /*flags*/, LinkStage /*stage*/) override {
        throw BuildError("a simulated node has no linker");
    }

    BufferId allocate(std::uint64_t /*bytes*/) override { return BufferId{++buffers_}; }
    BufferId allocate_image(const ImageShape& image) override { return allocate(image.bytes()); }
    BufferId adopt(std::span<std::byte> memory) override { return allocate(memory.size()); }
    BufferId pin(std::span<std::byte> memory) override { return allocate(memory.size()); }
    void release(BufferId /*buffer*/) noexcept override {}

    Fence submit(std::size_t queue, const Command& command, std::span<const Fence> after,
                 Tracking tracking) override {
        (void)cluster::encode(cluster::Request{
            {}, cluster::RemoteCommand{queue, command, {after.begin(), after.end()}, tracking}});
        const std::lock_guard lock(mutex_);
        Queue& own = queues_[queue];
        own.seconds.push_back(std::visit([&](const auto& c) { return seconds(c); }, command));
        return {queue, own.collected + own.seconds.size()};
    }
    void flush(Fence /*fence*/) noexcept override {}
    bool poll(Fence /*fence*/) noexcept override { return true; }
    void wait(Fence /*fence*/) noexcept override {}
    detail::Timing collect(Fence fence) override {
        const std::lock_guard lock(mutex_);
        detail::Timing timing;
        for (Queue& own = queues_[fence.queue]; own.collected < fence.position;
             ++own.collected, own.seconds.pop_front())
            timing.seconds = own.seconds.front();
        return timing;
    }

private:
    struct Queue {
        std::uint64_t collected = 0;
        std::deque<double> seconds;
    };

    template <class Which>
    [[nodiscard]] double seconds(const Which& command) const {
        if constexpr (requires { command.tile; }) {
            const Sizes& size = command.tile.size;
            return static_cast<double>(size[0] * size[1] * size[2]) / network_->items_per_second;
        } else if constexpr (requires { command.box; }) {
            return static_cast<double>(command.box.size()) / network_->bytes_per_second;
        } else {
            return 0;
        }
    }

    std::shared_ptr<Fabric> network_;
    DeviceInfo info_;
    DriverTraits driver_;
    std::atomic<std::uint64_t> buffers_ = 0;
    std::mutex mutex_;
    std::array<Queue, max_queues> queues_;
};

class SimulatedSource final : public DeviceSource {
public:
    SimulatedSource(std::shared_ptr<Fabric> network, std::size_t rank)
        : network_(std::move(network)), info_(network_->model->info()) {
        info_.name = "simulated node " + std::to_string(rank);
        info_.rank = rank;
        info_.shares_host_memory = false;
    }

    const DeviceInfo& info() const override { return info_; }
    std::shared_ptr<Backend> open() const override {
        return std::make_shared<SimulatedBackend>(network_, info_);
    }
    std::vector<std::shared_ptr<const DeviceSource>> partition(
        const std::vector<std::size_t>& /*compute_units*/) const override {
        throw Error("a simulated node cannot be cut");
    }

private:
    std::shared_ptr<Fabric> network_;
    DeviceInfo info_;
};

}  // namespace

Devices simulated_nodes(const Device& model, std::size_t count, double items_per_second,
                        double bytes_per_second) {
    const auto network = std::make_shared<Fabric>();
    network->model = Internals::source(model).open();
    network->items_per_second = items_per_second;
    network->bytes_per_second = bytes_per_second;
    std::vector<Device> nodes;
    for (std::size_t rank = 1; rank <= count; ++rank)
        nodes.push_back(Internals::device(std::make_shared<SimulatedSource>(network, rank)));
    return Devices(std::move(nodes));
}

}  // namespace yoke::bench
