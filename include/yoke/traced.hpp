#pragma once

// What a lambda of for_each() computes with. Every function here takes plain numbers too, so that
// one lambda serves on the host and on devices.

#include <bit>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <yoke/detail/tape.hpp>
#include <yoke/vector.hpp>

namespace yoke {
namespace detail {

template <class T>
concept PromotedEnum = std::is_enum_v<T> && std::is_convertible_v<T, int> &&
    (sizeof(T) >= sizeof(int));

template <class T>
struct NumberOf {};
template <class T>
requires std::is_arithmetic_v<T>
struct NumberOf<T> {
    using Type = T;
};
template <class T>
requires(std::is_enum_v<T> && !PromotedEnum<T>) struct NumberOf<T> {
    using Type = std::underlying_type_t<T>;
};
/// An enum that is stored as an unsigned int may still be promoted to an int.
template <PromotedEnum T>
struct NumberOf<T> {
    using Type = decltype(+std::declval<T>());
};
template <class T>
struct NumberOf<Traced<T>> {
    using Type = T;
};

/// The arithmetic type that a number, an enum or a traced value has.
template <class T>
using Number = typename NumberOf<std::remove_cvref_t<T>>::Type;

template <class T>
concept Computable = requires {
    typename Number<T>;
};

template <class... Ts>
concept AnyTraced = (Computable<Ts> && ...) && (is_traced<Ts> || ...);

template <class T>
inline constexpr Scalar scalar_of = std::is_same_v<T, bool> ? boolean : ElementType::of<T>().scalar;

template <class T>
std::uint64_t bits_of(T number) {
    static_assert(!std::is_same_v<T, long double>, "devices have no long double");
    if constexpr (std::is_same_v<T, float>)
        return std::bit_cast<std::uint32_t>(number);
    else if constexpr (std::is_same_v<T, double>)
        return std::bit_cast<std::uint64_t>(number);
    else
        return static_cast<std::uint64_t>(number);
}

struct Tracer {
    template <class T>
    static Traced<T> adopt(Ref ref) {
        return Traced<T>(Tracer(), ref);
    }

    /// The value as an operand of type T.
    template <class T, class U>
    static Ref as(const U& value) {
        if constexpr (!is_traced<U>) {
            return record_constant(Action::constant, scalar_of<T>, bits_of(static_cast<T>(value)));
        } else if constexpr (scalar_of<T> == scalar_of<Number<U>>) {
            return value.ref_;
        } else {
            return record(Action::convert, scalar_of<T>, value.ref_);
        }
    }

    /// The same, whatever is stored to it later.
    template <class T, class U>
    static Ref copy(const U& value) {
        if constexpr (is_traced<U>)
            return record(Action::convert, scalar_of<T>, value.ref_);
        else
            return record(Action::convert, scalar_of<T>, as<T>(value));
    }

    /// `left` is a traced_base::Value that was copied from the left operand, or a plain number.
    template <class Left, class Right>
    static auto logical(Action op, const Left& left, const Right& right) {
        if constexpr (Computable<Left>)
            return adopt<bool>(record_plain_logical(op, static_cast<bool>(left), as<bool>(right)));
        else
            return adopt<bool>(record_logical(op, left.ref_, as<bool>(right)));
    }

    /// An operation on operands that are all converted to `Common`.
    template <class Result, class Common, class... Operands>
    static Traced<Result> apply(Action op, const char* name, const Operands&... operands) {
        const Ref refs[3]{as<Common>(operands)...};
        return adopt<Result>(record(op, scalar_of<Result>, refs[0], refs[1], refs[2], name));
    }
};

template <class Body>
void trace_block(Action op, Ref condition, Body&& body) {
    auto run = [&] { body(); };
    record_block(
        op, condition, [](void* context) { (*static_cast<decltype(run)*>(context))(); }, &run);
}

// Its own namespace keeps the rest of `detail` out of argument-dependent look-up.
namespace traced_base {

/// The base of Traced. `&&` and `||` take it by value, and C++ makes that copy between evaluating
/// their two operands. So the copy marks where the right one starts.
class Value {
public:
    Value(const Value& left)
        : ref_(record_left_operand(record(Action::convert, boolean, left.ref_))) {}
    Value& operator=(const Value&) = delete;

protected:
    explicit Value(Ref ref) : ref_(ref) {}

