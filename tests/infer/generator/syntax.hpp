#pragma once

// The part of OpenCL C that random kernels are written in.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <yoke/argument.hpp>

namespace yoke::test {

/// Holds a value of any type, and the sum of two.
__extension__ using Integer = __int128;

struct Type {
    std::string_view name;
    int bits = 32;
    bool is_signed = true;

    [[nodiscard]] std::size_t size() const { return bits / 8; }
    /// What a conversion to this type gives.
    [[nodiscard]] Integer wrap(Integer value) const;
};

inline constexpr Type uchar_type{"uchar", 8, false};
inline constexpr Type short_type{"short", 16, true};
inline constexpr Type int_type{"int", 32, true};
inline constexpr Type uint_type{"uint", 32, false};
inline constexpr Type long_type{"long", 64, true};
inline constexpr Type ulong_type{"ulong", 64, false};
inline constexpr Type size_type{"size_t", 64, false};

/// The type in which C does arithmetic on two others.
[[nodiscard]] Type common_type(Type a, Type b);

enum class Operation : std::uint8_t {
    integer,   ///< `value`.
    variable,  ///< Number `value`.
    lookup,    ///< In the kernel's first array, which stands for data that only a run can know.
    conversion,
    conditional,

    // Built-ins, of dimension `value`.
    global_id,
    local_id,
    group_id,
    global_size,
    local_size,
    num_groups,
    global_offset,

    // Functions, whose arguments have one type.
    min,
    max,
    clamp,
    absolute,
    popcount,
    abs_diff,
    add_sat,
    sub_sat,
    hadd,
    rhadd,
    mul_hi,
    mul24,
    mad24,

    // Operators.
    negate,
    complement,
    logical_not,
    add,
    subtract,
    multiply,
    divide,
    modulo,
    shift_left,
    shift_right,
    bit_and,
    bit_or,
    bit_xor,
    less,
    less_equal,
    greater,
    greater_equal,
    equal,
    not_equal,
    logical_and,
    logical_or,
};

struct Expression {
    Operation operation = Operation::integer;
    Type type = int_type;
    std::int64_t value = 0;
    std::vector<Expression> operands{};
};

[[nodiscard]] Expression literal(std::int64_t value, Type type = int_type);
[[nodiscard]] Expression built_in(Operation operation, std::size_t dimension);
[[nodiscard]] Expression cast(Type type, const Expression& operand);
/// Any other operation, typed by C's rules. A function's arguments are cast to suit it.
[[nodiscard]] Expression combine(Operation operation, std::vector<Expression> operands);

struct Statement;
using Block = std::vector<Statement>;

struct Statement {
    enum class Kind : std::uint8_t {
        declare,
        assign,
        load,
        store,
        update,
        branch,
        for_loop,
        while_loop,
        do_loop,
        leave_loop,
        next_iteration,
        leave_kernel,
    };

    Kind kind = Kind::leave_kernel;
    Expression expression{};  ///< A value, an index or a condition.
    std::size_t target = 0;   ///< The number of a variable or an array.
    int lanes = 1;            ///< More than one makes a load or store a vloadN or vstoreN.
    std::optional<Reduction> reduction{};  ///< It makes an update an atomic.
    Block body{};
    Block other{};  ///< A branch's `else`, or the one assignment that steps a `for`.
};

struct Symbol {
    std::string name;
    Type type;
    bool is_const = false;
};

/// Its parameters are its arrays, and then its first `scalars` variables.
struct RandomKernel {
    std::string name;
    std::size_t dimensions = 1;
    bool sees_groups = false;
    std::vector<Symbol> arrays;
    std::vector<Symbol> variables;
    std::size_t scalars = 0;
    Block body;
};

}  // namespace yoke::test
