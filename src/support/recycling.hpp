#pragma once

#include <cstddef>
#include <memory>
#include <utility>

#include "support/thread_scratch.hpp"

namespace yoke::detail {

#ifdef __SANITIZE_ADDRESS__
inline constexpr bool recycles_blocks = false;  // It must see every block end.
#else
inline constexpr bool recycles_blocks = true;
#endif

/// Gives a thread back the blocks that it has freed. Launches' records end by the hundred, which
/// overflows the C library's own cache and has it contend with the driver's threads for the heap.
template <class T>
class RecyclingAllocator {
public:
    using value_type = T;

    RecyclingAllocator() = default;
    template <class Other>
    RecyclingAllocator(RecyclingAllocator<Other> /*other*/) {}

    [[nodiscard]] T* allocate(std::size_t count) {
        const ThreadScratch<FreeList> list;
        list->capacity = max_blocks;
        if (count != 1 || list->first == nullptr) return std::allocator<T>().allocate(count);
        return list->pop();
    }

    void deallocate(T* block, std::size_t count) {
        const ThreadScratch<FreeList> list;
        if (count != 1 || list->size == list->capacity)
            return std::allocator<T>().deallocate(block, count);
        list->first = std::construct_at(reinterpret_cast<Link*>(block), Link{list->first});
        ++list->size;
    }

    friend bool operator==(RecyclingAllocator, RecyclingAllocator) = default;

private:
    static constexpr std::size_t max_blocks = recycles_blocks ? 1024 : 0;

    struct Link {
        Link* next;
    };

    struct FreeList {
        Link* first = nullptr;
        std::size_t size = 0;
        std::size_t capacity = 0;  ///< A thread that only frees keeps none.

        FreeList() = default;
        FreeList(const FreeList&) = delete;
        FreeList& operator=(const FreeList&) = delete;
        ~FreeList() {
            while (first != nullptr) std::allocator<T>().deallocate(pop(), 1);
        }

        T* pop() {
            --size;
            return reinterpret_cast<T*>(std::exchange(first, first->next));
        }
    };
};

/// std::make_shared, for an object that every launch makes. Its members must initialise themselves,
/// as it is not zeroed first.
template <class T, class... Arguments>
[[nodiscard]] std::shared_ptr<T> make_recycled(Arguments&&... arguments) {
    if constexpr (sizeof...(Arguments) == 0) {
        return std::allocate_shared_for_overwrite<T>(RecyclingAllocator<T>());
    } else {
        return std::allocate_shared<T>(RecyclingAllocator<T>(),
                                       std::forward<Arguments>(arguments)...);
    }
}

}  // namespace yoke::detail
