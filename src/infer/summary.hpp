#pragma once

// What the analyser tells the library of a program. It holds for any arguments and any range.

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <yoke/argument.hpp>
#include <yoke/element.hpp>

#include "infer/kernel_uses.hpp"

namespace yoke::detail {

/// Change this with the format, or with anything that the analyser concludes.
inline constexpr std::string_view summary_version = "6";

// In one kernel. The library recurses over nodes, so these bound its time and its stack.
inline constexpr std::size_t max_summary_nodes = 20'000;
inline constexpr std::size_t max_summary_depth = 500;

using NodeId = std::uint32_t;

/// Values are integers of 1 to 64 bits, with no sign of their own, and arithmetic wraps.
/// The operands are called a, b and c.
enum class Op : std::uint8_t {
    constant,  ///< `value`.
    unknown,   ///< Anything. One node is one value for as long as no loop around it repeats.
    below,     ///< Every value from 0 up to, but not including, a.
    /// What starts at byte `offset` of the by-value parameter number `value`. An image's value is
    /// four `uint`s: its extent by coordinate, and a pixel's bytes. For a sampler's, see
    /// sampler_bits().
    parameter,

    // The built-ins, for dimension `value`, which is 0, 1 or 2.
    global_id,
    local_id,
    group_id,
    global_size,
    local_size,
    num_groups,
    global_offset,
    work_dim,

    add,
    sub,
    mul,
    mul24_signed,  ///< As mul where both operands fit 24 bits, and otherwise anything.
    mul24_unsigned,
    div_signed,
    div_unsigned,
    rem_signed,
    rem_unsigned,
    shift_left,
    shift_right_signed,
    shift_right_unsigned,
    bit_and,  ///< On conditions, b is looked at only where a is true.
    bit_or,   ///< On conditions, b is looked at only where a is false.
    bit_xor,
    truncate,
    extend_signed,
    extend_unsigned,

    // Conditions, which have one bit.
    equal,
    less_signed,
    less_unsigned,
    in_loop,  ///< Always true. It tells that a guard's access is inside loop number `value`.

    select,      ///< b where a is true, else c. Only the one chosen is looked at.
    recurrence,  ///< a + b * t in iteration t, from 0, of loop number `value`; after it, in the
                 ///< last.
};

[[nodiscard]] constexpr std::size_t operand_count(Op op) {
    if (op == Op::select) return 3;
    if (op == Op::below || (op >= Op::truncate && op <= Op::extend_unsigned)) return 1;
    return op < Op::add || op == Op::in_loop ? 0 : 2;
}

struct Node {
    Op op = Op::unknown;
    std::uint8_t bits = 64;
    std::array<NodeId, 3> operands{};  ///< Earlier nodes. Those that the op does not use are 0.
    std::int64_t value = 0;
    std::uint32_t offset = 0;
    bool no_signed_wrap = false;  ///< Signed overflow would be undefined behaviour.

    // NOLINTNEXTLINE(modernize-use-nullptr): it misreads the comparison with 0 that this implies.
    friend auto operator<=>(const Node&, const Node&) = default;
};

using RealId = std::uint32_t;

/// A floating-point value that an image's coordinate depends on. The operands are a and b.
struct Real {
    enum class Op : std::uint8_t {
        unknown,
        constant,     ///< `value`.
        from_bits,    ///< The float or double that has the bits of `node`.
        from_signed,  ///< The integer `node`.
        from_unsigned,
        floor,
        ceil,
        trunc,
        nearest,  ///< An integer that is at most a half from a.
        abs,
        sin,
        cos,
        add,
        sub,
        mul,
        div,
        min,
        max,
        either,  ///< One of a and b. The other may not have been computed.
    };

    Op op = Op::unknown;
    std::array<RealId, 2> operands{};  ///< Earlier ones. Those that the op does not use are 0.
    NodeId node = 0;
    double value = 0;

    [[nodiscard]] bool has_node() const { return op >= Op::from_bits && op <= Op::from_unsigned; }
    [[nodiscard]] std::size_t operand_count() const {
        if (op < Op::floor) return 0;
        return op < Op::add ? 1 : 2;
    }
};

/// The longest chain of operands from a Real.
inline constexpr std::size_t max_real_depth = 48;

struct Loop {
    std::optional<std::uint32_t> parent;
    /// Conditions that must each be true in an iteration for there to be another.
    std::vector<NodeId> conditions;
    /// Its one way out is a branch that ends its header, so it has exactly one condition.
    bool simple = false;
};

/// More that is known of an `unknown` node. Whoever reads a summary may ignore it.
struct ValueSource {
    enum class Kind : std::uint8_t {
        load,     ///< It is what the pointer parameter `owner` has at byte a.
        range,    ///< It is from a to b, as signed numbers.
        given,    ///< It is a, and the condition b holds wherever it is looked at.
        rounded,  ///< It is the Real `owner`, which is a whole number.
        // The loop `owner` carries it: it is a in the first iteration, and then what b was in the
        // one before. b may use the node itself. The three differ only in what is worth trying.
        advanced,  ///< b is computed from it.
        replaced,  ///< b is not.
        kept,      ///< b is either the node itself, or not computed from it.
    };

