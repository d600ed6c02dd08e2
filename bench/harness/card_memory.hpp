#pragma once

#include <optional>
#include <string>

#include "harness/peak_memory.hpp"

namespace yoke::bench {

/// The memory that all processes use on the first NVIDIA card of that name, as nvidia-smi shows it.
/// Nothing if the driver's management library, NVML, is missing or cannot tell.
[[nodiscard]] std::optional<MemoryGauge> card_memory_gauge(const std::string& card);

}  // namespace yoke::bench
