#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <utility>

namespace yoke::detail {

/// A list that allocates nothing while it has at most `N` values. Moving one must not throw.
template <class T, std::size_t N>
class InlineVector {
public:
    using value_type = T;
    using iterator = T*;
    using const_iterator = const T*;

    InlineVector() noexcept {}  // NOLINT(modernize-use-equals-default): that would zero the room.
    /// So many zeros.
    explicit InlineVector(std::size_t size) : InlineVector() {
        while (size_ < size) push_back(T{});
    }
    InlineVector(const T* first, const T* last) : InlineVector() { copy(first, last); }
    InlineVector(std::initializer_list<T> values) : InlineVector(values.begin(), values.end()) {}
    InlineVector(const InlineVector& other) : InlineVector(other.begin(), other.end()) {}
    InlineVector(InlineVector&& other) noexcept { take(other); }
    InlineVector& operator=(const InlineVector& other) {
        if (this == &other) return *this;
        clear();
        copy(other.begin(), other.end());
        return *this;
    }
    InlineVector& operator=(InlineVector&& other) noexcept {
        if (this == &other) return *this;
        reset();
        take(other);
        return *this;
    }
    ~InlineVector() { reset(); }

    [[nodiscard]] T* data() { return data_; }
    [[nodiscard]] const T* data() const { return data_; }
    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] bool empty() const { return size_ == 0; }
    [[nodiscard]] T* begin() { return data_; }
    [[nodiscard]] T* end() { return data_ + size_; }
    [[nodiscard]] const T* begin() const { return data_; }
    [[nodiscard]] const T* end() const { return data_ + size_; }
    [[nodiscard]] auto rbegin() const { return std::reverse_iterator(end()); }
    [[nodiscard]] auto rend() const { return std::reverse_iterator(begin()); }
    [[nodiscard]] T& operator[](std::size_t index) { return data_[index]; }
    [[nodiscard]] const T& operator[](std::size_t index) const { return data_[index]; }
    [[nodiscard]] const T& front() const { return data_[0]; }
    [[nodiscard]] const T& back() const { return data_[size_ - 1]; }
    [[nodiscard]] T& back() { return data_[size_ - 1]; }

    void push_back(T value) {
        if (size_ == capacity_) grow(2 * size_);
        std::construct_at(end(), std::move(value));
        ++size_;
    }
    template <class... Arguments>
    T& emplace_back(Arguments&&... arguments) {
        if (size_ == capacity_) grow(2 * size_);
        T* const value = std::construct_at(end(), std::forward<Arguments>(arguments)...);
        ++size_;
        return *value;
    }
    T* insert(const T* before, T value) {
        const std::ptrdiff_t index = before - begin();
        push_back(std::move(value));
        std::rotate(begin() + index, end() - 1, end());
        return begin() + index;
    }
    void pop_back() { std::destroy_at(data_ + --size_); }
    void clear() { shrink_to(begin()); }

    template <class Test>
    void erase_if(Test test) {
        shrink_to(std::remove_if(begin(), end(), test));
    }

    friend bool operator==(const InlineVector& a, const InlineVector& b) {
        return std::equal(a.begin(), a.end(), b.begin(), b.end());
    }

private:
    void shrink_to(T* last) {
        std::destroy(last, end());
        size_ = static_cast<std::size_t>(last - begin());
    }

    /// Leaves it as new.
    void reset() {
        clear();
        if (capacity_ == N) return;
        std::allocator<T>().deallocate(std::exchange(data_, room_), std::exchange(capacity_, N));
    }

    [[gnu::noinline]] void grow(std::size_t capacity) {
        T* const larger = std::allocator<T>().allocate(capacity);
        const std::size_t size = size_;
        std::uninitialized_move(begin(), end(), larger);
        reset();
        data_ = larger;
        size_ = size;
        capacity_ = capacity;
    }

    /// It must be empty.
    void copy(const T* first, const T* last) {
        const auto size = static_cast<std::size_t>(last - first);
        if (size > capacity_) grow(size);
        std::uninitialized_copy(first, last, data_);
        size_ = size;
    }

    /// It must be as new.
    void take(InlineVector& other) noexcept {
        if (other.capacity_ == N) {
            size_ = std::min(other.size_, N);  // Compilers do not see that it is no more.
            std::uninitialized_move_n(other.room_, size_, room_);
            return other.clear();
        }
        data_ = std::exchange(other.data_, other.room_);
        size_ = std::exchange(other.size_, 0);
        capacity_ = std::exchange(other.capacity_, N);
    }

    union {
        T room_[N];  // NOLINT(modernize-avoid-c-arrays)
    };
    T* data_ = room_;
    std::size_t size_ = 0;
    std::size_t capacity_ = N;
};

/// A value as a kernel takes it.
using Bytes = InlineVector<std::byte, 16>;

}  // namespace yoke::detail
