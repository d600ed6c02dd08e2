#pragma once

// A forked child has none of yoke's threads or the drivers', and any of their locks may be held.

#include <memory>
#include <utility>

namespace yoke::detail {

/// Call it before the first use of a driver. Children that are forked earlier may use yoke freely.
void register_fork_handler();

[[nodiscard]] bool is_forked_child();

/// Throws Error in such a child.
void refuse_if_forked();

/// As make_shared(), for what would wait for a thread or call a driver as it ends. In a forked
/// child it never ends.
template <class T, class... Arguments>
[[nodiscard]] std::shared_ptr<T> make_fork_safe(Arguments&&... arguments) {
    union Holder {
        explicit Holder(Arguments&&... given) : value(std::forward<Arguments>(given)...) {}
        ~Holder() {
            if (!is_forked_child()) value.~T();
        }
        T value;
    };
    const auto holder = std::make_shared<Holder>(std::forward<Arguments>(arguments)...);
    return {holder, &holder->value};
}

}  // namespace yoke::detail
