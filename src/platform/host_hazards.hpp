#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <vector>

#include "plan/run_map.hpp"
#include "runtime/array_commands.hpp"

namespace yoke::detail::platform {

/// The client's memory that a command uses.
struct HostAccess {
    enum class Kind : std::uint8_t {
        read,
        write,  ///< A map and an unmap count as this.
        wrap,   ///< The array lies on it.
    };

    Interval addresses;
    Kind kind;
    const ArrayState* array;
};

/// The core orders commands by their arrays, and this by the client's memory: a read into some
/// bytes precedes a later write from them.
class HostHazards {
public:
    /// The jobs that a command must follow.
    [[nodiscard]] Jobs conflicts(Core& core, std::span<const HostAccess> accesses);

    /// The job must follow the conflicts, which it may then stand for.
    void add(std::span<const HostAccess> accesses, const JobPtr& job);

private:
    struct User {
        std::uint64_t serial;
        const ArrayState* array;
        std::weak_ptr<Job> job;

        [[nodiscard]] bool has_ended() const;
        bool operator==(const User& other) const { return serial == other.serial; }
    };
    using Users = std::array<std::vector<User>, 3>;  ///< By the kind of their access.

    void forget_ended();

    RunMap<Users> users_{std::numeric_limits<std::uint64_t>::max()};
    std::uint64_t serial_ = 0;
    std::uint64_t next_sweep_ = 0;
};

}  // namespace yoke::detail::platform
