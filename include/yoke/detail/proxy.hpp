#pragma once

// What a traced lambda is given in place of a struct, a fixed array or a table.

#include <cstddef>
#include <new>
#include <string_view>
#include <type_traits>
#include <utility>

#include <yoke/array.hpp>
#include <yoke/detail/layout.hpp>
#include <yoke/traced.hpp>

namespace yoke::detail {

template <class T>
auto proxy_at(Ref place);

/// Behaves as a T does, with traced values for its numbers.
template <class T>
using Proxy = decltype(proxy_at<std::remove_cv_t<T>>(Ref()));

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
Proxy<T>& item_of(Ref array, const Index& index, Ref size, const Layout* fixed) {
    static_assert(std::is_integral_v<Number<Index>>, "an index must be an integer");
    const Ref place = record(Action::item, place_type<T>(), array,
                             Tracer::copy<decltype(+Number<Index>())>(index), size, fixed);
    return *new (keep_for_trace(sizeof(Proxy<T>))) Proxy<T>(proxy_at<T>(place));
}

template <class Fixed>
class TracedArray {
    static constexpr std::size_t count = FixedArray<Fixed>::count;

public:
    explicit TracedArray(Ref place) : place_(place) {}
    TracedArray(const TracedArray& other)
        : place_(record(Action::array, boolean, {}, {}, {}, &layout_of<Fixed>())) {
        *this = other;
    }
    // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): the kernel assigns it to itself.
    TracedArray& operator=(const TracedArray& other) {
        for (std::size_t k = 0; k < count; ++k) (*this)[k] = other[k];
        return *this;
    }

    [[nodiscard]] static constexpr std::size_t size() { return count; }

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
    Cursor<TracedArray> end() { return {this, count}; }
    Cursor<const TracedArray> begin() const { return {this, 0}; }
    Cursor<const TracedArray> end() const { return {this, count}; }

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
            if (static_cast<std::size_t>(index) >= count)
                throw_bad_index(static_cast<std::size_t>(index), count);
        }
        return item_of<typename FixedArray<Fixed>::Item>(place_, index, {}, &layout_of<Fixed>());
    }

    Ref place_;
};

template <class T>
class TracedTable {
public:
    TracedTable(Ref place, std::uint64_t count)
        : place_(place), size_(record_constant(Action::size, Scalar::u64, count)) {}

    [[nodiscard]] Traced<std::size_t> size() const {
        return Tracer::adopt<std::size_t>(record(Action::convert, Scalar::u64, size_));
    }
    template <Computable Index>
    const auto& operator[](const Index& index) const {
        return item_of<T>(place_, index, size_, nullptr);
    }

private:
    Ref place_;
    Ref size_;
};

/// A new struct with these bytes. Throws ArgumentError if they are null.
Ref record_struct(const Layout& layout, const void* bytes);

/// Throws ArgumentError unless values in braces go to the described fields, in their order.
void require_positional(const Layout& layout, bool is_aggregate, bool may_have_more_fields);

/// A new struct that holds `T()`.
template <class T>
Ref record_default() {
    if constexpr (std::is_default_constructible_v<T>) {
        const T value = T();
        return record_struct(layout_of<T>(), &value);
    } else {
        return record_struct(layout_of<T>(), nullptr);
    }
}

template <std::size_t>
struct AnyValue {
    template <class T>
    operator T() const;
};

template <class T, std::size_t... k>
constexpr bool takes_values(std::index_sequence<k...> /*unused*/) {
    return requires {
        T{AnyValue<k>()...};
    };
}

/// The last member of a struct's proxy. It stands for all the bytes that no described field has.
template <class T, std::size_t Described>
class Undescribed {
public:
    /// For a struct that the lambda makes, from braces or from nothing.
    Undescribed() : place_(has_bytes() ? record_default<T>() : Ref::none) {
        require_positional(layout_of<T>(), std::is_aggregate_v<T>,
                           takes_values<T>(std::make_index_sequence<Described + 1>()));
    }
    explicit Undescribed(Ref place) : place_(has_bytes() ? place : Ref::none) {}
    Undescribed(const Undescribed& other) : place_(other.place_) {
        if (place_ != Ref::none)
            place_ = record(Action::gaps, boolean, other.place_, {}, {}, &layout_of<T>());
    }
    // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): the kernel assigns it to itself.
    Undescribed& operator=(const Undescribed& other) {
        if (place_ != Ref::none)
            record(Action::store, boolean, place_, other.place_, {}, &layout_of<T>());
        return *this;
    }

private:
    static bool has_bytes() { return layout_of<T>().undescribed_bytes() > 0; }

    Ref place_;
};

/// Hands YOKE_DESCRIBE a proxy for each field in turn.
struct Fields {
    template <class T>
    using Of = Proxy<T>;
    template <class T, std::size_t Described>
    using Rest = Undescribed<T, Described>;

    /// What a field holds if braces leave it out.
    template <class Struct, class T>
    static Of<T> initial(std::string_view name) {
        Fields fields{record_default<Struct>(), &layout_of<Struct>()};
        while (fields.layout->fields[fields.count].name != name) ++fields.count;
        return fields.next<T>();
    }

    template <class T>
    Of<T> next() {
        using Plain = std::remove_cv_t<T>;
        return proxy_at<Plain>(
            record_place(Action::field, place_type<Plain>(), place, count++, layout));
    }

    Ref place;
    const Layout* layout;
    std::size_t count = 0;
};

template <class T>
auto proxy_at(Ref place) {
    if constexpr (PromotedEnum<T>) {
        return Tracer::adopt<Number<T>>(record_place(Action::promoted, place_type<T>(), place, 0));
    } else if constexpr (Computable<T>) {
        return Tracer::adopt<Number<T>>(place);
    } else if constexpr (is_vector<T>) {
        using Item = typename T::value_type;
        return [&]<std::size_t... k>(std::index_sequence<k...>) {
            return Vector<Traced<Item>, T::width>{
                Tracer::adopt<Item>(record_place(Action::component, scalar_of<Item>, place, k))...};
        }
        (std::make_index_sequence<T::width>());
    } else if constexpr (FixedArray<T>::value) {
        return TracedArray<T>(place);
    } else {
        static_assert(
            requires(T * type, Fields fields) { yoke_proxy(type, fields); },
            "a traced lambda can name a struct's fields only after YOKE_DESCRIBE(Name, "
            "field, ...) from <yoke/describe.hpp>, in place of BOOST_DESCRIBE_STRUCT");
        return yoke_proxy(static_cast<T*>(nullptr), Fields{place, &layout_of<T>()});
    }
}

}  // namespace yoke::detail
