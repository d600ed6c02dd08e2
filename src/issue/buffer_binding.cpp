#include "issue/buffer_binding.hpp"

#include "prepare/image_fit.hpp"
#include "prepare/memory_fit.hpp"

namespace yoke::detail {
namespace {

/// As shares move, a slice has room on either side for this part of the array, or of an even share
/// if that is less.
constexpr std::uint64_t array_slack_divisor = 16;
constexpr std::uint64_t share_slack_divisor = 4;

Interval room_for(const ArrayState& array, Interval bytes, const PieceRequest& request) {
    if (request.is_streamed) return bytes;
    if (request.sharers == 1) return array.all();
    const std::uint64_t slack =
        array.size / std::max(array_slack_divisor, share_slack_divisor * request.sharers);
    return array.all().overlap({bytes.begin - std::min(bytes.begin, slack), bytes.end + slack});
}

void keep_transient(BoundBuffers& bound, std::size_t use, std::size_t uses, AllocationPtr buffer) {
    bound.transients.resize(uses);
    bound.transients[use] = std::move(buffer);
}

/// For a piece that lacks some buffer in the device's own memory.
Wait allocate_buffers(BufferManager& buffers, Evictor& evictor, const PieceRequest& request,
                      BoundBuffers& bound) {
    const PreparedLaunch& launch = request.launch();
    const std::size_t device = request.device;
    const Capacity capacity = request.capacity();
    InlineVector<BufferRequest, 8> requests;
    InlineVector<std::size_t, 8> uses;
    InlineVector<bool, 8> is_passing;
    for (std::size_t u = 0; u < bound.accesses.size(); ++u) {
        const ArrayAccess& access = bound.accesses[u];
        const AccessRegions regions{access.read, access.written};
        const Interval bytes = window_of(launch, u, regions, capacity);
        if (bytes.empty() || access.memory == MemoryId::host) continue;
        ArrayState& array = *access.array;
        const bool is_packed = capacity.packs(u);
        const bool passes =
            is_packed ||
            (request.is_streamed && access.buffer == nullptr &&
             bytes != window_of(launch, u, launch.regions(request.split, u, launch.grid.whole()),
                                capacity));
        // Such a buffer must not grow over what an earlier launch left.
        if (passes) evictor.evict_overlapping(array, device, array.on_granule(bytes));
        const bool is_brief = passes || array.kind == ArrayState::Kind::borrowed;
        requests.push_back(
            {&array, bytes, room_for(array, bytes, request),
             is_brief ? BufferRequest::Fit::transient : BufferRequest::Fit::lasting});
        if (is_packed) {
            requests.back().packing = std::make_shared<const Packing>(
                array.has_image_objects() ? Packing(*array.image, window_box(*array.image, regions))
                                          : Packing(regions.all(), packing_rules(*launch.kernel)));
        }
        uses.push_back(u);
        is_passing.push_back(passes);
    }
    if (Wait wait = evictor.make_room(device, requests)) return wait;
    for (std::size_t r = 0; r < requests.size(); ++r) {
        Allocation& buffer =
            buffers.reserve(device, std::span(requests).subspan(r), request.job->tasks);
        bound.accesses[uses[r]].buffer = &buffer;
        if (is_passing[r])
            keep_transient(bound, uses[r], bound.accesses.size(), buffer.shared_from_this());
    }
    return {};
}

}  // namespace

BoundBuffers::~BoundBuffers() {
    for (std::size_t u = 0; u < transients.size(); ++u) {
        if (!transients[u] || transients[u]->packing() == nullptr) continue;
        // Unless an error has cut the piece short, it has been evicted already.
        ArrayState& array = *accesses[u].array;
        if (array.buffer_with(device, transients[u]->bytes()) != transients[u].get()) continue;
        array.directory.forget(memory_of(device), transients[u]->bytes());
        array.drop_buffer(device, *transients[u]);
    }
}

std::optional<SubBuffer> BoundBuffers::sub_buffer(const LaunchArguments& launch,
                                                  std::size_t parameter,
                                                  const DriverTraits& driver) const {
    const LaunchArguments::Pointer& pointer = *launch.pointer(parameter);
    const Allocation* const buffer = accesses[pointer.use].buffer;
    if (buffer == nullptr || pointer.bytes == launch.uses[pointer.use].all()) return std::nullopt;
    // Rebasing makes no object for each offset, but a driver limits a constant buffer's whole size.
    const bool is_constant = launch.kernel->parameters[parameter].space == AddressSpace::constant;
    const Interval held = buffer->bytes();
    const Interval bytes = pointer.bytes.overlap(held);
    if ((launch.kernel->can_rebase && !is_constant) || buffer->packing() != nullptr ||
        bytes.empty() || bytes.begin != pointer.bytes.begin ||
        (bytes.begin - held.begin) % driver.buffer_alignment != 0)
        return std::nullopt;
    return SubBuffer{buffer->id(), {bytes.begin - held.begin, bytes.end - held.begin}};
}

bool BoundBuffers::needs_rebasing(const LaunchArguments& launch, const DriverTraits& driver) const {
    for (std::size_t i = 0; i < launch.slots.size(); ++i) {
        const auto* pointer = launch.pointer(i);
        const Allocation* buffer = pointer != nullptr ? accesses[pointer->use].buffer : nullptr;
        if (buffer != nullptr && buffer->bytes().begin != pointer->bytes.begin &&
            launch.image(i) == nullptr && !sub_buffer(launch, i, driver))
            return true;
    }
    return false;
}

bool BoundBuffers::has_image_windows(const LaunchArguments& launch) const {
    for (std::size_t u = 0; u < accesses.size(); ++u) {
        const LaunchArguments::Use& use = launch.uses[u];
        if (use.is_image_argument && pixels_held(u) != use.image->all()) return true;
    }
    return false;
}

PixelBox BoundBuffers::pixels_held(std::size_t use) const {
    const Allocation& buffer = *accesses[use].buffer;
    const ArrayState& array = *accesses[use].array;
    return buffer.packing() != nullptr
               ? buffer.packing()->box()
               : array.image->box_around(buffer.bytes().overlap(array.all()));
}

Wait bind_buffers(TransferManager& transfers, Evictor& evictor, const PieceRequest& request,
                  BoundBuffers& bound) {
    BufferManager& buffers = transfers.buffers();
    const PreparedLaunch& launch = request.launch();
    const KernelState& kernel = *launch.kernel;
    const std::size_t device = bound.device = request.device;
    const Capacity capacity = request.capacity();
    bool lacks_some = false;
    for (std::size_t u = 0; u < request.arrays.size(); ++u) {
        ArrayState& array = *request.arrays[u];
        AccessRegions regions = launch.regions(request.split, u, request.ids);
        const Interval bytes = window_of(launch, u, regions, capacity);
        ArrayAccess& access =
            bound.accesses.emplace_back(&array, memory_of(device), nullptr,
                                        std::move(regions.needed), std::move(regions.written));
        if (bytes.empty()) continue;
        if (capacity.packs(u)) {
            lacks_some = true;
            continue;
        }
        if (!buffers.works_in_place(array, device, kernel.requirements.alignment)) {
            access.buffer = array.buffer_with(device, bytes);
            lacks_some = lacks_some || access.buffer == nullptr;
            if (access.buffer != nullptr) buffers.note_use(*access.buffer);
            continue;
        }
        access.memory = MemoryId::host;
        std::byte* const data = array.host_data();
        if (request.split == nullptr ||
            array.size <= buffers.backend(device)->info().max_allocation) {
            access.buffer = &array.host->in_place(device, buffers.memory(device));
        } else {
            keep_transient(bound, u, request.arrays.size(),
                           buffers.memory(device).adopt(data, array.on_granule(bytes)));
            access.buffer = bound.transients[u].get();
            access.has_own_buffer = true;
        }
    }
    return lacks_some ? allocate_buffers(buffers, evictor, request, bound) : Wait();
}

void evict_piece(Evictor& evictor, const PieceRequest& request, const BoundBuffers& bound) {
    for (std::size_t u = 0; u < bound.transients.size(); ++u) {
        const ArrayAccess& access = bound.accesses[u];
        if (!bound.transients[u] || access.memory == MemoryId::host) continue;
        evictor.evict(*access.array, request.device, *access.buffer, request.job->tasks);
    }
}

}  // namespace yoke::detail
