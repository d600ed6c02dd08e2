#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <yoke/for_each.hpp>

namespace yoke::detail {

/// What a lambda did to its traced values, in order.
struct Tape {
    static constexpr std::size_t most_records = 200'000;
    static constexpr std::size_t most_depth = 12;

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

    std::vector<Record> records;  ///< The first stands for none.
    std::vector<std::uint64_t> constants;

    friend bool operator==(const Tape&, const Tape&) = default;
};

/// Traces a call. The tape is the thread's own, and is good until the thread's next trace.
[[nodiscard]] const Tape& trace(const TracedCall& call);

/// Throws ArgumentError if a traced branch or loop is seen to change a plain variable, which would
/// change once, and for every item. It traces the call again, so `tape` must be a copy.
void refuse_host_side_effects(const TracedCall& call, const Tape& tape);

}  // namespace yoke::detail
