#pragma once

#include <nlohmann/json.hpp>

#include "infer/kernel_uses.hpp"

namespace yoke::detail {

inline void to_json(nlohmann::json& json, const KernelUses& /*uses*/) {
    json = nlohmann::json::object();
}

inline void from_json(const nlohmann::json& /*json*/, KernelUses& /*uses*/) {}

}  // namespace yoke::detail
