#pragma once

#include <vector>

#include "platform/command.hpp"

namespace yoke::detail::platform {

/// The core orders commands by their arrays, and this by the client's memory: a read into some
/// bytes precedes a later write from them.
class HostHazards {
public:
    /// The jobs that an access must follow.
    [[nodiscard]] Jobs conflicts(Core& core, const HostAccess& access) {
        Jobs found;
        if (access.addresses.empty()) return found;
        std::erase_if(running_, [](const Running& earlier) { return earlier.job->done(); });
        for (const Running& earlier : running_) {
            if (!(access.writes || earlier.access.writes) ||
                !access.addresses.overlaps(earlier.access.addresses))
                continue;
            // Recovery knows nothing of what reaches an array through a map.
            found.push_back(access.is_map || earlier.access.is_map ? once_settled(core, earlier.job)
                                                                   : earlier.job);
        }
        return found;
    }

    /// The job must follow the access's conflicts, which it may then stand for.
    void add(const HostAccess& access, const JobPtr& job) {
        if (access.addresses.empty() || job->done()) return;
        if (access.writes)
            std::erase_if(running_, [&](const Running& earlier) {
                return access.addresses.contains(earlier.access.addresses);
            });
        running_.push_back({access, job});
    }

private:
    struct Running {
        HostAccess access;
        JobPtr job;
    };

    std::vector<Running> running_;
};

}  // namespace yoke::detail::platform
