#include "cluster/membership.hpp"

#include <sched.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <numeric>
#include <thread>

#include <fmt/core.h>

#include <yoke/error.hpp>
#include <yoke/runtime.hpp>

#include "cluster/codec.hpp"
#include "cluster/environment.hpp"
#include "cluster/sharing.hpp"
#include "support/internals.hpp"
#include "support/process.hpp"

namespace yoke::detail::cluster {
namespace {

std::size_t rank_in(MPI_Comm communicator) {
    int rank = 0;
    MPI_Comm_rank(communicator, &rank);
    return rank;
}

/// A rank may come long after the others, and a blocking call would spin until it did.
void await_all(MPI_Comm communicator) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibarrier(communicator, &request);
    for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), done == 0;)
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

/// Every rank's text. Versions are compared through this, so it must never change.
std::vector<std::string> exchange_text(MPI_Comm communicator, std::string_view own) {
    int ranks = 0;
    MPI_Comm_size(communicator, &ranks);
    const int size = static_cast<int>(own.size());
    std::vector<int> sizes(ranks);
    MPI_Allgather(&size, 1, MPI_INT, sizes.data(), 1, MPI_INT, communicator);
    std::vector<int> starts(ranks);
    std::exclusive_scan(sizes.begin(), sizes.end(), starts.begin(), 0);
    std::string all(starts.back() + sizes.back(), '\0');
    MPI_Allgatherv(own.data(), size, MPI_CHAR, all.data(), sizes.data(), starts.data(), MPI_CHAR,
                   communicator);
    std::vector<std::string> texts;
    texts.reserve(ranks);
    for (int rank = 0; rank < ranks; ++rank) texts.push_back(all.substr(starts[rank], sizes[rank]));
    return texts;
}

template <class Message>
std::vector<Message> exchange(MPI_Comm communicator, const Message& own) {
    std::vector<Message> all;
    for (std::string_view bytes : exchange_text(communicator, encode(own)))
        all.push_back(decode<Message>(bytes));
    return all;
}

void require_one_version(MPI_Comm communicator, std::string_view stamp) {
    const std::vector<std::string> stamps = exchange_text(communicator, stamp);
    const std::vector<std::string> hosts = exchange_text(communicator, host_name());
    for (std::size_t rank = 1; rank < stamps.size(); ++rank) {
        if (stamps[rank] == stamps[0]) continue;
        throw Error(fmt::format("{} has {}, but {} has {}; run the same build on every host",
                                location_of(hosts[0], 0), stamps[0], location_of(hosts[rank], rank),
                                stamps[rank]));
    }
}

bool is_cpu(const DeviceInfo& info) {
    return info.kind == DeviceKind::cpu;
}

/// A launcher may show each rank other cards, or bind it to some cores.
HostResources resources_with(const Devices& cards) {
    std::vector<DeviceInfo> infos;
    for (const Device& card : cards) infos.push_back(card.info());
    HostResources resources{card_names(infos)};
    cpu_set_t allowed;
    const bool is_known = sched_getaffinity(0, sizeof(allowed), &allowed) == 0;
    for (unsigned core = 0; core < (is_known ? CPU_SETSIZE : std::thread::hardware_concurrency());
         ++core) {
        if (!is_known || CPU_ISSET(core, &allowed)) resources.cores.push_back(std::to_string(core));
    }
    return resources;
}

std::vector<std::size_t> share_of(std::size_t rank, const std::vector<HostResources>& all_resources,
                                  std::vector<std::string> HostResources::*kind) {
    std::vector<std::vector<std::string>> seen;
    seen.reserve(all_resources.size());
    for (const HostResources& resources : all_resources) seen.push_back(resources.*kind);
    return distribute(seen)[rank];
}

/// A driver that cannot cut its CPU runs on all of it, as far as the rank's binding lets it.
Device narrowed(const Device& cpu, std::size_t cores) {
    try {
        return cpu.with_cores(std::clamp<std::size_t>(cores, 1, cpu.info().compute_units));
    } catch (const Error&) {
        return cpu;
    }
}

Devices selected(std::string_view selector, Member& member) {
    try {
        const Devices all = Devices::all();
        member.skipped = Devices::skipped();
        if (all.empty()) throw Error("no OpenCL device was found");
        const auto chosen = selector.empty()
                                ? options_from_variable("devices", "YOKE_DEVICES").devices
                                : std::string(selector);
        return chosen ? all.select(*chosen) : all;
    } catch (const Error& error) {
        member.skipped.push_back({"", error.what()});
        return {};
    }
}

/// This rank's part of what the selector picks on its host.
Devices take_part(MPI_Comm communicator, std::string_view selector, Member& member) {
    const Devices wanted = selected(selector, member);
    const Devices cards = wanted.filter(std::not_fn(is_cpu));
    const std::size_t cpus = wanted.size() - cards.size();
    HostResources resources = resources_with(cards);
    if (cpus == 0) resources.cores.clear();

    MPI_Comm host = MPI_COMM_NULL;
    MPI_Comm_split_type(communicator, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    const std::vector<HostResources> all_resources = exchange(host, resources);
    const std::size_t rank = rank_in(host);
    MPI_Comm_free(&host);
    const std::vector<std::size_t> own_cards = share_of(rank, all_resources, &HostResources::cards);
    const std::size_t cores = share_of(rank, all_resources, &HostResources::cores).size();
    const auto ranks_with_cores = static_cast<std::uint64_t>(std::ranges::count_if(
        all_resources, [](const HostResources& each) { return !each.cores.empty(); }));

    std::vector<Device> own;
    for (std::size_t card = 0; const Device& device : wanted) {
        if (!is_cpu(device.info()) && !std::ranges::binary_search(own_cards, card++)) continue;
        own.push_back(is_cpu(device.info()) ? narrowed(device, cores) : device);
        DeviceInfo info = own.back().info();
        if (is_cpu(info)) info.global_memory /= ranks_with_cores;
        info.max_allocation = std::min(info.max_allocation, info.global_memory);
        member.offers.push_back(
            {member.offers.size(), std::move(info), Internals::source(own.back()).properties()});
    }
    if (own.empty() && !wanted.empty())
        member.skipped.push_back({"", "other ranks on its host have all the devices"});
    return Devices(std::move(own));
}

}  // namespace

std::string build_stamp() {
    return fmt::format("yoke {} (protocol {}, {}-bit, {}-endian)", version(), protocol_version,
                       8 * sizeof(std::size_t),
                       std::endian::native == std::endian::little ? "little" : "big");
}

std::string location_of(std::string_view host, std::size_t rank) {
    return fmt::format("{}, rank {}", host, rank);
}

Membership form_cluster(MPI_Comm communicator, std::string_view selector, std::string_view stamp) {
    await_all(communicator);
    require_one_version(communicator, stamp);
    Membership membership;
    MPI_Comm_dup(communicator, &membership.communicator);
    // Nothing can go on without a rank that has gone, and no caller could do better than to end.
    MPI_Comm_set_errhandler(membership.communicator, MPI_ERRORS_ARE_FATAL);
    membership.rank = rank_in(membership.communicator);

    Member member{host_name()};
    membership.own = take_part(membership.communicator, selector, member);
    const std::string here = location_of(member.host, membership.rank);
    for (Skipped& skipped : member.skipped)
        skipped.name = skipped.name.empty() ? here : fmt::format("{} on {}", skipped.name, here);
    membership.members = exchange(membership.communicator, member);
    return membership;
}

}  // namespace yoke::detail::cluster
