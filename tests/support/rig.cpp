#include "support/rig.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <map>
#include <mutex>
#include <optional>
#include <thread>

#include "device/opencl/backend.hpp"
#include "runtime/api_scope.hpp"
#include "support/internals.hpp"

namespace yoke::test {
namespace {

using namespace detail;

constexpr int out_of_resources = -5;
constexpr std::chrono::microseconds pause_between_looks(200);

/// It takes a queue of its own, as the runtime counts the commands of the backend's.
void poison_image(opencl::OpenclBackend& backend, BufferId id, const ImageShape& image) {
    const std::vector<std::byte> poison(image.bytes(), std::byte{0xCD});
    const cl::CommandQueue queue(cl::Context(backend.raw_context(), true));
    EXPECT_EQ(opencl::enqueue_on_image({queue, nullptr, nullptr}, {backend.raw_buffer(id), &image},
                                       Upload{id, {0, poison.size()}, poison.data()}),
              CL_SUCCESS);
    queue.finish();
}

class SpyBackend final : public Backend {
public:
    SpyBackend(std::shared_ptr<Backend> real, std::shared_ptr<Spy> spy)
        : real_(std::move(real)),
          spy_(std::move(spy)),
          info_(real_->info()),
          driver_(real_->driver()) {
        if (spy_->disguise) spy_->disguise(info_, driver_);
    }

    const DeviceInfo& info() const override { return info_; }
    const DriverTraits& driver() const override { return driver_; }

    std::unique_ptr<Module> build(std::string_view source, std::string_view flags) override {
        ++spy_->builds;
        if (spy_->before_build) spy_->before_build(source);
        return real_->build(source, flags);
    }
    std::unique_ptr<Module> load(std::string_view binary, std::string_view flags) override {
        ++spy_->loads;
        return real_->load(binary, flags);
    }
    std::unique_ptr<Module> link(std::span<const TranslationUnit> units, std::string_view flags,
                                 LinkStage stage) override {
        return real_->link(units, flags, stage);
    }

    BufferId allocate(std::uint64_t bytes) override {
        admit_allocation(bytes);
        if (!misleads()) return track(real_->allocate(bytes), &spy_->allocated_bytes, bytes);
        // Guard bytes on both sides are poisoned too, so that a read past a slice shows.
        constexpr std::size_t guard = 4096;
        std::vector<std::byte> poison(bytes + 3 * guard, std::byte{0xCD});
        const std::size_t skip =
            2 * guard - reinterpret_cast<std::uintptr_t>(poison.data()) % guard;
        const BufferId id = real_->adopt({poison.data() + skip, bytes});
        return track(id, &spy_->allocated_bytes, bytes, std::move(poison));
    }
    BufferId allocate_image(const ImageShape& image) override {
        const std::uint64_t bytes = driver_.images.memory_for(image);
        admit_allocation(bytes);
        if (!driver_.images.can_make(image)) ADD_FAILURE() << "there is no " << describe(image);
        const BufferId id = real_->allocate_image(image);
        if (auto* driver = dynamic_cast<opencl::OpenclBackend*>(real_.get()); driver && misleads())
            poison_image(*driver, id, image);
        return track(id, &spy_->allocated_bytes, bytes);
    }
    BufferId adopt(std::span<std::byte> memory) override {
        return track(real_->adopt(memory), nullptr, memory.size());
    }
    BufferId pin(std::span<std::byte> memory) override {
        return track(real_->pin(memory), &spy_->pinned_bytes, memory.size());
    }
    void release(BufferId id) noexcept override {
        real_->release(id);
        const std::lock_guard lock(mutex_);
        const auto node = buffers_.extract(id);
        if (!std::ranges::equal(node.mapped().last_kernels, collected_, std::less_equal()))
            ADD_FAILURE() << "a buffer was released while a kernel may be using it";
        if (node.mapped().counter != nullptr) *node.mapped().counter -= node.mapped().bytes;
        --spy_->live_buffers;
    }

    Fence submit(std::size_t queue, const Command& command, std::span<const Fence> after,
                 Tracking tracking) override {
        if (spy_->before_submit) spy_->before_submit(command);
        // As on NVIDIA, an upload takes its bytes at once, and not when its turn comes.
        std::vector<std::byte> taken;
        std::optional<Command> early;
        if (const auto* upload = std::get_if<Upload>(&command);
            upload != nullptr && upload->box.rows == 1 && misleads()) {
            taken.assign(upload->from, upload->from + upload->box.width);
            early = Upload{upload->buffer, upload->box, taken.data()};
        }
        const Fence fence = real_->submit(queue, early ? *early : command, after, tracking);
        if (tracking >= Tracking::end) ++spy_->tracked;
        if (std::holds_alternative<Run>(command)) spy_->kernel_queues |= 1U << queue;
        const std::lock_guard lock(mutex_);
        if (const auto* run = std::get_if<Run>(&command)) note_uses(*run, fence);
        if (early) taken_[queue].emplace(fence.position, std::move(taken));
        if (spy_->fails_late && spy_->fails_late(command)) doomed_[queue].push_back(fence.position);
        return fence;
    }
    void flush(Fence fence) noexcept override { real_->flush(fence); }
    bool poll(Fence fence) noexcept override { return !spy_->seems_busy && real_->poll(fence); }
    void wait(Fence fence) noexcept override {
        ++spy_->waiters;
        while (spy_->seems_busy) std::this_thread::sleep_for(pause_between_looks);
        real_->wait(fence);
        --spy_->waiters;
    }
    Timing collect(Fence fence) override {
        {
            const std::lock_guard lock(mutex_);
            collected_[fence.queue] = std::max(collected_[fence.queue], fence.position);
        }
        Timing timing = real_->collect(fence);
        if (spy_->seconds > 0) timing.seconds = spy_->seconds;
        const std::lock_guard lock(mutex_);
        auto& taken = taken_[fence.queue];
        taken.erase(taken.begin(), taken.upper_bound(fence.position));
        const auto is_past = [&](std::uint64_t position) { return position <= fence.position; };
        if (std::erase_if(doomed_[fence.queue], is_past) > 0)
            throw DeviceError("the spy spoiled a command", out_of_resources);
        return timing;
    }
    void abandon() noexcept override { real_->abandon(); }

private:
    void admit_allocation(std::uint64_t bytes) {
        const std::uint64_t limit = spy_->max_allocated_bytes;
        if (spy_->refuse_allocations || (limit != 0 && spy_->allocated_bytes + bytes > limit))
            throw DeviceError("the spy has no memory", out_of_resources);
        ++spy_->allocations;
    }

