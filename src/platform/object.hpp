#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <string_view>
#include <utility>

#include "platform/error.hpp"

namespace yoke::detail::platform {

enum class Kind : std::uint8_t {
    platform,
    device,
    context,
    queue,
    memory,
    sampler,
    program,
    kernel,
    event
};

class Context;
struct Handle;

/// What a client has a handle to. The client's count is one owner, and commands and other objects
/// own it apart from that.
///
/// Handles lie in a table that is never freed, and are reused as late as can be. So any pointer can
/// be checked, and the loader can follow one that has been released.
class Object : public std::enable_shared_from_this<Object> {
public:
    Object(Kind kind, std::shared_ptr<Context> context)
        : kind_(kind), context_(std::move(context)) {}
    Object(const Object&) = delete;
    Object& operator=(const Object&) = delete;
    virtual ~Object();

    /// Null unless it is a handle to a live object.
    [[nodiscard]] static Object* find(const void* handle);

    [[nodiscard]] Kind kind() const { return kind_; }
    /// Null for the platform, the device and a context.
    [[nodiscard]] const std::shared_ptr<Context>& context() const { return context_; }

    /// The first gives it a handle.
    void retain();
    /// It may end the object. Throws ApiError if the client has no count left.
    void release();
    [[nodiscard]] cl_uint count() const;

protected:
    [[nodiscard]] void* any_handle() const { return handle_; }

    /// The client has let it go. No lock is held.
    virtual void on_last_release() {}

private:
    const Kind kind_;
    const std::shared_ptr<Context> context_;
    Handle* handle_ = nullptr;
    mutable std::mutex count_mutex_;  ///< Guards what follows.
    cl_uint count_ = 0;
    std::shared_ptr<Object> clients_share_;
};

/// Throws the ApiError for a handle that is not of that kind.
[[noreturn]] void refuse_handle(Kind kind, const void* handle);

/// The base of each kind of object. `Pointer` is such as cl_mem.
template <class Own, class Pointer, Kind OwnKind>
class ObjectOf : public Object {
public:
    /// Throws ApiError unless it is a handle to one of these.
    [[nodiscard]] static Own& from(Pointer handle) {
        Object* const found = find(handle);
        if (found == nullptr || found->kind() != OwnKind) refuse_handle(OwnKind, handle);
        return static_cast<Own&>(*found);
    }

    [[nodiscard]] Pointer handle() const { return static_cast<Pointer>(any_handle()); }
    [[nodiscard]] std::shared_ptr<Own> shared() {
        return std::static_pointer_cast<Own>(shared_from_this());
    }

    /// Gives the client a count on it.
    [[nodiscard]] Pointer publish() {
        retain();
        return handle();
    }

    // These two are entries of the dispatch table.
    static void retain_handle(Pointer handle) { from(handle).retain(); }
    static void release_handle(Pointer handle) { from(handle).release(); }

private:
    friend Own;
    explicit ObjectOf(std::shared_ptr<Context> context = nullptr)
        : Object(OwnKind, std::move(context)) {}
};

/// Throws ApiError unless they have one context.
void require_same_context(const Object& a, const Object& b);

/// The table that every handle starts with.
[[nodiscard]] const cl_icd_dispatch& dispatch_table();

}  // namespace yoke::detail::platform