    friend Tracer;
    Ref ref_;
};

}  // namespace traced_base

}  // namespace detail

/// A number on the device. It behaves as a variable of type T does, conversions and promotions
/// included, but what is done to it is written into a kernel. It exists only within a traced
/// lambda.
template <class T>
class Traced : public detail::traced_base::Value {
    static_assert(std::is_arithmetic_v<T>, "only numbers are traced");
    using Tracer = detail::Tracer;

public:
    Traced() : Traced(T{}) {}
    Traced(const Traced& other)
        : Value(Tracer::copy<T>(other)) {}  // NOLINT(bugprone-copy-constructor-init)
    template <detail::Computable U>
    Traced(const U& value) : Value(Tracer::copy<T>(value)) {}

    /// The right side is taken by value, so that it is read before the left side is evaluated.
    Traced& operator=(Traced value) & {
        detail::record(detail::Action::store, detail::scalar_of<T>, ref_, value.ref_);
        return *this;
    }

    template <class U>
    requires std::is_arithmetic_v<U>
    explicit operator U() const {
        static_assert(!std::is_same_v<U, bool>,
                      "a traced value is known only on the device, so if, while, for and ?: cannot "
                      "test it. Write yoke::if_(condition, [&] { ... }), yoke::while_, yoke::for_ "
                      "or yoke::select(condition, a, b)");
        static_assert(std::is_same_v<U, bool>,
                      "a traced value cannot become a plain number. Write yoke::cast<T>(value)");
        return {};
    }

private:
    friend Tracer;
    Traced(Tracer /*unused*/, detail::Ref ref) : Value(ref) {}
};

// An operand that C++ reads before it evaluates the other is taken by value: the left one of a
// shift, and the right one of an assignment.
// NOLINTBEGIN(bugprone-macro-parentheses, performance-unnecessary-value-param)
#define YOKE_TRACED_BINARY(op, Left, Common)                                             \
    template <class A, class B>                                                          \
    requires detail::AnyTraced<A, B>                                                     \
    auto operator op(Left a, const B& b) {                                               \
        using X = detail::Number<A>;                                                     \
        using Y = detail::Number<B>;                                                     \
        using Result = decltype(std::declval<X>() op std::declval<Y>());                 \
        return detail::Tracer::apply<Result, Common>(detail::Action::binary, #op, a, b); \
    }
#define YOKE_TRACED_COMPARISON(op) YOKE_TRACED_BINARY(op, const A&, decltype(X() + Y()))
#define YOKE_TRACED_ARITHMETIC(op, Left)           \
    YOKE_TRACED_BINARY(op, Left, Result)           \
    template <class T, detail::Computable B>       \
    Traced<T>& operator op##=(Traced<T>& a, B b) { \
        return a = a op b;                         \
    }
#define YOKE_TRACED_UNARY(op)                                                        \
    template <class T>                                                               \
    auto operator op(const Traced<T>& a) {                                           \
        using Result = decltype(op std::declval<T>());                               \
        return detail::Tracer::apply<Result, Result>(detail::Action::unary, #op, a); \
    }
#define YOKE_TRACED_STEP(op, one)              \
    template <class T>                         \
    Traced<T>& operator op(Traced<T>& a) {     \
        return a += one;                       \
    }                                          \
    template <class T>                         \
    Traced<T> operator op(Traced<T>& a, int) { \
        Traced<T> before = a;                  \
        a += one;                              \
        return before;                         \
    }
// clang-format off
YOKE_TRACED_ARITHMETIC(+, const A&)
YOKE_TRACED_ARITHMETIC(-, const A&)
YOKE_TRACED_ARITHMETIC(*, const A&)
YOKE_TRACED_ARITHMETIC(/, const A&)
YOKE_TRACED_ARITHMETIC(%, const A&)
YOKE_TRACED_ARITHMETIC(&, const A&)
YOKE_TRACED_ARITHMETIC(|, const A&)
YOKE_TRACED_ARITHMETIC(^, const A&)
YOKE_TRACED_ARITHMETIC(<<, A)
YOKE_TRACED_ARITHMETIC(>>, A)
YOKE_TRACED_COMPARISON(==)
YOKE_TRACED_COMPARISON(!=)
YOKE_TRACED_COMPARISON(<)
YOKE_TRACED_COMPARISON(>)
YOKE_TRACED_COMPARISON(<=)
YOKE_TRACED_COMPARISON(>=)
YOKE_TRACED_UNARY(+)
YOKE_TRACED_UNARY(-)
YOKE_TRACED_UNARY(~)
YOKE_TRACED_UNARY(!)
YOKE_TRACED_STEP(++, 1)
YOKE_TRACED_STEP(--, -1)
// clang-format on
// NOLINTEND(bugprone-macro-parentheses, performance-unnecessary-value-param)
#undef YOKE_TRACED_COMPARISON
#undef YOKE_TRACED_BINARY
#undef YOKE_TRACED_ARITHMETIC
#undef YOKE_TRACED_UNARY
#undef YOKE_TRACED_STEP

// As in C++, the right operand has its effects only for items that the left one leaves undecided.
// NOLINTBEGIN(performance-unnecessary-value-param)
#define YOKE_TRACED_LOGICAL(op, action)                                         \
    template <detail::Computable B>                                             \
    auto operator op(detail::traced_base::Value a, const B& b) {                \
        return detail::Tracer::logical(detail::Action::action, a, b);           \
    }                                                                           \
    template <detail::Computable A, class T>                                    \
    requires(!detail::is_traced<A>) auto operator op(A a, const Traced<T>& b) { \
        return detail::Tracer::logical(detail::Action::action, a, b);           \
    }
YOKE_TRACED_LOGICAL(&&, and_)
YOKE_TRACED_LOGICAL(||, or_)
#undef YOKE_TRACED_LOGICAL
// NOLINTEND(performance-unnecessary-value-param)

/// As static_cast.
template <detail::Computable T, detail::Computable U>
auto cast(const U& value) {
    if constexpr (detail::is_traced<U>)
        return Traced<detail::Number<T>>(value);
    else
        return static_cast<T>(value);
}

/// Gives `a` if the condition holds, and otherwise `b`. It is a function, so the assignments in all
/// its arguments are made. The one that is not chosen may have an index out of range.
template <detail::Computable C, detail::Computable A, detail::Computable B>
auto select(const C& condition, const A& a, const B& b) {
    using detail::Tracer;
    using T = std::common_type_t<detail::Number<A>, detail::Number<B>>;
    if constexpr (detail::AnyTraced<C, A, B>) {
        const detail::Ref refs[]{Tracer::as<bool>(condition), Tracer::as<T>(a), Tracer::as<T>(b)};
        return Tracer::adopt<T>(detail::record(detail::Action::select, detail::scalar_of<T>,
                                               refs[0], refs[1], refs[2]));
    } else {
        return condition ? static_cast<T>(a) : static_cast<T>(b);
    }
}

/// As `if (condition) then(); else otherwise();`.
template <detail::Computable C, std::invocable Then, std::invocable Else>
void if_(const C& condition, Then&& then, Else&& otherwise) {
    if constexpr (detail::is_traced<C>) {
        detail::trace_block(detail::Action::if_, detail::Tracer::as<bool>(condition), then);
        detail::trace_block(detail::Action::else_, {}, otherwise);
    } else if (condition) {
        then();
    } else {
        otherwise();
    }
}
template <detail::Computable C, std::invocable Then>
void if_(const C& condition, Then&& then) {
    if constexpr (detail::is_traced<C>) {
        detail::trace_block(detail::Action::if_, detail::Tracer::as<bool>(condition), then);
    } else if (condition) {
        then();
    }
}

/// As `while (condition()) body();`.
template <std::invocable Condition, std::invocable Body>
void while_(Condition&& condition, Body&& body) {
    if constexpr (detail::is_traced<std::remove_cvref_t<decltype(condition())>>) {
        detail::trace_block(detail::Action::loop, {}, [&] {
            detail::record(detail::Action::exit_unless, detail::boolean,
                           detail::Tracer::as<bool>(condition()));
            body();
        });
    } else {
        while (condition()) body();
    }
}

/// Calls `body(k)` for each k from `first` up to `last`, which is read once. Unless one of the two
/// is traced, the host runs the loop, and so unrolls it.
template <detail::Computable A, detail::Computable B, class Body>
void for_(const A& first, const B& last, Body&& body) {
    using T = std::common_type_t<detail::Number<A>, detail::Number<B>>;
    using Counter = std::conditional_t<detail::AnyTraced<A, B>, Traced<T>, T>;
    auto k = static_cast<Counter>(first);
    const auto end = static_cast<Counter>(last);
    while_([&] { return k < end; },
           [&] {
               body(std::as_const(k));
               ++k;
           });
}

// Each has the types that its namesake in <cmath> has.
#define YOKE_TRACED_MATHS(name, Result)                                                         \
    template <detail::Computable... Ts>                                                         \
    auto name(const Ts&... values)                                                              \
        ->std::conditional_t<detail::AnyTraced<Ts...>,                                          \
                             Traced<decltype(std::name(detail::Number<Ts>()...))>,              \
                             decltype(std::name(detail::Number<Ts>()...))> {                    \
        if constexpr (detail::AnyTraced<Ts...>) {                                               \
            using Real = decltype((... + std::fabs(detail::Number<Ts>())));                     \
            return detail::Tracer::apply<Result, Real>(detail::Action::call, #name, values...); \
        } else {                                                                                \
            return std::name(values...);                                                        \
        }                                                                                       \
    }
#define YOKE_TRACED_REALS(a, b, c, d) \
    YOKE_TRACED_MATHS(a, Real)        \
    YOKE_TRACED_MATHS(b, Real) YOKE_TRACED_MATHS(c, Real) YOKE_TRACED_MATHS(d, Real)
YOKE_TRACED_REALS(sqrt, cbrt, pow, hypot)
YOKE_TRACED_REALS(exp, exp2, expm1, erf)
YOKE_TRACED_REALS(log, log2, log10, log1p)
YOKE_TRACED_REALS(sin, cos, tan, atan2)
YOKE_TRACED_REALS(asin, acos, atan, erfc)
YOKE_TRACED_REALS(sinh, cosh, tanh, fma)
YOKE_TRACED_REALS(floor, ceil, trunc, round)
YOKE_TRACED_REALS(fabs, fmin, fmax, fmod)
YOKE_TRACED_REALS(rint, copysign, remainder, tgamma)
YOKE_TRACED_MATHS(isnan, bool)
YOKE_TRACED_MATHS(isinf, bool)
YOKE_TRACED_MATHS(isfinite, bool)
#undef YOKE_TRACED_MATHS
#undef YOKE_TRACED_REALS

// As their namesakes in std, but the arguments may differ in type.

template <detail::Computable A, detail::Computable B>
auto min(const A& a, const B& b) {
    using T = std::common_type_t<detail::Number<A>, detail::Number<B>>;
    if constexpr (detail::AnyTraced<A, B>)
        return detail::Tracer::apply<T, T>(detail::Action::call, "yoke_min", a, b);
    else
        return select(cast<T>(b) < cast<T>(a), b, a);
}
template <detail::Computable A, detail::Computable B>
auto max(const A& a, const B& b) {
    using T = std::common_type_t<detail::Number<A>, detail::Number<B>>;
    if constexpr (detail::AnyTraced<A, B>)
        return detail::Tracer::apply<T, T>(detail::Action::call, "yoke_max", a, b);
    else
        return select(cast<T>(a) < cast<T>(b), b, a);
}
template <detail::Computable T, detail::Computable Low, detail::Computable High>
auto clamp(const T& value, const Low& low, const High& high) {
    return yoke::min(yoke::max(value, low), high);
}
template <detail::Computable T>
auto abs(const T& value) {
    using Promoted [[maybe_unused]] = decltype(+detail::Number<T>());
    if constexpr (std::is_floating_point_v<detail::Number<T>>)
        return yoke::fabs(value);
    else if constexpr (std::is_unsigned_v<detail::Number<T>>)
        return +value;
    else if constexpr (detail::is_traced<T>)
        return detail::Tracer::apply<Promoted, Promoted>(detail::Action::call, "yoke_abs", value);
    else
        return select(value < 0, -value, +value);
}

/// By component.
template <detail::Computable C, class A, class B, std::size_t N>
auto select(const C& condition, const Vector<A, N>& a, const Vector<B, N>& b) {
    return detail::make_vector<detail::TracedIf<detail::TracedIf<A, B>, C>, N>(
        [&](auto k) { return select(condition, a[k], b[k]); });
}

template <class T, std::size_t N>
auto length(const Vector<T, N>& vector) {
    return yoke::sqrt(dot(vector, vector));
}

}  // namespace yoke
