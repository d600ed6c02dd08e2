#include "memory/filling.hpp"

#include <algorithm>

namespace yoke::detail {
namespace {

/// The shortest start of the element that, repeated, makes all of it.
Bytes shortest_pattern(std::span<const std::byte> element) {
    std::size_t period = 1;
    while (element.size() % period != 0 ||
           !std::ranges::equal(element.subspan(period), element.first(element.size() - period))) {
        ++period;
    }
    return {element.data(), element.data() + period};
}

}  // namespace

void fill(TransferManager& transfers, ArrayState& array, const Region& region,
          std::span<const std::byte> element, Tasks& tasks) {
    Bytes pattern = shortest_pattern(element);
    if (pattern != array.pattern) {
        // The old pattern is about to be forgotten, so some memory must hold what is left of it.
        Region unmade = array.directory.filled(array.all()) - region;
        for (std::size_t device = 0; device < array.devices.size(); ++device)
            unmade = array.directory.missing(memory_of(device), unmade);
        transfers.make_current_on_host(array, unmade, tasks);
        array.directory.forget_pattern();
        array.pattern = std::move(pattern);
    }
    transfers.tracker().fill(array, region);
}

}  // namespace yoke::detail
