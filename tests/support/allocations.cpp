#include "support/allocations.hpp"

#include <algorithm>
#include <cstdlib>
#include <new>

namespace {

thread_local std::size_t count = 0;

}  // namespace

std::size_t yoke::test::allocations_on_this_thread() {
    return count;
}

void* operator new(std::size_t size, const std::nothrow_t& /*unused*/) noexcept {
    ++count;
    return std::malloc(std::max<std::size_t>(size, 1));
}

void* operator new(std::size_t size) {
    if (void* memory = operator new(size, std::nothrow)) return memory;
    throw std::bad_alloc();
}

void operator delete(void* memory) noexcept {
    std::free(memory);
}

void operator delete(void* memory, std::size_t /*unused*/) noexcept {
    std::free(memory);
}
