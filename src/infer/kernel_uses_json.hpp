#pragma once

#include <nlohmann/json.hpp>

#include "infer/kernel_uses.hpp"

namespace yoke::detail {

inline void to_json(nlohmann::json& json, const KernelUses& uses) {
    json = nlohmann::json::object();
    if (!uses.is_known) return;
    json["global_size"] = uses.global_size;
    json["global_offset"] = uses.global_offset;
    json["groups"] = uses.groups;
    json["program_state"] = uses.program_state;
    json["driver_internals"] = uses.driver_internals;
    json["code_digest"] = uses.code_digest;
}

inline void from_json(const nlohmann::json& json, KernelUses& uses) {
    uses.is_known = !json.empty();
    if (!uses.is_known) return;
    json.at("global_size").get_to(uses.global_size);
    json.at("global_offset").get_to(uses.global_offset);
    json.at("groups").get_to(uses.groups);
    json.at("program_state").get_to(uses.program_state);
    json.at("driver_internals").get_to(uses.driver_internals);
    json.at("code_digest").get_to(uses.code_digest);
}

}  // namespace yoke::detail
