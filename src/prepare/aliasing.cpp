#include "prepare/aliasing.hpp"

#include <algorithm>

#include "runtime/array_handle.hpp"
#include "support/internals.hpp"

namespace yoke::detail {
namespace {

struct Plain {
    std::size_t parameter;
    HostMemory memory;

    [[nodiscard]] std::span<std::byte> bytes() const {
        return {static_cast<std::byte*>(memory.data), memory.count * memory.type.size};
    }
};

Launch::Pointer point_at(Launch& launch, const ArrayPtr& array, Interval bytes) {
    const auto found = std::ranges::find(launch.uses, array, &Launch::Use::array);
    const auto use = static_cast<std::size_t>(found - launch.uses.begin());
    if (found == launch.uses.end()) launch.uses.emplace_back().array = array;
    return {use, bytes};
}

void point_into(Launch& launch, const ArrayPtr& array, const Plain& plain) {
    const std::uint64_t start = addresses_of(plain.bytes()).begin - Wraps::addresses(*array).begin;
    const Launch::Pointer pointer = point_at(launch, array, {start, start + plain.bytes().size()});
    launch.slots[plain.parameter] = pointer;
    launch.uses[pointer.use].returned |= pointer.bytes;
}

/// Spans that overlap become one array.
void lend(const Core& core, std::span<Plain> plains, Launch& launch) {
    std::ranges::sort(plains, {}, [](const Plain& p) { return addresses_of(p.bytes()).begin; });
    for (auto first = plains.begin(); first != plains.end();) {
        Interval span = addresses_of(first->bytes());
        auto last = first + 1;
        for (; last != plains.end() && span.overlaps(addresses_of(last->bytes())); ++last) {
            span = span.hull(addresses_of(last->bytes()));
        }
        const auto array = std::make_shared<ArrayState>(
            first->memory.type, std::span(first->bytes().data(), span.size()),
            ArrayState::Kind::lent, false, core.backends.size());
        for (; first != last; ++first) point_into(launch, array, *first);
    }
}

void require_const(const KernelState& kernel, std::size_t parameter) {
    if (kernel.parameters[parameter].is_const) return;
    refuse(kernel, parameter,
           "the kernel may write it, but the memory is const or a temporary; make the pointer "
           "const, or pass memory that can take the results");
}

}  // namespace

void resolve_arrays(Core& core, const std::vector<Binding>& bindings, Launch& launch) {
    const KernelState& kernel = *launch.kernel;
    launch.slots.resize(bindings.size());
    InlineVector<Plain, 8> plains;
    for (std::size_t i = 0; i < bindings.size(); ++i) {
        const auto* argument = std::get_if<ArrayArgument>(&bindings[i]);
        if (argument == nullptr) {
            launch.slots[i].emplace<KernelArgument>(std::get<KernelArgument>(bindings[i]));
            continue;
        }
        if (const auto* array = std::get_if<AnyArray>(&argument->memory)) {
            const ArrayHandle& handle = *Internals::handle(*array);
            if (handle.is_released()) refuse(kernel, i, "the array has been released");
            if (handle.state()->read_only) require_const(kernel, i);
            launch.slots[i] = point_at(launch, handle.state(), handle.state()->all());
            continue;
        }
        const Plain plain{i, std::get<HostMemory>(argument->memory)};
        const ArrayPtr wrap = core.wraps.overlapping(plain.bytes());
        if (plain.memory.read_only || (wrap && wrap->read_only)) require_const(kernel, i);
        if (!wrap) {
            plains.push_back(plain);
        } else if (Wraps::addresses(*wrap).contains(addresses_of(plain.bytes()))) {
            point_into(launch, wrap, plain);
        } else {
            refuse(kernel, i, "only a part of this memory is wrapped; wrap all of it, or none");
        }
    }
    lend(core, plains, launch);
}

}  // namespace yoke::detail
