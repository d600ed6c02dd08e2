#include <yoke/argument.hpp>

#include <fmt/core.h>

#include <yoke/error.hpp>

#include "prepare/port.hpp"
#include "support/internals.hpp"

namespace yoke {
namespace {

using detail::Declaration;
using detail::Internals;
using Kind = Declaration::Kind;

Argument declare(Argument array, std::string_view word, const Declaration& declaration) {
    const auto& value = Internals::value(array);
    const auto* port = std::get_if<std::shared_ptr<const detail::Port>>(&value);
    if (!std::holds_alternative<AnyArray>(value) &&
        !std::holds_alternative<detail::HostMemory>(value) &&
        (port == nullptr || (*port)->kind == detail::PortKind::value ||
         (*port)->kind == detail::PortKind::round)) {
        throw ArgumentError(fmt::format("{}() takes an Array, a vector or a span", word));
    }
    if (Internals::declaration(array).kind != Kind::none) {
        throw ArgumentError(
            fmt::format("{}() was given an array that has a footprint already", word));
    }
    Internals::declaration(array) = declaration;
    return array;
}

}  // namespace

Argument arg(std::string name, Argument value) {
    if (name.empty()) throw ArgumentError("arg() needs the name of a parameter");
    Internals::name(value) = std::move(name);
    return value;
}

Argument whole(Argument array) {
    return declare(std::move(array), "whole", {.kind = Kind::whole});
}

Argument split(Argument array) {
    return declare(std::move(array), "split", {.kind = Kind::split});
}

Argument split(Argument array, Count per_id) {
    return declare(std::move(array), "split", {.kind = Kind::split, .elements = per_id});
}

Argument halo(Argument array, Count radius) {
    return declare(std::move(array), "halo", {.kind = Kind::halo, .radius = radius});
}

Argument halo(Argument array, Count radius, Count per_id) {
    return declare(std::move(array), "halo",
                   {.kind = Kind::halo, .elements = per_id, .radius = radius});
}

Argument per_group(Argument array, Count elements) {
    return declare(std::move(array), "per_group", {.kind = Kind::per_group, .elements = elements});
}

Argument strided(Argument array, const Stride& stride) {
    return declare(std::move(array), "strided", {.kind = Kind::strided, .stride = stride});
}

Argument reduce(Argument array, Reduction op) {
    return declare(std::move(array), "reduce", {.kind = Kind::reduce, .reduction = op});
}

Argument overwrite(Argument footprint) {
    Declaration& declaration = Internals::declaration(footprint);
    if (declaration.kind != Kind::split && declaration.kind != Kind::per_group &&
        declaration.kind != Kind::strided && declaration.kind != Kind::whole) {
        throw ArgumentError(
            "overwrite() takes split(), per_group(), strided() or whole(), as in "
            "overwrite(split(a))");
    }
    declaration.overwrite = true;
    return footprint;
}

}  // namespace yoke
