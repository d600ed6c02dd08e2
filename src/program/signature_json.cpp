// Signatures as the cache keeps them, since a program that is loaded from a binary need not tell.

#include <nlohmann/json.hpp>

#include "program/signature.hpp"

namespace yoke {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ElementType, scalar, width, size)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Parameter, name, type_name, type, space, is_const)

namespace detail {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Signature, parameters, refusal)

std::string serialise(const Signatures& signatures) {
    return nlohmann::json(signatures).dump();
}

Signatures parse_signatures(std::string_view line) {
    return nlohmann::json::parse(line).get<Signatures>();
}

}  // namespace detail
}  // namespace yoke
