#include <algorithm>
#include <vector>

#include <fmt/core.h>

#include <yoke/array.hpp>

#include "api/locked_array.hpp"
#include "issue/host_access.hpp"
#include "memory/copying.hpp"
#include "memory/filling.hpp"
#include "runtime/api_scope.hpp"
#include "runtime/arrays.hpp"
#include "runtime/views.hpp"
#include "support/internals.hpp"

namespace yoke {
namespace detail {

void throw_bad_index(std::size_t index, std::size_t size) {
    throw ArgumentError(fmt::format("index {} is past the end of a view of {}", index, size));
}

}  // namespace detail

using namespace detail;

std::size_t AnyArray::size() const {
    const Locked held(handle_);
    return handle_->count();
}

ElementType AnyArray::element_type() const {
    return checked(handle_).type();
}

AnyArray AnyArray::part(Count first, Count count) const {
    const ApiScope scope;
    (void)checked(handle_);
    return part_of(handle_, first, count);
}

AnyArray AnyArray::as_aligned(ElementType type, std::size_t alignment) const {
    const ApiScope scope;
    (void)checked(handle_);
    return as_type(handle_, type, alignment);
}

Mapping AnyArray::map(ViewMode mode, Count first, Count count) const {
    const ApiScope scope;
    (void)checked(handle_);
    return map_view(handle_, mode, first, count);
}

Event AnyArray::fill_with(const void* element, Count first, Count count) const {
    const Locked held(handle_, Locked::to_queue);
    const Interval bytes = bytes_of_elements(*handle_, first, count);
    require_writable(*held.array);
    require_free(*held.array, {}, bytes, "a fill");
    const auto* start = static_cast<const std::byte*>(element);
    return held.event(held.core->scheduler.submit(
        {{held.array, bytes}},
        [&transfers = held.core->transfers, array = held.array, bytes,
         value = std::vector(start, start + handle_->type().size)](Job& job) {
            detail::fill(transfers, *array, bytes, value, job.tasks);
        }));
}

Event AnyArray::copy_from(const AnyArray& source) const {
    if (source.size() != size()) {
        throw ArgumentError(fmt::format(
            "an array of {} cannot be copied to one of {}; give the positions and the count",
            source.size(), size()));
    }
    const auto& own = handle_->image();
    const auto& other = source.handle_->image();
    if (own && other && (own->extent != other->extent || own->format != other->format)) {
        throw ArgumentError(
            fmt::format("an {} cannot be copied to an {}; give a region, or convert it in a kernel",
                        describe(*other), describe(*own)));
    }
    return copy_from(source, 0, 0, to_end);
}

Event AnyArray::copy_from(const AnyArray& source, Count source_first, Count first,
                          Count count) const {
    const Locked held(handle_, Locked::to_queue);
    const ArrayPtr from = beside(held, source).state();
    const ArrayPtr& to = held.array;
    const ElementType type = handle_->type();
    if (source.handle_->type() != type) {
        throw ArgumentError(fmt::format("an array of {} cannot be copied to an array of {}",
                                        source.handle_->type().name(), type.name()));
    }
    const Interval read = bytes_of_elements(*source.handle_, source_first, count);
    const Interval written = bytes_of_elements(*handle_, first, read.size() / type.size);
    return queue_copy(held, from, read, to, written);
}

Event AnyArray::prefetch(Count first, Count count) const {
    const Locked held(handle_, Locked::to_queue);
    return held.event(fetch_for_host(held.core->scheduler, held.core->transfers, held.array,
                                     bytes_of_elements(*handle_, first, count)));
}

Event AnyArray::prefetch(const Device& device, Count first, Count count) const {
    const Locked held(handle_, Locked::to_queue);
    Core& core = *held.core;
    const auto found = std::ranges::find(core.devices, device);
    if (found == core.devices.end()) {
        throw ArgumentError(
            fmt::format("{} is not a device of the array's runtime", device.name()));
    }
    const auto index = static_cast<std::size_t>(found - core.devices.begin());
    const Interval bytes = bytes_of_elements(*handle_, first, count);
    require_free(*held.array, bytes, {}, "a prefetch");
    if (bytes.empty() || core.buffers.works_in_place(*held.array, index, 1)) {
        return held.event(fetch_for_host(core.scheduler, core.transfers, held.array, bytes));
    }
    std::uint64_t size = held.array->on_granule(bytes).size();
    if (held.array->has_image_objects()) {
        const ImageSupport& support = core.backends[index]->driver().images;
        const ImageShape& image = *held.array->image;
        const ImageShape part = image.cropped(image.box_around(held.array->on_granule(bytes)));
        if (!support.can_make(part))
            throw ArgumentError(fmt::format("{} can hold no {}", device.name(), describe(part)));
        size = support.memory_for(part);
    }
    const std::uint64_t most =
        std::min(core.table.capacities[index], core.backends[index]->info().max_allocation);
    if (size > most) {
        throw ArgumentError(
            fmt::format("a prefetch of {} bytes does not fit {}, which may hold {} in one buffer",
                        size, device.name(), most));
    }
    // If failed work is in the way, whatever needs the bytes will fetch them.
    return held.event(core.scheduler.submit(
        {{held.array}},
        [&evictor = core.evictor, array = held.array.get(), index, bytes](Job& job) {
            return evictor.move_in(index, {array, bytes, bytes}, job.tasks);
        }));
}

void AnyArray::resize(Count count) const {
    const ApiScope scope;
    detail::resize(checked(handle_), count);
}

void AnyArray::set_zero_copy(bool enabled) const {
    Locked(handle_).array->zero_copy = enabled;
}

void AnyArray::release() const {
    const ApiScope scope;
    detail::release(checked(handle_));
}

}  // namespace yoke
