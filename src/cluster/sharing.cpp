#include "cluster/sharing.hpp"

#include <algorithm>
#include <map>
#include <string_view>

#include <fmt/core.h>

namespace yoke::detail::cluster {

std::vector<std::string> card_names(const std::vector<DeviceInfo>& cards) {
    std::vector<std::string> names;
    std::map<std::string, std::size_t> alike;
    for (const DeviceInfo& card : cards) {
        const std::string kind = fmt::format("{} {} {}", card.platform, card.name,
                                             card.uuid.empty() ? card.pci_address : card.uuid);
        names.push_back(fmt::format("{} {}", kind, alike[kind]++));
    }
    return names;
}

std::vector<std::vector<std::size_t>> distribute(
    const std::vector<std::vector<std::string>>& seen) {
    struct Claim {
        std::size_t rank;
        std::size_t place;
    };
    std::vector<std::vector<Claim>> resources;
    std::map<std::string_view, std::size_t> numbers;
    for (std::size_t rank = 0; rank < seen.size(); ++rank) {
        for (std::size_t place = 0; place < seen[rank].size(); ++place) {
            const auto [entry, is_new] = numbers.try_emplace(seen[rank][place], resources.size());
            if (is_new) resources.emplace_back();
            resources[entry->second].push_back({rank, place});
        }
    }
    // What few ranks see goes first, so that the rest can even the shares out.
    std::ranges::stable_sort(resources, {}, &std::vector<Claim>::size);
    std::vector<std::vector<std::size_t>> shares(seen.size());
    for (const std::vector<Claim>& claims : resources) {
        const Claim smallest =
            std::ranges::min(claims, {}, [&](Claim claim) { return shares[claim.rank].size(); });
        shares[smallest.rank].push_back(smallest.place);
    }
    for (std::vector<std::size_t>& share : shares) std::ranges::sort(share);
    return shares;
}

}  // namespace yoke::detail::cluster
