#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory_resource>
#include <span>
#include <vector>

#include <yoke/for_each.hpp>

namespace yoke::detail {

/// What a lambda did to its traced values, in order.
struct Tape {
    static constexpr std::size_t max_records = 200'000;
    static constexpr std::size_t max_depth = 12;

    struct Record {
        Action op = Action::end;
        Scalar type = boolean;
        std::uint16_t depth = 0;  ///< The branches and loops that it is in.
        /// Operands, as earlier records, or 0. A place has its number in `b`, and a constant its
        /// place among `constants`.
        std::uint32_t a = 0;
        std::uint32_t b = 0;
        std::uint32_t c = 0;
        const void* detail = nullptr;

        friend bool operator==(const Record&, const Record&) = default;
    };

    std::pmr::vector<Record> records;  ///< The first stands for none.
    std::pmr::vector<std::uint64_t> constants;

    friend bool operator==(const Tape&, const Tape&) = default;
};

[[nodiscard]] constexpr bool is_place(Action op) {
    return op <= Action::item;
}
[[nodiscard]] constexpr bool is_statement(Action op) {
    return op >= Action::store;
}

/// Is told when a trace enters and leaves code that only some items would run.
class ConditionObserver {
public:
    virtual void enter() = 0;
    virtual void leave() = 0;

protected:
    ~ConditionObserver() = default;
};

/// How often the body of one branch or loop is called. Only the last call is kept on the tape.
struct BodyCalls {
    std::size_t times = 1;
    std::size_t next = 0;  ///< The number of the first body that starts after it has ended.
};

/// Throws ArgumentError, for a plain variable that a branch or a loop changes.
[[noreturn]] void refuse_conditional_change();

/// Records one trace. It allocates nothing for a small lambda.
class Recorder {
public:
    /// A number for a trace, which differs from those of this thread's others, and almost always
    /// from those of other threads'.
    [[nodiscard]] static std::uint32_t new_number();

    /// The thread-local bytes that a trace changes.
    [[nodiscard]] static std::span<const std::byte> thread_state();

    /// `bodies` is in the order of their starts. Any that it lacks is called once.
    explicit Recorder(std::span<const BodyCalls> bodies = {}, std::uint32_t number = new_number());
    Recorder(const Recorder&) = delete;
    Recorder& operator=(const Recorder&) = delete;

    /// Calls the lambda. Throws ArgumentError if the body of a branch or a loop throws, or changes
    /// one of the lambda's own plain variables on the stack.
    void run(const TracedCall& call, ConditionObserver* observer = nullptr);

    [[nodiscard]] const Tape& tape() const { return tape_; }

    // These serve the functions of <yoke/detail/tape.hpp>.

    [[nodiscard]] static Recorder& active();
    [[nodiscard]] std::uint32_t index_of(Ref ref) const;
    Ref add(Tape::Record record);
    Ref add_constant(Action op, Scalar type, std::uint64_t bits);
    void add_block(Action op, Ref condition, void (*body)(void*), void* context);
    Ref add_left_operand(Ref left);
    Ref add_logical(Action op, Ref mark, Ref right);
    Ref add_plain_logical(Action op, bool left, Ref right);
    [[nodiscard]] void* keep(std::size_t bytes) { return memory_.allocate(bytes, alignof(Ref)); }

private:
    [[nodiscard]] Ref ref_to(std::size_t index) const {
        return Ref{std::uint64_t{number_} << 32 | index};
    }
    void call_body(void (*body)(void*), void* context);

    std::array<std::byte, 16384> buffer_;
    std::pmr::monotonic_buffer_resource memory_{buffer_.data(), buffer_.size()};
    Tape tape_{std::pmr::vector<Tape::Record>(&memory_), std::pmr::vector<std::uint64_t>(&memory_)};

    const std::span<const BodyCalls> bodies_;
    const std::uint32_t number_;
    ConditionObserver* observer_ = nullptr;
    std::uint16_t depth_ = 0;
    std::size_t next_body_ = 0;

    const std::uintptr_t* stack_top_ = nullptr;  ///< Above all the lambda's frames.
    /// For each body that is running, what those frames held when it began.
    std::pmr::vector<std::uintptr_t> saved_frames_{&memory_};
    std::exception_ptr refusal_;  ///< It stands even if the lambda catches it.
};

}  // namespace yoke::detail
