#pragma once

#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <tuple>

#include "device/backend.hpp"
#include "device/opencl/api.hpp"
#include "device/opencl/bounce_buffer.hpp"
#include "device/opencl/images.hpp"
#include "device/opencl/queue.hpp"
#include "device/opencl/quirks.hpp"
#include "device/opencl/shape_serialiser.hpp"
#include "device/opencl/table.hpp"
#include "support/page_buffer.hpp"

namespace yoke::detail::opencl {

/// One OpenCL device, in a context of its own.
class OpenclBackend final : public Backend {
public:
    OpenclBackend(cl::Device device, DeviceInfo info);
    ~OpenclBackend() override;

    [[nodiscard]] const DeviceInfo& info() const override { return info_; }
    [[nodiscard]] const DriverTraits& driver() const override { return quirks_.driver; }

    std::unique_ptr<Module> build(std::string_view source, std::string_view flags) override;
    std::unique_ptr<Module> load(std::string_view binary, std::string_view flags) override;
    std::unique_ptr<Module> link(std::span<const TranslationUnit> units, std::string_view flags,
                                 LinkStage stage) override;

    BufferId allocate(std::uint64_t bytes) override;
    BufferId allocate_image(const ImageShape& image) override;
    BufferId adopt(std::span<std::byte> memory) override;
    BufferId pin(std::span<std::byte> memory) override;
    void release(BufferId id) noexcept override;

    Fence submit(std::size_t queue, const Command& command, std::span<const Fence> after,
                 Tracking tracking) override;
    void flush(Fence fence) noexcept override { queues_[fence.queue].flush(fence.position); }
    bool poll(Fence fence) noexcept override { return queues_[fence.queue].poll(fence.position); }
    void wait(Fence fence) noexcept override { queues_[fence.queue].wait(fence.position); }
    Timing collect(Fence fence) override;

    [[nodiscard]] cl_context raw_context() const { return context_(); }
    [[nodiscard]] cl_command_queue raw_queue() { return queues_[0].raw(); }
    [[nodiscard]] cl_mem raw_buffer(BufferId id) { return object(id).handle; }

private:
    class OpenclModule;

    struct Buffer {
        cl::Buffer handle;
        void* mapping = nullptr;  ///< Of a pin.
        cl::Memory image{};       ///< If it is one, there is no `handle`.
        ImageShape shape{};
        /// Those on a plain buffer last as long as it does, since PoCL's commands do not keep them.
        std::map<ImageShape, cl::Memory> images_on_it{};
        std::map<std::pair<std::uint64_t, std::uint64_t>, cl::Buffer> sub_buffers{};
    };
    struct Kernel {
        std::mutex mutex;  ///< From setting arguments until the command is enqueued.
        cl::Kernel handle;
        std::vector<std::optional<KernelArgument>> arguments;  ///< As they were last set.
        ShapeSerialiser* serialiser = nullptr;                 ///< If the driver needs them.
        cl_uint parameters = 0;                                ///< As the driver counts them.
        std::set<std::tuple<Sizes, bool, bool>> shapes;  ///< That the driver has compiled it for.
    };
    using Target = Queue::Target;

    [[nodiscard]] std::unique_lock<std::recursive_mutex> enter_driver() const;
    void attach_bounce_buffer();
    void find_in_place_rule();
    [[nodiscard]] bool shares_memory_coherently(std::size_t alignment, std::size_t multiple) const;
    std::unique_ptr<Module> finish_build(const cl::Program& program, std::string_view flags,
                                         bool from_source);
    std::unique_ptr<Module> link_once(std::span<const TranslationUnit> units,
                                      std::string_view flags, LinkStage stage);
    void check_build(cl_int code, std::string_view call, const cl::Program& program,
                     std::string_view flags) const;
    std::unique_ptr<Module> module_of(const cl::Program& program, bool from_source);
    cl::Buffer create_buffer(std::uint64_t bytes, void* host) const;
    const cl::Buffer& buffer(BufferId id) { return buffers_[id].handle; }
    [[nodiscard]] MemoryObject object(BufferId id);

    void wait_for(Fence fence, std::size_t queue, Events& waits);
    Fence submit_run(std::size_t queue, const Run& run, Events& waits, Tracking tracking);
    template <class Move>
    Fence submit_move(std::size_t queue, const Move& move, Events& waits, Tracking tracking);
    void enqueue(const Target& target, const Upload& upload);
    void enqueue(const Target& target, const Download& download);
    void enqueue(const Target& target, const Copy& copy);
    void enqueue(const Target& target, const Fill& fill);
    void enqueue(const Target& target, const Run& run);
    cl_int set_argument(cl::Kernel& kernel, cl_uint index, const KernelArgument& argument);

    cl::Device device_;
    DeviceInfo info_;
    Quirks quirks_;
    ProfilingClock clock_;
    cl::Context context_;
    cl::CommandQueue pin_queue_;  ///< Mapping blocks, and must not wait behind kernels.
    std::deque<Queue> queues_;
    std::optional<PageBuffer> bounce_memory_;
    BufferId bounce_pin_ = BufferId::none;
    BounceBuffer bounce_;

    Table<BufferId, Buffer> buffers_;
    Table<KernelId, Kernel> kernels_;
    std::mutex objects_mutex_;  ///< Guards the samplers, and what is made on buffers.
    std::map<SamplerBits, cl::Sampler> samplers_;
    std::mutex serialisers_mutex_;
    std::map<std::string, ShapeSerialiser>
        serialisers_;  ///< By name, as the driver takes like programs for one.
};

}  // namespace yoke::detail::opencl
