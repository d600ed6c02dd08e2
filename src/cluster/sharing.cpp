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

std::vector<std::vector<std::size_t>> share_out(const std::vector<std::vector<std::string>>& seen) {
    struct Claim {
        std::size_t who;
        std::size_t place;
    };
    std::vector<std::vector<Claim>> things;
    std::map<std::string_view, std::size_t> numbers;
    for (std::size_t who = 0; who < seen.size(); ++who) {
        for (std::size_t place = 0; place < seen[who].size(); ++place) {
            const auto [entry, is_new] = numbers.try_emplace(seen[who][place], things.size());
            if (is_new) things.emplace_back();
            things[entry->second].push_back({who, place});
        }
    }
    // What few can see goes first, so that the rest can even things out.
    std::ranges::stable_sort(things, {}, &std::vector<Claim>::size);
    std::vector<std::vector<std::size_t>> shares(seen.size());
    for (const std::vector<Claim>& claims : things) {
        const Claim poorest =
            std::ranges::min(claims, {}, [&](Claim claim) { return shares[claim.who].size(); });
        shares[poorest.who].push_back(poorest.place);
    }
    for (std::vector<std::size_t>& share : shares) std::ranges::sort(share);
    return shares;
}

}  // namespace yoke::detail::cluster
