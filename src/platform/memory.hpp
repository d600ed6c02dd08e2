#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include <yoke/array.hpp>

#include "platform/command.hpp"

namespace yoke::detail::platform {

inline constexpr cl_mem_flags kernel_access_flags =
    CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
inline constexpr cl_mem_flags host_access_flags =
    CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
inline constexpr cl_mem_flags host_pointer_flags =
    CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

/// A buffer, a sub-buffer or an image: some bytes of an array. Its public members are set before
/// the client has it, and do not change.
class Memory final : public ObjectOf<Memory, cl_mem, Kind::memory> {
public:
    using Destructor = void(CL_CALLBACK*)(cl_mem, void*);

    struct Pixels {
        ImageShape shape;
        /// Where the whole image lies in the client's memory, or else in the array.
        Box3 host_layout;
        /// For an image on a buffer: an image of the core's, which stands in for it in launches.
        AnyArray stand_in{};

        /// As OpenCL tells it: 0 for a kind that has no slices or layers.
        [[nodiscard]] std::size_t slice_pitch() const {
            if (shape.kind == ImageKind::image1d_array) return host_layout.first.pitch;
            return axes_of(shape.kind) == 3 ? host_layout.slice_pitch : 0;
        }
    };

    /// What an unmap needs.
    struct Map {
        std::shared_ptr<HostMap>
            in_place;  ///< Null if the bytes were copied to the client's memory.
        Box3 box;
        Box3 host;
        bool writes = false;
    };

    /// All of an array.
    Memory(std::shared_ptr<Context> context, cl_mem_flags given, AnyArray whole, void* host);
    /// Some bytes of a buffer, counted from its start.
    Memory(std::shared_ptr<Memory> buffer, cl_mem_flags given, Interval part);
    ~Memory() override;

    [[nodiscard]] bool is_on_clients_memory() const { return (flags & CL_MEM_USE_HOST_PTR) != 0; }

    /// Has a command keep it. Throws ApiError if it is of another context.
    void add_to(QueuedCommand& command, const Queue& queue);

    /// Throws ApiError if its flags keep the host from reading or writing it.
    void require_host_access(bool reads, bool writes) const;

    void add_destructor(Destructor function, void* user_data);
    void add_map(void* address, Map map);
    /// The latest at that address. Throws ApiError if there is none.
    [[nodiscard]] Map take_map(void* address);
    [[nodiscard]] std::size_t count_maps() const;

    const cl_mem_flags flags;
    const std::shared_ptr<Memory> parent;
    const AnyArray array;
    const ArrayPtr state;
    const Interval bytes;
    std::byte* const host_pointer;  ///< Null unless it is on the client's memory.
    std::optional<Pixels> pixels;

private:
    void on_last_release() override;

    mutable std::mutex mutex_;  ///< Guards what follows.
    std::vector<std::pair<Destructor, void*>> destructors_;
    std::multimap<void*, Map> maps_;
};

// These throw ApiError.

[[nodiscard]] Memory& buffer_from(cl_mem handle);
[[nodiscard]] Memory& image_from(cl_mem handle);

/// No flags at all become CL_MEM_READ_WRITE.
[[nodiscard]] cl_mem_flags checked_flags(cl_mem_flags flags);
/// For an object on a buffer, with what it inherits.
[[nodiscard]] cl_mem_flags inherited_flags(cl_mem_flags flags, const Memory& buffer);
void require_host_pointer(cl_mem_flags flags, const void* host);

/// An array on the client's memory. It may overlap others, as buffers do.
[[nodiscard]] AnyArray array_on(void* host, ElementType type, std::uint64_t bytes,
                                const std::optional<ImageShape>& image = {});

/// Gives a new object its contents, and returns once they are taken.
void initialise_from(const Memory& memory, const Box3& box, const void* host, const Box3& layout);

}  // namespace yoke::detail::platform
