#include "cluster/messages.hpp"

#include <fmt/core.h>

#include <yoke/error.hpp>

namespace yoke::detail::cluster {

Fault Fault::caught() {
    try {
        throw;
    } catch (const BuildError& error) {
        return {Kind::build, error.what()};
    } catch (const DeviceError& error) {
        return {Kind::device, error.what(), error.code()};
    } catch (const std::exception& error) {
        return {Kind::other, error.what()};
    } catch (...) {
        return {Kind::other, "an exception of unknown type"};
    }
}

void Fault::raise(std::string_view where) const {
    if (kind == Kind::build) throw BuildError(message);
    const std::string placed = fmt::format("{}: {}", where, message);
    if (kind == Kind::device) throw DeviceError(placed, code);
    throw Error(placed);
}

}  // namespace yoke::detail::cluster