    [[nodiscard]] bool misleads() const {
        return spy_->misleads && info_.kind == DeviceKind::cpu && info_.rank == 0;
    }

    using Positions = std::array<std::uint64_t, max_queues>;

    struct Buffer {
        std::atomic<std::uint64_t>* counter;
        std::uint64_t bytes;
        std::vector<std::byte> memory;
        Positions last_kernels{};
    };

    /// The mutex must be held.
    void note_uses(const Run& run, Fence fence) {
        for (const KernelArgument& argument : run.arguments) {
            const auto* id = std::get_if<BufferId>(&argument);
            const auto buffer = id != nullptr ? buffers_.find(*id) : buffers_.end();
            if (buffer != buffers_.end()) buffer->second.last_kernels[fence.queue] = fence.position;
        }
    }

    BufferId track(BufferId id, std::atomic<std::uint64_t>* counter = nullptr,
                   std::uint64_t bytes = 0, std::vector<std::byte> memory = {}) {
        const std::lock_guard lock(mutex_);
        buffers_.emplace(id, Buffer{counter, bytes, std::move(memory)});
        if (counter != nullptr) *counter += bytes;
        spy_->peak_bytes =
            std::max<std::uint64_t>(spy_->peak_bytes, spy_->allocated_bytes + spy_->pinned_bytes);
        spy_->largest_buffer = std::max<std::uint64_t>(spy_->largest_buffer, bytes);
        ++spy_->live_buffers;
        return id;
    }

    std::shared_ptr<Backend> real_;
    std::shared_ptr<Spy> spy_;
    DeviceInfo info_;
    DriverTraits driver_;
    std::mutex mutex_;
    std::map<BufferId, Buffer> buffers_;
    Positions collected_{};
    std::array<std::vector<std::uint64_t>, max_queues> doomed_;  ///< Positions.
    std::array<std::map<std::uint64_t, std::vector<std::byte>>, max_queues> taken_;
};

class SpySource final : public DeviceSource {
public:
    SpySource(Device real, std::shared_ptr<Spy> spy)
        : real_(std::move(real)), spy_(std::move(spy)) {}

    const DeviceInfo& info() const override { return real_.info(); }
    std::shared_ptr<Backend> open() const override {
        return std::make_shared<SpyBackend>(Internals::source(real_).open(), spy_);
    }
    std::vector<std::shared_ptr<const DeviceSource>> partition(
        const std::vector<std::size_t>& compute_units) const override {
        return Internals::source(real_).partition(compute_units);
    }

private:
    Device real_;
    std::shared_ptr<Spy> spy_;
};

Device fastest_cpu() {
    return Devices::all().select("cpu").sorted_by(&DeviceInfo::clock_mhz)[0];
}

/// PoCL reads its library of built-ins again, for most of a second, whenever all contexts have
/// ended.
void keep_a_context_open() {
    static const auto* const kept = [] {
        const ApiScope scope;
        return new std::shared_ptr(Internals::source(fastest_cpu()).open());
    }();
    (void)kept;
}

}  // namespace

Device spied(const Device& device, std::shared_ptr<Spy> spy) {
    return Internals::device(std::make_shared<SpySource>(device, std::move(spy)));
}

Devices& devices_under_test() {
    keep_a_context_open();
    static Devices devices = Devices::all();
    return devices;
}

Device strongest() {
    return devices_under_test().sorted_by(&DeviceInfo::compute_units)[0];
}

Devices some_devices(std::size_t count) {
    const Devices& all = devices_under_test();
    Devices chosen;
    for (std::size_t i = 0; i < count; ++i) chosen = chosen + spied(all[i % all.size()]);
    return chosen;
}

Device cpu() {
    keep_a_context_open();
    return fastest_cpu();
}

Runtime separate(const std::vector<double>& shares) {
    return Runtime(some_devices(shares.size()), {.shares = shares, .zero_copy = false});
}

Runtime balanced(std::size_t devices, bool zero_copy) {
    return Runtime(some_devices(devices),
                   {.shares = std::vector<double>(), .zero_copy = zero_copy});
}

Program common_kernels(const Runtime& runtime) {
    return runtime.compile(
#include "kernels.cl.inc"
    );
}

bool eventually(const std::function<bool()>& condition) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
    while (!condition()) {
        if (std::chrono::steady_clock::now() > deadline) return false;
        std::this_thread::sleep_for(pause_between_looks);
    }
    return true;
}

std::vector<std::uint64_t> each(const Report& report, std::uint64_t DeviceReport::*figure) {
    std::vector<std::uint64_t> figures;
    figures.reserve(report.devices.size());
    for (const DeviceReport& device : report.devices) figures.push_back(device.*figure);
    return figures;
}

std::uint64_t total(const Report& report, std::uint64_t DeviceReport::*figure) {
    const auto figures = each(report, figure);
    return std::accumulate(figures.begin(), figures.end(), std::uint64_t{0});
}

}  // namespace yoke::test
