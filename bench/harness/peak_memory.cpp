#include "harness/peak_memory.hpp"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <future>
#include <stdexcept>

namespace yoke::bench {

std::size_t resident_bytes() {
    std::ifstream statm("/proc/self/statm");
    std::size_t mapped_pages = 0;
    std::size_t resident_pages = 0;
    if (!(statm >> mapped_pages >> resident_pages)) {
        throw std::runtime_error("cannot read the resident size from /proc/self/statm");
    }
    return resident_pages * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

std::size_t peak_bytes(const MemoryGauge& gauge, const std::function<void()>& work) {
    std::size_t peak = gauge();
    std::future<void> worker = std::async(std::launch::async, work);
    while (worker.wait_for(std::chrono::milliseconds(1)) != std::future_status::ready) {
        peak = std::max(peak, gauge());
    }
    worker.get();
    return peak;
}

}  // namespace yoke::bench
