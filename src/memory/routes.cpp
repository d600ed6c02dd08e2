#include "memory/routes.hpp"

#include <algorithm>
#include <optional>
#include <utility>

namespace yoke::detail {
namespace {

struct Holder {
    std::optional<std::size_t> peer;  ///< Or else the host.
    Region held;
    std::uint64_t bytes;
    std::uint64_t* turn;
};

}  // namespace

std::vector<Route> take_routes(const BufferManager& buffers, ArrayState& array, std::size_t device,
                               Region missing) {
    const Network* const network = buffers.backend(device)->driver().network;
    if (network == nullptr || missing.empty()) return {};

    std::vector<Holder> holders;
    const auto consider = [&](std::optional<std::size_t> peer, MemoryId memory,
                              std::uint64_t& turn) {
        Region held = array.directory.current(memory, missing);
        if (const std::uint64_t bytes = held.size())
            holders.push_back({peer, std::move(held), bytes, &turn});
    };
    consider(std::nullopt, MemoryId::host, array.host_turn);
    for (std::size_t peer = 0; peer < array.devices.size(); ++peer) {
        if (buffers.backend(peer)->driver().network == network)
            consider(peer, memory_of(peer), array.devices[peer].turn);
    }
    std::ranges::stable_sort(holders, [](const Holder& a, const Holder& b) {
        return a.bytes != b.bytes ? a.bytes > b.bytes : *a.turn < *b.turn;
    });

    std::vector<Route> routes;
    std::uint64_t ready = 0;
    for (const Holder& holder : holders) {
        Region taken = holder.held & missing;
        if (taken.empty()) continue;
        missing -= taken;
        ready = std::max(ready, ++*holder.turn);
        if (holder.peer) routes.push_back({*holder.peer, std::move(taken)});
    }
    // The rest is on the host's own devices, and will have to pass it.
    array.devices[device].turn = ready > 0 ? ready : ++array.host_turn;
    return routes;
}

}  // namespace yoke::detail
