#pragma once

#include <algorithm>
#include <cstddef>
#include <type_traits>
#include <utility>

namespace yoke::detail {

/// A list of plain values that allocates nothing while it has at most `N`.
template <class T, std::size_t N>
class InlineVector {
    static_assert(std::is_trivially_copyable_v<T>);

public:
    using value_type = T;
    using iterator = T*;
    using const_iterator = const T*;

    InlineVector() = default;
    /// So many zeros.
    explicit InlineVector(std::size_t size) {
        while (size_ < size) push_back(T{});
    }
    InlineVector(const T* first, const T* last) { assign(first, last); }
    InlineVector(const InlineVector& other) { assign(other.begin(), other.end()); }
    InlineVector(InlineVector&& other) noexcept { take(other); }
    InlineVector& operator=(const InlineVector& other) {
        if (this != &other) assign(other.begin(), other.end());
        return *this;
    }
    InlineVector& operator=(InlineVector&& other) noexcept {
        if (this != &other) take(other);
        return *this;
    }
    ~InlineVector() { delete[] heap_; }

    [[nodiscard]] T* data() { return heap_ != nullptr ? heap_ : inline_; }
    [[nodiscard]] const T* data() const { return heap_ != nullptr ? heap_ : inline_; }
    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] bool empty() const { return size_ == 0; }
    [[nodiscard]] const T* begin() const { return data(); }
    [[nodiscard]] const T* end() const { return data() + size_; }
    [[nodiscard]] const T& operator[](std::size_t index) const { return data()[index]; }
    [[nodiscard]] const T& front() const { return data()[0]; }
    [[nodiscard]] const T& back() const { return data()[size_ - 1]; }
    [[nodiscard]] T& back() { return data()[size_ - 1]; }

    void push_back(T value) {
        if (size_ == capacity_) grow(2 * size_);
        data()[size_++] = value;
    }

    friend bool operator==(const InlineVector& a, const InlineVector& b) {
        return std::equal(a.begin(), a.end(), b.begin(), b.end());
    }

private:
    void grow(std::size_t capacity) {
        T* const larger = new T[capacity];
        std::copy(begin(), end(), larger);
        delete[] std::exchange(heap_, larger);
        capacity_ = capacity;
    }

    void assign(const T* first, const T* last) {
        const auto size = static_cast<std::size_t>(last - first);
        if (size > capacity_) grow(size);
        std::copy(first, last, data());
        size_ = size;
    }

    void take(InlineVector& other) noexcept {
        delete[] std::exchange(heap_, std::exchange(other.heap_, nullptr));
        capacity_ = std::exchange(other.capacity_, N);
        size_ = std::exchange(other.size_, 0);
        if (heap_ == nullptr) std::copy_n(other.inline_, N, inline_);
    }

    T* heap_ = nullptr;
    std::size_t size_ = 0;
    std::size_t capacity_ = N;
    T inline_[N]{};  // NOLINT(modernize-avoid-c-arrays)
};

/// A value as a kernel takes it.
using Bytes = InlineVector<std::byte, 64>;

}  // namespace yoke::detail
