#include "flow/pipeline/slots.hpp"

#include <algorithm>

#include "runtime/arrays.hpp"
#include "runtime/images.hpp"
#include "support/internals.hpp"

namespace yoke::detail {
namespace {

AnyArray array_for(const std::shared_ptr<Core>& core, const Port& port, bool pin_eagerly) {
    ArrayPtr state =
        port.image ? make_image(*core, *port.image) : make_array(*core, port.type, port.count);
    state->pin_eagerly = pin_eagerly;
    return handle_to(core, std::move(state));
}

}  // namespace

AnyArray make_slot(const std::shared_ptr<Core>& core, const Port& port) {
    return array_for(core, port, false);
}

AnyArray Slots::take() {
    const auto is_free = [](const AnyArray& a) { return Internals::handle(a).use_count() == 1; };
    if (const auto free = std::ranges::find_if(arrays_, is_free); free != arrays_.end())
        return *free;
    // A caller that keeps so many may well keep them all, and a pin for one trip does not pay.
    const bool is_full = arrays_.size() == max_slots_;
    if (is_full) arrays_.pop_front();
    return arrays_.emplace_back(array_for(core_, *port_, !is_full));
}

}  // namespace yoke::detail