    Kind kind = Kind::load;
    std::uint32_t owner = 0;
    NodeId a = 0;  ///< These may be later nodes.
    NodeId b = 0;

    [[nodiscard]] bool is_carried() const { return kind >= Kind::advanced; }
};

/// Where a kernel reads an image.
struct Sampling {
    std::array<RealId, 3> coordinates{};
    bool is_float = false;  ///< If not, they are integers.
    NodeId sampler = 0;     ///< 32 bits. A read that has none has a constant 0.
};

/// One place where a kernel touches memory through an image, or a global or constant pointer.
struct Access {
    std::uint32_t parameter = 0;
    bool reads = false;
    bool writes = false;
    NodeId offset = 0;       ///< In bytes from the pointer; 64 bits.
    std::uint32_t size = 0;  ///< Or 0, for a pixel of an image.
    /// Set for a read of an image, whose `offset` is then unknown. A write's guard keeps it inside
    /// its image, and each way of leaving that is an access of its own, to the byte before it.
    std::optional<Sampling> sampling;

    /// True wherever it happens. It starts from the outermost condition, and has in_loop for each
    /// loop around the access before any condition inside that loop.
    NodeId guard = 0;
    /// It also happens wherever the guard is true, and touches every byte.
    bool exact = false;
    /// It is known to go through this parameter, and not only taken to.
    bool certain = true;

    /// Set for an integer atomic whose result is unused, and whose order does not matter.
    std::optional<Reduction> reduction;
    /// What it takes the memory for; opaque for mere bytes. Only such an atomic's sign is known,
    /// and that of an image's channels.
    Scalar scalar = Scalar::opaque;

    std::string file;
    std::uint32_t line = 0;
    std::string note;  ///< What was not understood: "the pointer is passed to foo()".

    [[nodiscard]] bool is_to_image() const { return size == 0; }
};

/// What a kernel needs if it is to be inlined beside others, and still give the same bits.
struct Folding {
    /// What nothing can make safe: "a call of printf() at sum.cl:3".
    std::string unfoldable_reason;
    bool floats = false;  ///< Whether it computes with any.
    /// The parameters whose values, or whose arrays' elements, the compiler must know nothing of.
    std::vector<std::uint32_t> hidden;
    /// Nor may it know which arrays differ, or that a part of the result goes unused.
    bool hides_aliasing = false;
};

/// That of `long16`, and the least that a driver gives a buffer.
inline constexpr std::uint64_t buffer_alignment = 128;

/// What a kernel and all that it calls need of memory, in bytes.
struct MemoryNeeds {
    std::uint64_t alignment = 1;  ///< The most that an access assumes of an array.
    /// Of the largest struct that it copies whole, though it may use only some of the fields.
    std::uint64_t copied_bytes = 0;
    std::uint64_t private_bytes = 0;  ///< Of one item's arrays, but for small ones.
};

struct KernelSummary {
    std::vector<Node> nodes;
    std::vector<Real> reals;
    std::vector<Loop> loops;  ///< Parents first.
    std::vector<Access> accesses;
    std::map<NodeId, ValueSource> sources;  ///< Only those that can bound an address.
    /// Whether it may do more that outlasts a work-group than `accesses` says: print, trap, or
    /// write to a pipe or through a pointer that comes from no parameter.
    bool other_effects = true;
    Folding folding;
    std::uint32_t parameter_count = 0;
    MemoryNeeds memory;
    KernelUses uses;
    std::string failure;  ///< If it is set, it says where and why, and only the three above hold.
};

/// Strips negations off a condition, and flips `wanted` for each.
[[nodiscard]] inline NodeId without_negations(const KernelSummary& kernel, NodeId id,
                                              bool& wanted) {
    while (kernel.nodes[id].op == Op::bit_xor) {
        const Node& flip = kernel.nodes[kernel.nodes[id].operands[1]];
        if (flip.op != Op::constant) break;
        wanted = wanted != ((flip.value & 1) != 0);
        id = kernel.nodes[id].operands[0];
    }
    return id;
}

struct Summary {
    std::map<std::string, KernelSummary, std::less<>> kernels;
    std::string failure;  ///< If it is set there are no kernels, and it says where and why.
};

/// With this flag, then a kernel's name, a colon and a number with a bit for each of some of its
/// parameters, the analyser gives no summary. It gives the program with those taking packed
/// buffers.
inline constexpr std::string_view packing_flag = "-yoke-pack=";
/// Starts the answer to that, before the reason, if the kernel cannot be rewritten.
inline constexpr std::string_view packing_refusal = "refused: ";

/// As JSON. The parser throws yoke::Error unless the text has this version, is within the
/// limits, and has every index in range.
[[nodiscard]] std::string serialise(const Summary& summary);
[[nodiscard]] Summary parse_summary(std::string_view text);

}  // namespace yoke::detail
