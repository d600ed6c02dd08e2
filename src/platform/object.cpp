#include "platform/object.hpp"

#include <array>
#include <atomic>
#include <deque>
#include <functional>

namespace yoke::detail::platform {

struct Handle {
    const cl_icd_dispatch* dispatch = &dispatch_table();
    std::atomic<Object*> object = nullptr;
};

namespace {

class HandleTable {
public:
    Handle* add(Object& object) {
        const std::lock_guard lock(mutex_);
        if (free_.size() < min_free) grow();
        Handle* const handle = free_.front();
        free_.pop_front();
        handle->object.store(&object, std::memory_order_release);
        return handle;
    }

    void remove(Handle* handle) {
        handle->object.store(nullptr, std::memory_order_release);
        const std::lock_guard lock(mutex_);
        free_.push_back(handle);
    }

    [[nodiscard]] Object* find(const void* handle) const {
        for (std::size_t b = 0; b < used_blocks_; ++b) {
            const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(handle) -
                                          reinterpret_cast<std::uintptr_t>(blocks_[b]);
            if (offset < size_of(b) * sizeof(Handle) && offset % sizeof(Handle) == 0)
                return blocks_[b][offset / sizeof(Handle)].object.load(std::memory_order_acquire);
        }
        return nullptr;
    }

private:
    /// A handle that is released stays invalid until at least so many others have been made.
    static constexpr std::size_t min_free = 1024;

    static std::size_t size_of(std::size_t block) { return 2 * min_free << block; }

    void grow() {
        const std::size_t b = used_blocks_;
        blocks_.at(b) = new Handle[size_of(b)];
        for (std::size_t i = 0; i < size_of(b); ++i) free_.push_front(&blocks_[b][i]);
        ++used_blocks_;
    }

    std::array<Handle*, 24> blocks_{};
    std::atomic<std::size_t> used_blocks_ = 0;
    std::mutex mutex_;
    std::deque<Handle*> free_;
};

/// It is never destroyed, since clients release objects after main() has returned.
HandleTable& handle_table() {
    static auto* const only = new HandleTable;
    return *only;
}

struct KindWords {
    std::string_view name;
    cl_int invalid;
};

KindWords words_for(Kind kind) {
    constexpr std::array<KindWords, 9> all{{{"platform", CL_INVALID_PLATFORM},
                                            {"device", CL_INVALID_DEVICE},
                                            {"context", CL_INVALID_CONTEXT},
                                            {"command queue", CL_INVALID_COMMAND_QUEUE},
                                            {"memory object", CL_INVALID_MEM_OBJECT},
                                            {"sampler", CL_INVALID_SAMPLER},
                                            {"program", CL_INVALID_PROGRAM},
                                            {"kernel", CL_INVALID_KERNEL},
                                            {"event", CL_INVALID_EVENT}}};
    return all.at(static_cast<std::size_t>(kind));
}

}  // namespace

Object::~Object() {
    if (handle_ != nullptr) handle_table().remove(handle_);
}

Object* Object::find(const void* handle) {
    return handle_table().find(handle);
}

void Object::retain() {
    const std::lock_guard lock(count_mutex_);
    if (handle_ == nullptr) handle_ = handle_table().add(*this);
    if (count_++ == 0) clients_share_ = shared_from_this();
}

void Object::release() {
    std::shared_ptr<Object> last;
    {
        const std::lock_guard lock(count_mutex_);
        const KindWords words = words_for(kind_);
        require(count_ > 0, words.invalid, "this {} has been released already", words.name);
        if (--count_ == 0) last = std::move(clients_share_);
    }
    if (last) on_last_release();
}

cl_uint Object::count() const {
    const std::lock_guard lock(count_mutex_);
    return count_;
}

void refuse_handle(Kind kind, const void* handle) {
    const KindWords wanted = words_for(kind);
    require(handle != nullptr, wanted.invalid, "the {} is null", wanted.name);
    const Object* const other = Object::find(handle);
    require(other != nullptr, wanted.invalid, "{} is no {} of yoke's, or has been released", handle,
            wanted.name);
    fail(wanted.invalid, "{} is no {}; its kind is '{}'", handle, wanted.name,
         words_for(other->kind()).name);
}

void require_same_context(const Object& a, const Object& b) {
    if (a.context() == b.context()) return;
    fail(CL_INVALID_CONTEXT, "the {} and the {} belong to different contexts",
         words_for(a.kind()).name, words_for(b.kind()).name);
}

}  // namespace yoke::detail::platform
