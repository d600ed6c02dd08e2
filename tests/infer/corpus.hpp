#pragma once

// The kernels of corpus/, each with a launch and with what is true of that launch.

#include <cstddef>
#include <cstdint>
#include <ostream>
#include <string>
#include <variant>
#include <vector>

#include <yoke/yoke.hpp>

namespace yoke::test {

enum class Truth : std::uint8_t {
    /// It can be cut along some dimension, and pieces then need no private copies.
    divisible,
    /// No piece reads what another writes, but their footprints may overlap.
    independent,
    /// A trap that may be divided or not, as long as the results are right.
    tricky,
    /// Its groups may depend on each other, for all that yoke can know.
    indivisible,
    /// They do, or race in ways that no merge can stand for. It is only analysed.
    racy,
    /// Its stores race, so it may be divided only with a merge. It is only analysed.
    racy_stores,
    /// Surely wrong, so it must not run.
    refused,
};

/// An array argument, which is filled from a fixed seed.
struct Data {
    enum class Fill : std::uint8_t {
        floats,       ///< From 0.5 to 1.5.
        bytes,        ///< Of any value.
        below,        ///< 32-bit integers below `bound`.
        permutation,  ///< Of its own indices.
        row_starts,   ///< Rising from 0, by less than `bound` at a time.
    };

    ElementType type;
    std::size_t count = 0;
    Fill fill = Fill::bytes;
    std::uint32_t bound = 0;

    [[nodiscard]] std::vector<std::byte> contents(unsigned seed) const;
};

/// The array of an earlier argument, passed again.
struct SameAs {
    std::size_t argument = 0;
};

using Input = std::variant<Data, SameAs, Argument>;

struct Case {
    std::string kernel;
    Truth truth = Truth::divisible;
    Range range;
    std::vector<Input> inputs;
    std::string message{};  ///< A part of the error, if it is refused.
    std::string file{};

    friend std::ostream& operator<<(std::ostream& out, const Case& c) {
        return out << c.kernel << " in " << c.file;
    }
};

[[nodiscard]] const std::vector<Case>& corpus();

}  // namespace yoke::test
