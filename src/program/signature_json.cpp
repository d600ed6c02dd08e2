// Signatures as the cache keeps them, since a program that is loaded from a binary need not tell.

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <utility>

#include <nlohmann/json.hpp>

#include <yoke/error.hpp>

#include "program/signature.hpp"
#include "support/json_nesting.hpp"

namespace yoke::detail {
namespace {

using Json = nlohmann::json;

Json write(const Parameter& parameter) {
    const ElementType type = parameter.type;
    Json json = {{"name", parameter.name},
                 {"type_name", parameter.type_name},
                 {"type", {{"scalar", type.scalar}, {"width", type.width}, {"size", type.size}}},
                 {"space", parameter.space},
                 {"is_const", parameter.is_const},
                 {"is_sampler", parameter.is_sampler}};
    if (parameter.image)
        json["image"] = {{"kind", parameter.image->kind}, {"access", parameter.image->access}};
    return json;
}

void require(bool holds, std::string_view what) {
    if (!holds) throw Error("a signature has a bad " + std::string(what));
}

template <class T>
T read_up_to(const Json& json, const char* key, T last) {
    const Json& number = json.at(key);
    require(number.is_number_unsigned(), key);
    require(number.get<std::uint64_t>() <= static_cast<std::uint64_t>(last), key);
    return static_cast<T>(number.get<std::uint64_t>());
}

ElementType read_type(const Json& json) {
    constexpr std::array<std::size_t, 6> widths{1, 2, 3, 4, 8, 16};
    const ElementType type{read_up_to(json, "scalar", Scalar::f64),
                           read_up_to(json, "width", widths.back()),
                           read_up_to(json, "size", std::numeric_limits<std::uint32_t>::max())};
    require(std::ranges::count(widths, type.width) > 0, "width");
    require(type.scalar == Scalar::opaque ? type.width == 1
                                          : type == ElementType::of(type.scalar, type.width),
            "type");
    return type;
}

Signature read_signature(const Json& json) {
    Signature signature;
    json.at("refusal").get_to(signature.refusal);
    json.at("qualifiers").get_to(signature.qualifiers);
    json.at("attributes").get_to(signature.attributes);
    for (const Json& each : json.at("parameters").get_ref<const Json::array_t&>()) {
        Parameter& parameter = signature.parameters.emplace_back();
        each.at("name").get_to(parameter.name);
        each.at("type_name").get_to(parameter.type_name);
        parameter.type = read_type(each.at("type"));
        parameter.space = read_up_to(each, "space", AddressSpace::local);
        each.at("is_const").get_to(parameter.is_const);
        each.at("is_sampler").get_to(parameter.is_sampler);
        if (const auto image = each.find("image"); image != each.end()) {
            parameter.image = {read_up_to(*image, "kind", ImageKind::image3d),
                               read_up_to(*image, "access", ImageParameter::Access::read_write)};
        }
        // A launch divides by it.
        require(parameter.type.size > 0 || !signature.refusal.empty(), "size");
    }
    require(signature.qualifiers.size() == signature.parameters.size(), "list of qualifiers");
    return signature;
}

}  // namespace

std::string serialise(const Signatures& signatures) {
    Json json = Json::object();
    for (const auto& [name, signature] : signatures) {
        Json parameters = Json::array();
        for (const Parameter& each : signature.parameters) parameters.push_back(write(each));
        json[name] = {{"parameters", std::move(parameters)},
                      {"refusal", signature.refusal},
                      {"qualifiers", signature.qualifiers},
                      {"attributes", signature.attributes}};
    }
    return json.dump();
}

Signatures parse_signatures(std::string_view line) {
    try {
        const Json json = parse_json(line, "a signature");
        Signatures signatures;
        for (const auto& [name, signature] : json.get_ref<const Json::object_t&>()) {
            signatures.emplace(name, read_signature(signature));
        }
        return signatures;
    } catch (const Json::exception& error) {
        throw Error(std::string("a signature is malformed: ") + error.what());
    }
}

}  // namespace yoke::detail
