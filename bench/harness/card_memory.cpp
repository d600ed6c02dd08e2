#include "harness/card_memory.hpp"

#include <dlfcn.h>

#include <array>
#include <cstdint>
#include <memory>
#include <stdexcept>

namespace yoke::bench {
namespace {

/// nvmlMemory_v2_t.
struct NvmlMemory {
    unsigned version = sizeof(NvmlMemory) | 2U << 24U;
    std::uint64_t total = 0;
    std::uint64_t reserved = 0;
    std::uint64_t free = 0;
    std::uint64_t used = 0;
};

/// NVML comes with the driver, so it is loaded at run time, and its header is not needed.
class Nvml {
public:
    Nvml() : library_(dlopen("libnvidia-ml.so.1", RTLD_NOW)), started_(call("nvmlInit_v2")) {}
    Nvml(const Nvml&) = delete;
    Nvml& operator=(const Nvml&) = delete;
    ~Nvml() {
        if (started_) call("nvmlShutdown");
        if (library_ != nullptr) dlclose(library_);
    }

    /// The card's handle, or null.
    [[nodiscard]] void* find(const std::string& card) const {
        void* handle = nullptr;
        for (unsigned index = 0; call("nvmlDeviceGetHandleByIndex_v2", index, &handle); ++index) {
            std::array<char, 96> name{};
            if (call("nvmlDeviceGetName", handle, name.data(), unsigned{name.size()}) &&
                card == name.data()) {
                return handle;
            }
        }
        return nullptr;
    }

    [[nodiscard]] std::optional<std::size_t> used_bytes(void* handle) const {
        NvmlMemory memory;
        if (!call("nvmlDeviceGetMemoryInfo_v2", handle, &memory)) return std::nullopt;
        return memory.used;
    }

private:
    /// Whether the function exists and succeeds. The arguments must have its exact types.
    template <class... Parameters>
    bool call(const char* name, Parameters... arguments) const {
        void* const function = library_ != nullptr ? dlsym(library_, name) : nullptr;
        return function != nullptr &&
               reinterpret_cast<int (*)(Parameters...)>(function)(arguments...) == 0;
    }

    void* library_;
    bool started_;
};

}  // namespace

std::optional<MemoryGauge> card_memory_gauge(const std::string& card) {
    const auto nvml = std::make_shared<const Nvml>();
    void* const handle = nvml->find(card);
    if (handle == nullptr || !nvml->used_bytes(handle)) return std::nullopt;
    return [nvml, handle] {
        if (const auto used = nvml->used_bytes(handle)) return *used;
        throw std::runtime_error("NVML stopped reporting the card's memory");
    };
}

}  // namespace yoke::bench
