#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>

#include <yoke/detail/proxy.hpp>
#include <yoke/runtime.hpp>

namespace yoke {
namespace detail {

template <class R>
struct ElementOf {};
template <Contiguous R>
struct ElementOf<R> {
    using Type = std::remove_reference_t<std::ranges::range_reference_t<R>>;
};
template <class T>
struct ElementOf<Array<T>> {
    using Type = T;
};
template <class T>
struct ElementOf<const Array<T>> {
    using Type = T;
};

/// Const if it is read-only.
template <class R>
using Element = typename ElementOf<std::remove_reference_t<R>>::Type;

template <class R>
concept List = requires {
    typename Element<R>;
};

template <class T>
struct Table {
    Argument array;
    std::uint64_t count;
};
template <class T>
inline constexpr bool is_table = false;
template <class T>
inline constexpr bool is_table<Table<T>> = true;

struct Indices {
    std::optional<std::uint64_t> count;
};

/// An argument of a traced call.
struct Operand {
    enum class Kind : std::uint8_t { elements, table, value, indices };

    Kind kind;
    Argument argument;
    const Layout* layout = nullptr;
    std::optional<std::uint64_t> count{};  ///< Of the items, if it tells.
};

/// What is known of one type of lambda, from all its calls.
struct LambdaHistory {
    std::atomic<bool> accepted = false;  ///< A call has changed none of the host's variables.
    std::atomic<bool> refused = false;   ///< A call has changed one.
    std::atomic<int> false_alarms = 0;
};

struct TracedCall {
    std::span<Operand> operands;
    LambdaHistory* identity;  ///< Of the lambda's type.
    std::span<const std::byte> closure;
    void (*idle)();  ///< It does nothing, and is compiled as the lambda is.
    void (*trace)(void*);
    void* context;
    std::optional<Reduction> reduction{};
};

Event run_traced(const Runtime& runtime, const TracedCall& call);
void reduce_traced(const Runtime& runtime, const TracedCall& call, void* result);
[[nodiscard]] std::string print_traced(const TracedCall& call);

template <class A>
Operand operand_for(A&& given) {
    using T = std::remove_cvref_t<A>;
    using Kind = Operand::Kind;
    if constexpr (std::is_same_v<T, Indices>) {
        return {Kind::indices, 0, nullptr, given.count};
    } else if constexpr (is_table<T>) {
        return [&]<class Item>(const Table<Item>& table) {
            return Operand{Kind::table, table.array, &layout_of<Item>()};
        }(given);
    } else if constexpr (List<A>) {
        // A temporary lasts until the call returns, and a launch on plain memory has ended by then.
        return {Kind::elements, given, &layout_of<std::remove_const_t<Element<A>>>(),
                std::size(given)};
    } else {
        return {Kind::value, given, &layout_of<T>()};
    }
}

/// Holds what the lambda is given for argument `number`.
template <class A>
auto parameter_for(const std::remove_reference_t<A>& given, std::size_t number) {
    using T = std::remove_cvref_t<A>;
    const auto hold = []<class Held>(std::type_identity<Held>, auto make) {
        struct Holder {
            Held value;
        };
        return Holder{make()};
    };
    if constexpr (std::is_same_v<T, Indices>) {
        return hold(std::type_identity<const Traced<std::size_t>>(),
                    [] { return Tracer::adopt<std::size_t>(record(Action::index, Scalar::u64)); });
    } else if constexpr (is_table<T>) {
        return [&]<class Item>(const Table<Item>& table) {
            return hold(std::type_identity<const TracedTable<Item>>(), [&] {
                return TracedTable<Item>(record_place(Action::argument, boolean, {}, number),
                                         table.count);
            });
        }(given);
    } else if constexpr (List<A>) {
        using Item = std::remove_const_t<Element<A>>;
        using Held =
            std::conditional_t<std::is_const_v<Element<A>>, const Proxy<Item>, Proxy<Item>>;
        return hold(std::type_identity<Held>(), [&] {
            return proxy_at<Item>(record_place(Action::element, place_type<Item>(), {}, number));
        });
    } else {
        return hold(std::type_identity<const Proxy<T>>(), [&] {
            return proxy_at<T>(record_place(Action::argument, place_type<T>(), {}, number));
        });
    }
}

/// Calls the lambda on proxies for the arguments from `Next` on, after those that it has.
template <std::size_t Next, class Arguments, class Finish, class... Given>
auto call_on_proxies(Arguments& arguments, const Finish& finish, Given&... given) {
    if constexpr (Next + 1 == std::tuple_size_v<Arguments>) {
        auto& lambda = std::get<Next>(arguments);
        static_assert(std::is_invocable_v<decltype(lambda), Given&...>,
                      "the last argument must be a generic lambda with an `auto&` or `auto` "
                      "parameter for each of the others");
        return finish([&] { return lambda(given...); });
    } else {
        auto holder =
            parameter_for<std::tuple_element_t<Next, Arguments>>(std::get<Next>(arguments), Next);
        return call_on_proxies<Next + 1>(arguments, finish, given..., holder.value);
    }
}

/// Gives `use(TracedCall, Result*)`, where Result is what the lambda's values are reduced as.
template <bool Reduces, class Use, class... Arguments>
auto with_traced_call(const Use& use, Arguments&&... arguments) {
    static_assert(sizeof...(Arguments) >= 2, "give at least one array, and then the lambda");
    auto all = std::forward_as_tuple(std::forward<Arguments>(arguments)...);
    auto operands = [&]<std::size_t... k>(std::index_sequence<k...>) {
        return std::array<Operand, sizeof...(k)>{operand_for(std::get<k>(all))...};
    }
    (std::make_index_sequence<sizeof...(Arguments) - 1>());

    auto trace = [&] {
        return call_on_proxies<0>(all, [](const auto& call) {
            using Returned = decltype(call());
            if constexpr (Reduces) {
                static_assert(Computable<Returned>,
                              "the lambda of a reduction must return a number");
                using Result = decltype(+Number<Returned>());
                record(Action::result, scalar_of<Result>, Tracer::as<Result>(call()));
                return static_cast<Result*>(nullptr);
            } else {
                static_assert(
                    std::is_void_v<Returned>,
                    "for_each would drop what the lambda returns: assign it to an element, "
                    "or call transform_reduce");
                call();
                return nullptr;
            }
        });
    };
    static LambdaHistory history;
    const auto& lambda = std::get<sizeof...(Arguments) - 1>(all);
    const std::size_t closures = std::is_empty_v<std::remove_cvref_t<decltype(lambda)>> ? 0 : 1;
    return use(
        TracedCall{operands, &history, std::as_bytes(std::span(std::addressof(lambda), closures)),
                   [] {}, [](void* context) { (*static_cast<decltype(trace)*>(context))(); },
                   &trace},
        decltype(trace()){});
}

}  // namespace detail

/// Launches a kernel with one item for each object. The list is its first argument.
template <detail::List Objects, class... Arguments>
Event for_each(const Kernel& kernel, Objects&& objects, Arguments&&... more) {
    const Range range(std::size(objects));
    return kernel(range, std::forward<Objects>(objects), std::forward<Arguments>(more)...);
}

/// Gives a traced lambda all of an array to read, with `[]` and `size()`.
template <detail::List R>
[[nodiscard]] auto table(R&& values) {
    const std::uint64_t count = std::size(values);
    return detail::Table<std::remove_const_t<detail::Element<R>>>{std::forward<R>(values), count};
}

/// Gives a traced lambda its item's index, as a size_t. With no array, give the number of items.
[[nodiscard]] inline detail::Indices indices() {
    return {};
}
[[nodiscard]] inline detail::Indices indices(Count count) {
    return {count};
}

/// Runs a generic lambda, the last argument, for each item, on all devices.
///
///     yoke::for_each(rt, bodies, dt, [](auto& b, auto dt) { b.position += b.velocity * dt; });
///
/// It has a parameter for each argument before it. For an Array, vector or span that is the item's
/// element, and these must be of one length. For a number, a Vector or a described struct it is
/// that value, which may change with no new build. See also table() and indices().
///
/// The lambda is called on this thread with Traced values, once for each call and more often
/// for a new kernel. Throws ArgumentError if it changes a plain variable in a way that would depend
/// on the items. As with any launch, only a call on plain memory waits for its results.
template <class... Arguments>
Event for_each(const Runtime& runtime, Arguments&&... arguments) {
    return detail::with_traced_call<false>(
        [&](const detail::TracedCall& call, auto) { return detail::run_traced(runtime, call); },
        std::forward<Arguments>(arguments)...);
}

/// As for_each(), but waits, and gives the lambda's values reduced to one. Types narrower than int
/// count as int. With no items it is the operation's identity. The order of a sum is fixed, so its
/// rounding does not depend on how the work is divided.
template <class... Arguments>
[[nodiscard]] auto transform_reduce(const Runtime& runtime, Reduction op,
                                    Arguments&&... arguments) {
    return detail::with_traced_call<true>(
        [&]<class Result>(detail::TracedCall call, Result*) {
            call.reduction = op;
            Result result{};
            detail::reduce_traced(runtime, call, &result);
            return result;
        },
        std::forward<Arguments>(arguments)...);
}

/// The OpenCL C of a first for_each() with these arguments. Nothing is built or run.
template <class... Arguments>
[[nodiscard]] std::string for_each_source(Arguments&&... arguments) {
    return detail::with_traced_call<false>(
        [](const detail::TracedCall& call, auto) { return detail::print_traced(call); },
        std::forward<Arguments>(arguments)...);
}

/// The same of a transform_reduce().
template <class... Arguments>
[[nodiscard]] std::string transform_reduce_source(Reduction op, Arguments&&... arguments) {
    return detail::with_traced_call<true>(
        [&](detail::TracedCall call, auto) {
            call.reduction = op;
            return detail::print_traced(call);
        },
        std::forward<Arguments>(arguments)...);
}

}  // namespace yoke
