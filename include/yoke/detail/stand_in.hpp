#pragma once

// What a traced lambda is given in place of a struct, a fixed array or a table.

#include <cstddef>
#include <new>
#include <type_traits>
#include <utility>

#include <yoke/array.hpp>
#include <yoke/detail/layout.hpp>
#include <yoke/traced.hpp>

namespace yoke::detail {

template <class T>
auto stand_in_at(Ref place);

/// Behaves as a T does, with traced values for its numbers.
template <class T>
using StandIn = decltype(stand_in_at<std::remove_cv_t<T>>(Ref()));

/// In a record, the type of a place that holds a T.
template <class T>
constexpr Scalar place_type() {
    if constexpr (Computable<T>)
        return scalar_of<Number<T>>;
    else
        return boolean;
}

/// A reference, so that `auto x = a[k]` makes a copy.
template <class T, class Index>
StandIn<T>& item_of(Ref array, const Index& index) {
    static_assert(std::is_integral_v<Number<Index>>, "an index must be an integer");
    const Ref place = record(Action::item, place_type<T>(), array,
                             Tracer::copy<decltype(+Number<Index>())>(index));
    return *new (keep_for_trace(sizeof(StandIn<T>))) StandIn<T>(stand_in_at<T>(place));
}

template <class T, std::size_t N>
class TracedArray {
public:
    explicit TracedArray(Ref place) : place_(place) {}
    TracedArray(const TracedArray& other)
        : place_(record(Action::array, boolean, {}, {}, {}, &layout_of<T[N]>())) {
        *this = other;
    }
    // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): the kernel assigns it to itself.
    TracedArray& operator=(const TracedArray& other) {
        for (std::size_t k = 0; k < N; ++k) (*this)[k] = other[k];
        return *this;
    }

    [[nodiscard]] static constexpr std::size_t size() { return N; }

    /// Enough for a range-based for, which the host unrolls.
    template <class Array>
    struct Cursor {
        Array* array;
        std::size_t index;
        auto& operator*() const { return (*array)[index]; }
        void operator++() { ++index; }
        bool operator==(const Cursor&) const = default;
    };
    Cursor<TracedArray> begin() { return {this, 0}; }
    Cursor<TracedArray> end() { return {this, N}; }
    Cursor<const TracedArray> begin() const { return {this, 0}; }
    Cursor<const TracedArray> end() const { return {this, N}; }

    template <Computable Index>
    auto& operator[](const Index& index) {
        return at(index);
    }
    template <Computable Index>
    const auto& operator[](const Index& index) const {
        return at(index);
    }

private:
    template <class Index>
    auto& at(const Index& index) const {
        if constexpr (!is_traced<Index>) {
            if (static_cast<std::size_t>(index) >= N)
                throw_bad_index(static_cast<std::size_t>(index), N);
        }
        return item_of<T>(place_, index);
    }

    Ref place_;
};

template <class T>
class TracedTable {
public:
    TracedTable(Ref place, std::uint64_t count) : place_(place), count_(count) {}

    [[nodiscard]] Traced<std::size_t> size() const {
        return Tracer::adopt<std::size_t>(record(
            Action::convert, Scalar::u64, record_constant(Action::size, Scalar::u64, count_)));
    }
    template <Computable Index>
    const auto& operator[](const Index& index) const {
        return item_of<T>(place_, index);
    }

private:
    Ref place_;
    std::uint64_t count_;
};

/// Throws ArgumentError if the struct has room for more than its described fields.
void require_all_described(const Layout& layout, std::size_t alignment);

/// The last member of a struct's stand-in, which sees when all of the struct is assigned.
template <class T>
struct Undescribed {
    Undescribed() = default;
    Undescribed(const Undescribed&) = default;
    // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it has nothing to assign.
    Undescribed& operator=(const Undescribed& /*unused*/) {
        require_all_described(layout_of<T>(), alignof(T));
        return *this;
    }
};

/// Hands YOKE_DESCRIBE a stand-in for each field in turn.
struct Fields {
    template <class T>
    using Of = StandIn<T>;
    template <class T>
    using Rest = Undescribed<T>;

    template <class T>
    Of<T> next() {
        using Plain = std::remove_cv_t<T>;
        return stand_in_at<Plain>(
            record_place(Action::field, place_type<Plain>(), place, count++, layout));
    }

    Ref place;
    const Layout* layout;
    std::size_t count = 0;
};

template <class T>
auto stand_in_at(Ref place) {
    if constexpr (Computable<T>) {
        return Tracer::adopt<Number<T>>(place);
    } else if constexpr (is_vector<T>) {
        using Item = typename T::value_type;
        return [&]<std::size_t... k>(std::index_sequence<k...>) {
            return Vector<Traced<Item>, T::width>{
                Tracer::adopt<Item>(record_place(Action::component, scalar_of<Item>, place, k))...};
        }
        (std::make_index_sequence<T::width>());
    } else if constexpr (FixedArray<T>::value) {
        return TracedArray<typename FixedArray<T>::Item, FixedArray<T>::count>(place);
    } else {
        static_assert(
            requires(T * type, Fields fields) { yoke_stand_in(type, fields); },
            "a traced lambda can name a struct's fields only after YOKE_DESCRIBE(Name, "
            "field, ...) from <yoke/describe.hpp>, in place of BOOST_DESCRIBE_STRUCT");
        return yoke_stand_in(static_cast<T*>(nullptr), Fields{place, &layout_of<T>()});
    }
}

}  // namespace yoke::detail
