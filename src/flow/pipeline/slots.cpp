#include "flow/pipeline/slots.hpp"

#include <algorithm>

#include "runtime/array_handle.hpp"
#include "support/internals.hpp"

namespace yoke::detail {
namespace {

AnyArray make_array(const std::shared_ptr<Core>& core, const Port& port, bool pin_eagerly) {
    auto state = std::make_shared<ArrayState>(port.type, array_bytes(port.type, port.count),
                                              core->devices.size());
    state->pin_eagerly = pin_eagerly;
    return Internals::array(std::make_shared<ArrayHandle>(core, std::move(state)));
}

}  // namespace

AnyArray make_slot(const std::shared_ptr<Core>& core, const Port& port) {
    return make_array(core, port, false);
}

AnyArray Slots::take() {
    const auto is_free = [](const AnyArray& a) { return Internals::handle(a).use_count() == 1; };
    if (const auto free = std::ranges::find_if(arrays_, is_free); free != arrays_.end())
        return *free;
    // A caller that keeps so many may well keep them all, and a pin for one trip does not pay.
    const bool is_hoarded = arrays_.size() == most_;
    if (is_hoarded) arrays_.pop_front();
    return arrays_.emplace_back(make_array(core_, *port_, !is_hoarded));
}

}  // namespace yoke::detail
