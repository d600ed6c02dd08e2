#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <map>
#include <vector>

#include "apps/host.hpp"
#include "contenders/plain_program.hpp"

namespace yoke::bench {
namespace {

cl::NDRange to_nd_range(const Range::Sizes& sizes, std::size_t dimensions) {
    return dimensions == 1 ? cl::NDRange(sizes[0]) : cl::NDRange(sizes[0], sizes[1]);
}

class PlainHost : public Host {
public:
    PlainHost(const Machine& machine, const std::string& source)
        : program_(machine.lead_device(), source), queue_(program_.make_queue()) {}

    ArrayId make(std::span<const float> values) final { return add(std::as_bytes(values)); }
    ArrayId make(std::span<const int> values) final { return add(std::as_bytes(values)); }
    ArrayId make_unset(std::size_t floats) final {
        buffers_.push_back(allocate(floats * sizeof(float)));
        return {buffers_.size() - 1};
    }

    void run(const std::string& name, const Range& range,
             std::initializer_list<HostArgument> arguments) final {
        cl::Kernel& kernel = kernels_[name];
        if (kernel() == nullptr) kernel = program_.make_kernel(name);
        cl_uint parameter = 0;
        for (const HostArgument& argument : arguments) {
            std::visit([&](auto value) { kernel.setArg(parameter++, resolve(value)); }, argument);
        }
        queue_.enqueueNDRangeKernel(kernel, cl::NullRange,
                                    to_nd_range(range.sizes(), range.dimensions()),
                                    to_nd_range(range.group_sizes(), range.dimensions()));
    }

    void clear() override { buffers_.clear(); }

protected:
    virtual cl::Buffer allocate(std::size_t bytes) {
        return {program_.context(), CL_MEM_READ_WRITE, bytes};
    }

    void write(ArrayId array, std::span<const std::byte> bytes) override {
        queue_.enqueueWriteBuffer(resolve(array), CL_TRUE, 0, bytes.size(), bytes.data());
    }

    void read(ArrayId array, std::span<std::byte> bytes) override {
        queue_.enqueueReadBuffer(resolve(array), CL_TRUE, 0, bytes.size(), bytes.data());
    }

    const cl::Buffer& resolve(ArrayId array) const { return buffers_[array.index]; }
    static int resolve(int scalar) { return scalar; }
    static float resolve(float scalar) { return scalar; }

    PlainProgram program_;
    cl::CommandQueue queue_;
    std::vector<cl::Buffer> buffers_;

private:
    ArrayId add(std::span<const std::byte> bytes) {
        buffers_.push_back(allocate(bytes.size()));
        const ArrayId array{buffers_.size() - 1};
        write(array, bytes);
        return array;
    }

    std::map<std::string, cl::Kernel> kernels_;
};

void copy_on_threads(std::byte* to, const std::byte* from, std::size_t bytes) {
    constexpr std::size_t block = std::size_t{256} << 10;
#ifdef _OPENMP
#pragma omp parallel for num_threads(8) if (bytes > block)
#endif
    for (std::size_t first = 0; first < bytes; first += block) {
        std::memcpy(to + first, from + first, std::min(block, bytes - first));
    }
}

class TunedHost final : public PlainHost {
public:
    TunedHost(const Machine& machine, const std::string& source)
        : PlainHost(machine, source),
          chunk_bytes_(machine.pick<std::size_t>(4 << 10, 8 << 20, 8 << 20)) {
        for (Chunk& chunk : chunks_) {
            chunk.buffer = cl::Buffer(program_.context(), CL_MEM_ALLOC_HOST_PTR, chunk_bytes_);
            chunk.data = static_cast<std::byte*>(queue_.enqueueMapBuffer(
                chunk.buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, chunk_bytes_));
        }
    }
    TunedHost(const TunedHost&) = delete;
    TunedHost& operator=(const TunedHost&) = delete;

    // Through the C API, which does not throw.
    ~TunedHost() override {
        for (const Chunk& chunk : chunks_) {
            clEnqueueUnmapMemObject(queue_(), chunk.buffer(), chunk.data, 0, nullptr, nullptr);
        }
        clFinish(queue_());
    }

    void clear() override {
        for (const cl::Buffer& buffer : buffers_)
            idle_.emplace(buffer.getInfo<CL_MEM_SIZE>(), buffer);
        buffers_.clear();
    }

private:
    /// Pinned memory, and the latest transfer that uses it.
    struct Chunk {
        cl::Buffer buffer;
        std::byte* data = nullptr;
        cl::Event transfer;
    };

    cl::Buffer allocate(std::size_t bytes) override {
        const std::size_t size = std::bit_ceil(bytes);
        const auto reused = idle_.extract(size);
        return reused ? reused.mapped() : PlainHost::allocate(size);
    }

    void write(ArrayId array, std::span<const std::byte> bytes) override {
        if (is_small(bytes.size())) return PlainHost::write(array, bytes);
        for (std::size_t first = 0; first < bytes.size(); first += chunk_bytes_) {
            const std::size_t count = std::min(chunk_bytes_, bytes.size() - first);
            Chunk& chunk = await_chunk(first);
            copy_on_threads(chunk.data, &bytes[first], count);
            queue_.enqueueWriteBuffer(resolve(array), CL_FALSE, first, count, chunk.data, nullptr,
                                      &chunk.transfer);
            queue_.flush();
        }
    }

    void read(ArrayId array, std::span<std::byte> bytes) override {
        if (is_small(bytes.size())) return PlainHost::read(array, bytes);
        const auto count_from = [&](std::size_t first) {
            return std::min(chunk_bytes_, bytes.size() - first);
        };
        const auto start_download = [&](std::size_t first) {
            Chunk& chunk = await_chunk(first);
            queue_.enqueueReadBuffer(resolve(array), CL_FALSE, first, count_from(first), chunk.data,
                                     nullptr, &chunk.transfer);
        };
        start_download(0);
        for (std::size_t first = 0; first < bytes.size(); first += chunk_bytes_) {
            if (first + chunk_bytes_ < bytes.size()) start_download(first + chunk_bytes_);
            copy_on_threads(&bytes[first], await_chunk(first).data, count_from(first));
        }
    }

    bool is_small(std::size_t bytes) const { return bytes < chunk_bytes_ / 8; }

    /// The chunk that carries the bytes from `first` on, once its latest transfer has ended.
    Chunk& await_chunk(std::size_t first) {
        Chunk& chunk = chunks_[first / chunk_bytes_ % chunks_.size()];
        if (chunk.transfer() != nullptr) chunk.transfer.wait();
        return chunk;
    }

    std::size_t chunk_bytes_;
    std::array<Chunk, 2> chunks_;
    std::multimap<std::size_t, cl::Buffer> idle_;  ///< By size.
};

}  // namespace

std::unique_ptr<Host> make_plain_host(const Machine& machine, const std::string& source) {
    return std::make_unique<PlainHost>(machine, source);
}

std::unique_ptr<Host> make_tuned_host(const Machine& machine, const std::string& source) {
    return std::make_unique<TunedHost>(machine, source);
}

}  // namespace yoke::bench
