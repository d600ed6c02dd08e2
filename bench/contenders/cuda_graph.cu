#include "contenders/cuda_graph.hpp"

#include <cuda_runtime.h>

#include <stdexcept>
#include <type_traits>

namespace yoke::bench {
namespace {

constexpr unsigned block_size = 256;

__global__ void logistic(float* x, float rate, unsigned count) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) x[i] = rate * x[i] * (1.0F - x[i]);
}

void require(cudaError_t status) {
    if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

template <class Handle>
using Owner = std::unique_ptr<std::remove_pointer_t<Handle>, cudaError_t (*)(Handle)>;

/// Owns the handle that `create` writes.
template <class Handle, class Create>
Owner<Handle> own(cudaError_t (*destroy)(Handle), const Create& create) {
    Handle handle = nullptr;
    require(create(&handle));
    return {handle, destroy};
}

class CudaGraph final : public ResidentContender {
public:
    CudaGraph(const std::vector<float>& values, float rate, std::size_t rounds)
        : count_(static_cast<unsigned>(values.size())),
          stream_(own(cudaStreamDestroy, cudaStreamCreate)),
          memory_(own(cudaFree, [&](void** memory) { return cudaMalloc(memory, bytes()); })),
          graph_(record(rate, rounds)) {
        require(cudaMemcpy(memory_.get(), values.data(), bytes(), cudaMemcpyHostToDevice));
    }

    void run() override {
        require(cudaGraphLaunch(graph_.get(), stream_.get()));
        require(cudaStreamSynchronize(stream_.get()));
    }

    std::vector<float> fetch(std::size_t) override {
        std::vector<float> values(count_);
        require(cudaMemcpy(values.data(), memory_.get(), bytes(), cudaMemcpyDeviceToHost));
        return values;
    }

private:
    std::size_t bytes() const { return count_ * sizeof(float); }

    Owner<cudaGraphExec_t> record(float rate, std::size_t rounds) const {
        const unsigned blocks = (count_ + block_size - 1) / block_size;
        auto* const x = static_cast<float*>(memory_.get());
        require(cudaStreamBeginCapture(stream_.get(), cudaStreamCaptureModeThreadLocal));
        for (std::size_t round = 0; round < rounds; ++round) {
            logistic<<<blocks, block_size, 0, stream_.get()>>>(x, rate, count_);
        }
        const auto captured = own(cudaGraphDestroy, [&](cudaGraph_t* graph) {
            return cudaStreamEndCapture(stream_.get(), graph);
        });
        require(cudaGetLastError());
        return own(cudaGraphExecDestroy, [&](cudaGraphExec_t* graph) {
            return cudaGraphInstantiateWithFlags(graph, captured.get(), 0);
        });
    }

    unsigned count_;
    Owner<cudaStream_t> stream_;
    Owner<void*> memory_;
    Owner<cudaGraphExec_t> graph_;
};

}  // namespace

std::unique_ptr<ResidentContender> make_cuda_graph(const std::string& card,
                                                   const std::vector<float>& values, float rate,
                                                   std::size_t rounds) {
    int devices = 0;
    if (cudaGetDeviceCount(&devices) != cudaSuccess) return nullptr;
    for (int device = 0; device < devices; ++device) {
        cudaDeviceProp properties{};
        require(cudaGetDeviceProperties(&properties, device));
        if (card != properties.name) continue;
        require(cudaSetDevice(device));
        return std::make_unique<CudaGraph>(values, rate, rounds);
    }
    return nullptr;
}

}  // namespace yoke::bench
