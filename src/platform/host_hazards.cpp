#include "platform/host_hazards.hpp"

#include <algorithm>
#include <functional>

#include "runtime/core.hpp"

namespace yoke::detail::platform {
namespace {

using AccessKind = HostAccess::Kind;

constexpr std::array access_kinds{AccessKind::read, AccessKind::write, AccessKind::wrap};

constexpr std::size_t index_of(AccessKind kind) {
    return static_cast<std::size_t>(kind);
}

/// OpenCL leaves it undefined what two objects on one memory see of each other.
bool kinds_conflict(AccessKind a, AccessKind b) {
    return a != b || a == AccessKind::write;
}

}  // namespace

bool HostHazards::User::has_ended() const {
    const JobPtr own = job.lock();
    return !own || own->done();
}

Jobs HostHazards::conflicts(Core& core, std::span<const HostAccess> accesses) {
    Jobs found;
    for (const HostAccess& access : accesses) {
        users_.visit(access.addresses, [&](Interval /*part*/, const Users& users) {
            for (const AccessKind earlier : access_kinds) {
                if (!kinds_conflict(access.kind, earlier)) continue;
                const bool is_wrap = access.kind == AccessKind::wrap || earlier == AccessKind::wrap;
                for (const User& user : users[index_of(earlier)]) {
                    if (is_wrap && user.array == access.array) continue;
                    if (JobPtr job = user.job.lock(); job && !job->done())
                        found.push_back(std::move(job));
                }
            }
        });
    }
    if (found.empty()) return found;
    std::ranges::sort(found);
    found.erase(std::ranges::unique(found).begin(), found.end());
    // Recovery knows nothing of the client's memory, so it could redo them out of this order.
    return {once_settled(core, found)};
}

void HostHazards::add(std::span<const HostAccess> accesses, const JobPtr& job) {
    if (accesses.empty() || job->done()) return;
    if (serial_ >= next_sweep_) forget_ended();
    for (const HostAccess& access : accesses) {
        const User user{++serial_, access.array, job};
        users_.update(access.addresses, [&](Users& users) {
            if (access.kind == AccessKind::write) {
                users[index_of(AccessKind::read)].clear();
                users[index_of(AccessKind::write)].clear();
                std::erase_if(users[index_of(AccessKind::wrap)],
                              [&](const User& other) { return other.array != access.array; });
            }
            users[index_of(access.kind)].push_back(user);
        });
    }
}

/// It runs again once as many users have come as it has left, so its work is constant for each.
void HostHazards::forget_ended() {
    constexpr std::uint64_t min_interval = 64;
    next_sweep_ = serial_ + min_interval;
    users_.update({0, users_.size()}, [&](Users& users) {
        for (std::vector<User>& of_kind : users) {
            std::erase_if(of_kind, std::mem_fn(&User::has_ended));
            next_sweep_ += of_kind.size();
        }
    });
}

}  // namespace yoke::detail::platform
