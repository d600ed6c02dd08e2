#include "platform/memory.hpp"

#include <bit>
#include <ranges>

#include "platform/answer.hpp"
#include "platform/device_description.hpp"
#include "platform/entry.hpp"
#include "platform/process.hpp"
#include "platform/timeline.hpp"
#include "runtime/arrays.hpp"
#include "support/internals.hpp"
#include "support/page_buffer.hpp"

namespace yoke::detail::platform {
namespace {

constexpr ElementType byte_type = ElementType::of(Scalar::u8);

cl_mem create_buffer(cl_context handle, cl_mem_flags flags, std::size_t size, void* host) {
    Context& context = Context::from(handle);
    flags = checked_flags(flags);
    const auto most = DeviceDescription::get().number<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    require(size > 0 && size <= most, CL_INVALID_BUFFER_SIZE,
            "the size is {}, but must be from 1 to {} (see --memory)", size, most);
    require_host_pointer(flags, host);
    const std::shared_ptr<Core>& core = Process::get().core;
    // A kernel that may write a wrap has it written back, whatever the flags say.
    const bool wraps = (flags & CL_MEM_USE_HOST_PTR) != 0 && is_writable(host);
    AnyArray array = wraps ? array_on(host, byte_type, size)
                           : handle_to(core, make_array(*core, byte_type, size));
    const auto buffer = std::make_shared<Memory>(context.shared(), flags, std::move(array), host);
    if (host != nullptr && !wraps)
        initialise_from(*buffer, Box3::of(buffer->bytes), host, Box3::of(buffer->bytes));
    return buffer->publish();
}

cl_mem create_sub_buffer(cl_mem handle, cl_mem_flags flags, cl_buffer_create_type type,
                         const void* description) {
    Memory& buffer = buffer_from(handle);
    require(!buffer.parent, CL_INVALID_MEM_OBJECT, "it is a sub-buffer already");
    flags = inherited_flags(flags, buffer);
    require(type == CL_BUFFER_CREATE_TYPE_REGION && description != nullptr, CL_INVALID_VALUE,
            "a sub-buffer needs a cl_buffer_region");
    const auto [origin, size] = *static_cast<const cl_buffer_region*>(description);
    require(size > 0, CL_INVALID_BUFFER_SIZE, "the size is 0");
    require(origin <= buffer.bytes.size() && size <= buffer.bytes.size() - origin, CL_INVALID_VALUE,
            "{} bytes from {} do not fit a buffer of {}", size, origin, buffer.bytes.size());
    const cl_uint alignment =
        DeviceDescription::get().number<cl_uint>(CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
    require(origin % alignment == 0, CL_MISALIGNED_SUB_BUFFER_OFFSET,
            "the origin is {}, but must be a multiple of {}", origin, alignment);
    return std::make_shared<Memory>(buffer.shared(), flags, Interval{origin, origin + size})
        ->publish();
}

void release_memory(cl_mem handle) {
    Memory::release_handle(handle);
    Process::get().callbacks.catch_up();
}

void set_destructor_callback(cl_mem handle, Memory::Destructor function, void* user_data) {
    Memory& memory = Memory::from(handle);
    require(function != nullptr, CL_INVALID_VALUE, "the callback is null");
    memory.add_destructor(function, user_data);
}

void get_memory_info(cl_mem handle, cl_mem_info name, std::size_t room, void* value,
                     std::size_t* size) {
    const Memory& memory = Memory::from(handle);
    const Answer answer(room, value, size);
    switch (name) {
        case CL_MEM_TYPE:
            return answer.as<cl_mem_object_type>(
                memory.pixels
                    ? opencl::object_types[static_cast<std::size_t>(memory.pixels->shape.kind)]
                    : CL_MEM_OBJECT_BUFFER);
        case CL_MEM_FLAGS:
            return answer.as<cl_mem_flags>(memory.flags);
        case CL_MEM_SIZE:
            return answer.as<std::size_t>(memory.bytes.size());
        case CL_MEM_HOST_PTR:
            return answer.as<void*>(memory.host_pointer);
        case CL_MEM_MAP_COUNT:
            return answer.as<cl_uint>(static_cast<cl_uint>(memory.count_maps()));
        case CL_MEM_REFERENCE_COUNT:
            return answer.as<cl_uint>(memory.count());
        case CL_MEM_CONTEXT:
            return answer.as<cl_context>(memory.context()->handle());
        case CL_MEM_ASSOCIATED_MEMOBJECT:
            return answer.as<cl_mem>(memory.parent ? memory.parent->handle() : nullptr);
        case CL_MEM_OFFSET:
            return answer.as<std::size_t>(memory.pixels ? 0 : memory.bytes.begin);
        default:
            refuse_query(name);
    }
}

}  // namespace

Memory::Memory(std::shared_ptr<Context> context, cl_mem_flags given, AnyArray whole, void* host)
    : ObjectOf(std::move(context)),
      flags(given),
      array(std::move(whole)),
      state(Internals::handle(array)->state()),
      bytes(state->all()),
      host_pointer(is_on_clients_memory() ? static_cast<std::byte*>(host) : nullptr) {
    state->pin_eagerly = (flags & CL_MEM_ALLOC_HOST_PTR) != 0;
}

Memory::Memory(std::shared_ptr<Memory> buffer, cl_mem_flags given, Interval part)
    : ObjectOf(buffer->context()),
      flags(given),
      parent(std::move(buffer)),
      array(parent->array),
      state(parent->state),
      bytes{parent->bytes.begin + part.begin, parent->bytes.begin + part.end},
      host_pointer(is_on_clients_memory() ? parent->host_pointer + part.begin : nullptr) {}

// NOLINTNEXTLINE(bugprone-exception-escape): only a lack of memory could throw.
Memory::~Memory() {
    Process& process = Process::get();
    if (!parent && state->kind == ArrayState::Kind::wrapped) discard(*Internals::handle(array));
    if (destructors_.empty()) return;
    const auto call = [&process, own = handle(),
                       destructors = std::move(destructors_)](const std::exception_ptr& /*error*/) {
        process.callbacks.post([own, destructors] {
            for (const auto& [function, user_data] : std::views::reverse(destructors))
                function(own, user_data);
        });
    };
    const JobPtr work = is_on_clients_memory() ? nullptr : follow_all_work(*process.core, state);
    if (work && !work->done()) {
        process.core->notifier.add(work, call);
    } else {
        call(nullptr);
    }
}

/// If commands still hold it, it must end with them, whether or not the client asks after those.
void Memory::on_last_release() {
    if (is_on_clients_memory() && weak_from_this().use_count() > 1) Timeline::get().watch_all();
}

void Memory::add_to(QueuedCommand& command, const Queue& queue) {
    require_same_context(queue, *this);
    command.holds.push_back(shared_from_this());
    command.holds_until_retired |= is_on_clients_memory();
    if (state->kind != ArrayState::Kind::wrapped) return;
    const auto address = reinterpret_cast<std::uintptr_t>(host_pointer);
    command.host.push_back(
        {{address, address + bytes.size()}, HostAccess::Kind::wrap, state.get()});
}

void Memory::require_host_access(bool reads, bool writes) const {
    const cl_mem_flags forbidding = CL_MEM_HOST_NO_ACCESS | (reads ? CL_MEM_HOST_WRITE_ONLY : 0) |
                                    (writes ? CL_MEM_HOST_READ_ONLY : 0);
    require((flags & forbidding) == 0, CL_INVALID_OPERATION,
            "the object's CL_MEM_HOST_* flag forbids this access");
}

void Memory::add_destructor(Destructor function, void* user_data) {
    const std::lock_guard lock(mutex_);
    destructors_.emplace_back(function, user_data);
}

void Memory::add_map(void* address, Map map) {
    const std::lock_guard lock(mutex_);
    maps_.emplace(address, std::move(map));
}

Memory::Map Memory::take_map(void* address) {
    const std::lock_guard lock(mutex_);
    const auto [first, last] = maps_.equal_range(address);
    require(first != last, CL_INVALID_VALUE, "{} is no address that a map of this object has given",
            address);
    return std::move(maps_.extract(std::prev(last)).mapped());
}

std::size_t Memory::count_maps() const {
    const std::lock_guard lock(mutex_);
    return maps_.size();
}

Memory& buffer_from(cl_mem handle) {
    Memory& memory = Memory::from(handle);
    require(!memory.pixels, CL_INVALID_MEM_OBJECT, "it is an image, and no buffer");
    return memory;
}

Memory& image_from(cl_mem handle) {
    Memory& memory = Memory::from(handle);
    require(memory.pixels.has_value(), CL_INVALID_MEM_OBJECT, "it is a buffer, and no image");
    return memory;
}

cl_mem_flags checked_flags(cl_mem_flags flags) {
    const cl_mem_flags unknown =
        flags & ~(kernel_access_flags | host_access_flags | host_pointer_flags);
    require(unknown == 0, CL_INVALID_VALUE, "{:#x} holds no flags of OpenCL 1.2", unknown);
    const bool uses_and_allocates =
        (flags & CL_MEM_USE_HOST_PTR) != 0 && std::popcount(flags & host_pointer_flags) > 1;
    require(std::popcount(flags & kernel_access_flags) <= 1 &&
                std::popcount(flags & host_access_flags) <= 1 && !uses_and_allocates,
            CL_INVALID_VALUE, "the flags {:#x} exclude each other", flags);
    return flags == 0 ? CL_MEM_READ_WRITE : flags;
}

cl_mem_flags inherited_flags(cl_mem_flags flags, const Memory& buffer) {
    (void)checked_flags(flags);
    require((flags & host_pointer_flags) == 0, CL_INVALID_VALUE,
            "the CL_MEM_*_HOST_PTR flags are the buffer's to give");
    const auto narrowed = [&](cl_mem_flags group, cl_mem_flags widest, cl_mem_flags narrowest) {
        const cl_mem_flags own = flags & group;
        const cl_mem_flags theirs = buffer.flags & group;
        require(own == 0 || own == theirs || own == narrowest || theirs == 0 || theirs == widest,
                CL_INVALID_VALUE, "the flags {:#x} allow what the buffer's {:#x} do not", flags,
                buffer.flags);
        return own != 0 ? own : theirs;
    };
    return narrowed(kernel_access_flags, CL_MEM_READ_WRITE, 0) |
           narrowed(host_access_flags, 0, CL_MEM_HOST_NO_ACCESS) |
           (buffer.flags & host_pointer_flags);
}

void require_host_pointer(cl_mem_flags flags, const void* host) {
    const bool is_wanted = (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0;
    require(
        is_wanted == (host != nullptr), CL_INVALID_HOST_PTR,
        "a host pointer goes with CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR, and {} is missing",
        is_wanted ? "the pointer" : "the flag");
}

AnyArray array_on(void* host, ElementType type, std::uint64_t bytes,
                  const std::optional<ImageShape>& image) {
    const std::shared_ptr<Core>& core = Process::get().core;
    auto array = std::make_shared<ArrayState>(type, std::span(static_cast<std::byte*>(host), bytes),
                                              ArrayState::Kind::wrapped, false, core->host_pool);
    array->image = image;
    return handle_to(core, std::move(array));
}

void initialise_from(const Memory& memory, const Box3& box, const void* host, const Box3& layout) {
    Core& core = *Process::get().core;
    core.scheduler.admit();
    const JobPtr job =
        write_box(core, memory.state, box, static_cast<const std::byte*>(host), layout, {});
    core.scheduler.await(*job);
    if (const auto failure = job->first_failure())
        throw ApiError(CL_MEM_OBJECT_ALLOCATION_FAILURE, failure->what());
}

void add_memory_entries(cl_icd_dispatch& table) {
    YOKE_ENTRY(table, clCreateBuffer, create_buffer);
    YOKE_ENTRY(table, clCreateSubBuffer, create_sub_buffer);
    YOKE_ENTRY(table, clRetainMemObject, Memory::retain_handle);
    YOKE_ENTRY(table, clReleaseMemObject, release_memory);
    YOKE_ENTRY(table, clSetMemObjectDestructorCallback, set_destructor_callback);
    YOKE_ENTRY(table, clGetMemObjectInfo, get_memory_info);
}

}  // namespace yoke::detail::platform
