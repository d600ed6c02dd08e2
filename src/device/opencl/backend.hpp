#pragma once

#include <array>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <unordered_map>

#include "device/backend.hpp"
#include "device/opencl/api.hpp"
#include "device/opencl/quirks.hpp"

namespace yoke::detail::opencl {

/// One OpenCL device, in a context of its own.
class OpenclBackend final : public Backend {
public:
    OpenclBackend(cl::Device device, DeviceInfo info);
    ~OpenclBackend() override;

    [[nodiscard]] const DeviceInfo& info() const override { return info_; }
    [[nodiscard]] const Behaviour& behaviour() const override { return quirks_.behaviour; }

    std::unique_ptr<Module> build(std::string_view source, std::string_view flags) override;
    std::unique_ptr<Module> load(std::string_view binary, std::string_view flags) override;

    BufferId allocate(std::uint64_t bytes) override;
    BufferId adopt(std::span<std::byte> memory) override;
    BufferId pin(std::span<std::byte> memory) override;
    void release(BufferId id) noexcept override;

    Fence submit(std::size_t queue, const Command& command, std::span<const Fence> after) override;
    bool poll(Fence fence) noexcept override;
    void wait(Fence fence) noexcept override;
    double collect(std::size_t queue) override;

    [[nodiscard]] cl_context raw_context() const { return context_(); }
    [[nodiscard]] cl_command_queue raw_queue() const { return queues_[0].handle(); }

private:
    class OpenclModule;

    struct Buffer {
        cl::Buffer handle;
        void* mapping = nullptr;  ///< Of a pin.
    };
    struct Kernel {
        std::mutex mutex;  ///< From setting arguments until the command is enqueued.
        cl::Kernel handle;
        std::vector<std::optional<KernelArgument>> arguments;  ///< As they were last set.
    };
    struct Outcome {
        cl_int status = CL_COMPLETE;
        double seconds = 0;
    };
    /// A synchronous device's commands have an outcome at once; others have an event.
    struct Entry {
        cl::Event event;
        Outcome outcome;
    };
    struct Queue {
        cl::CommandQueue handle;
        std::deque<Entry> entries;
        std::uint64_t collected = 0;
    };
    using Events = std::vector<cl::Event>;

    [[nodiscard]] std::unique_lock<std::recursive_mutex> enter_driver() const;
    [[nodiscard]] bool shares_memory_coherently() const;
    std::unique_ptr<Module> finish_build(const cl::Program& program, std::string_view flags,
                                         bool from_source);
    cl::Buffer create_buffer(std::uint64_t bytes, void* host) const;
    BufferId add_buffer(Buffer buffer);
    cl::Buffer buffer(BufferId id);
    cl::Event event_of(Fence fence);
    static Outcome outcome_of(const cl::Event& event);

    void enqueue(const cl::CommandQueue& queue, const Upload& upload, const Events& after,
                 cl::Event& event);
    void enqueue(const cl::CommandQueue& queue, const Download& download, const Events& after,
                 cl::Event& event);
    void enqueue(const cl::CommandQueue& queue, const Copy& copy, const Events& after,
                 cl::Event& event);
    void enqueue(const cl::CommandQueue& queue, const Fill& fill, const Events& after,
                 cl::Event& event);
    void enqueue(const cl::CommandQueue& queue, const Run& run, const Events& after,
                 cl::Event& event);
    cl_int set_argument(cl::Kernel& kernel, cl_uint index, const KernelArgument& argument);

    cl::Device device_;
    DeviceInfo info_;
    Quirks quirks_;
    cl::Context context_;
    cl::CommandQueue pin_queue_;  ///< Mapping blocks, and must not wait behind kernels.

    std::mutex mutex_;  ///< Guards what follows. Never held while a command is enqueued or awaited.
    std::array<Queue, queue_count> queues_;
    std::unordered_map<BufferId, Buffer> buffers_;
    std::unordered_map<KernelId, std::unique_ptr<Kernel>> kernels_;
    std::uint64_t last_id_ = 0;
};

}  // namespace yoke::detail::opencl
