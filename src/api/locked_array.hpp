#pragma once

// What the functions of arrays and of images begin with.

#include <memory>
#include <string_view>
#include <utility>

#include <fmt/core.h>

#include "memory/copying.hpp"
#include "runtime/api_scope.hpp"
#include "runtime/arrays.hpp"
#include "runtime/views.hpp"
#include "support/internals.hpp"

namespace yoke::detail {

inline ArrayHandle& checked(const std::shared_ptr<ArrayHandle>& handle) {
    if (!handle) throw ArgumentError("this Array is a handle to nothing; Runtime makes arrays");
    return *handle;
}

/// An array, with its scheduler's lock held.
struct Locked {
    enum Purpose : std::uint8_t { to_look, to_queue };

    explicit Locked(const std::shared_ptr<ArrayHandle>& handle, Purpose purpose = to_look)
        : core(core_of(checked(handle))),
          guard(lock(core->scheduler, purpose)),
          array(handle->state()) {}

    static Scheduler::Guard lock(Scheduler& scheduler, Purpose purpose) {
        if (purpose == to_queue) scheduler.admit();
        return scheduler.lock();
    }

    [[nodiscard]] Event event(JobPtr job) const { return Internals::event(core, std::move(job)); }

    ApiScope scope;
    const std::shared_ptr<Core>& core;
    Scheduler::Guard guard;
    ArrayPtr array;
};

inline void require_free(const ArrayState& array, const Region& read, const Region& written,
                         std::string_view what) {
    if (!array.conflicts_with_view(read, written)) return;
    throw ArgumentError(
        fmt::format("{} conflicts with a live view of the array; let the view end first", what));
}

/// The other side of a copy. The lock is that of `held`.
inline const ArrayHandle& beside(const Locked& held, const AnyArray& other) {
    const ArrayHandle& handle = checked(Internals::handle(other));
    if (core_of(handle) != held.core)
        throw ArgumentError("the arrays of a copy belong to different runtimes");
    return handle;
}

inline Event queue_copy(const Locked& held, const ArrayPtr& from, const Region& read,
                        const ArrayPtr& to, const Region& written) {
    if (from == to && !(read & written).empty())
        throw ArgumentError(to->image ? "the two regions of a copy within one image overlap"
                                      : "the two ranges of a copy within one array overlap");
    require_writable(*to);
    require_free(*from, read, {}, "a copy");
    require_free(*to, {}, written, "a copy");
    return held.event(held.core->scheduler.submit(
        {{from}, {to, written}},
        [&transfers = held.core->transfers, from, to, read, written](Job& job) {
            if (!read.empty()) copy(transfers, *from, read, *to, written, job.tasks);
        }));
}

}  // namespace yoke::detail
