#include "cluster/session.hpp"

#include <algorithm>
#include <chrono>
#include <future>
#include <limits>
#include <utility>

#include "cluster/remote_device.hpp"
#include "support/internals.hpp"

namespace yoke::detail::cluster {
namespace {

constexpr std::size_t probe_bytes = std::size_t{1} << 20;

/// The least of a few tries, of which the first may have to connect.
double time_probe(Coordinator& coordinator, std::size_t rank, std::span<std::byte> load,
                  int tries) {
    double least = std::numeric_limits<double>::max();
    for (; tries > 0; --tries) {
        const auto start = std::chrono::steady_clock::now();
        const Probe probe{coordinator.fresh_ticket(), load.size()};
        const auto sent = std::make_shared<std::promise<void>>();
        const std::future<void> is_sent = sent->get_future();
        if (!load.empty()) {
            coordinator.transfer({TransferEnd::out, rank, probe.ticket}, load.data(),
                                 {0, load.size()}, [sent] { sent->set_value(); });
        }
        coordinator.query(rank, DeviceId::none, probe);
        if (!load.empty()) is_sent.wait();
        const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
        least = std::min(least, taken.count());
    }
    return least;
}

/// A first guess, until launches have timed their own transfers.
Node measure(const std::shared_ptr<Coordinator>& coordinator, std::size_t rank,
             std::span<std::byte> load) {
    const double empty = time_probe(*coordinator, rank, {}, 3);
    const double loaded = time_probe(*coordinator, rank, load, 2);
    return {coordinator, rank, empty,
            static_cast<double>(load.size()) / std::max(loaded - empty, loaded / 2)};
}

}  // namespace

Session::Session(std::shared_ptr<Coordinator> shared_coordinator, const Membership& membership)
    : coordinator(std::move(shared_coordinator)) {
    std::vector<Device> all(membership.own.begin(), membership.own.end());
    std::vector<std::byte> load(probe_bytes);
    for (std::size_t rank = 0; rank < membership.members.size(); ++rank) {
        const Member& member = membership.members[rank];
        skipped.insert(skipped.end(), member.skipped.begin(), member.skipped.end());
        if (rank == 0 || member.offers.empty()) continue;
        const Node node = measure(coordinator, rank, load);
        for (const DeviceOffer& offer : member.offers)
            all.push_back(Internals::device(remote_device(node, offer)));
    }
    devices = Devices(std::move(all));
}

}  // namespace yoke::detail::cluster
