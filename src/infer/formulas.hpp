#pragma once

// A summary's values as polynomials that hold for any launch.

#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "infer/polynomial.hpp"
#include "infer/range_program.hpp"
#include "infer/summary.hpp"

namespace yoke::detail::bounds {

/// A value modulo 2^bits of its node, provided that some polynomials stay within their limits.
struct Formula {
    Polynomial value;
    std::map<Polynomial, IntRange> limits{};  ///< The keys have no constant term.

    /// Adds the proviso that a polynomial is in a range.
    void limit(const Polynomial& polynomial, IntRange range);
    /// With the proviso that the value itself is.
    [[nodiscard]] Formula within(IntRange range) const;
    /// Another value, with these provisos and those of `other`.
    [[nodiscard]] Formula with(const Formula& other, Polynomial result) const;

    // NOLINTNEXTLINE(modernize-use-nullptr): it misreads the comparison with 0 that this implies.
    friend auto operator<=>(const Formula&, const Formula&) = default;
};

/// The value that stands for all that the summary does not know, such as what memory holds.
enum class Data : std::int8_t { all_ones = -1, zero = 0, one = 1 };

/// What a symbol stands for.
struct Definition {
    enum class Kind : std::uint8_t {
        input,      ///< What `instruction` reads.
        counter,    ///< The iteration, from 0, of the loop `node`.
        operation,  ///< `instruction` of a and b, each taken as a number of its type.
        select,     ///< a where the condition `node` holds for `data`, else b; signed.
    };

    Kind kind = Kind::operation;
    Instruction instruction{};
    Formula a{};
    Formula b{};
    NodeId node = 0;
    Data data = Data::zero;

    [[nodiscard]] bool is_leaf() const { return kind == Kind::input || kind == Kind::counter; }

    // NOLINTNEXTLINE(modernize-use-nullptr): it misreads the comparison with 0 that this implies.
    friend auto operator<=>(const Definition&, const Definition&) = default;
};

/// What a value follows from.
struct Dependence {
    bool data = false;
    bool items = false;     ///< Ids or loop counters.
    bool counters = false;  ///< Loop counters.
    bool choice = false;    ///< A select that may differ between items.
};

/// An identity between symbols: `dividend == divisor * quotient + remainder`. For a mask, the
/// divisor is 1, and the two parts are the bits outside it and those inside.
struct Parts {
    Formula dividend;
    Polynomial divisor;
    Symbol quotient = 0;
    Symbol remainder = 0;
};

class Formulas {
public:
    explicit Formulas(const KernelSummary& kernel);

    /// It stays valid as long as this object does.
    const Formula& of(NodeId id, Data data);
    /// The lowest bit of a node.
    Formula lowest_bit(NodeId id, Data data);
    Polynomial input(Code code, std::size_t a, std::size_t b = 0);
    Symbol global_id(std::size_t dimension);
    Symbol group_id(std::size_t dimension);
    Symbol counter(std::size_t loop);

    [[nodiscard]] const Definition& definition(Symbol symbol) const {
        return *symbols_[symbol % varying_symbols].definition;
    }
    /// Set for a quotient or a remainder by something uniform.
    std::optional<Parts> parts(Symbol symbol);

    [[nodiscard]] Dependence dependence(NodeId id) const { return nodes_[id]; }
    [[nodiscard]] Dependence dependence(const Polynomial& polynomial) const;
    /// Whether data can give a node any value, whatever all that it does not feed may be.
    [[nodiscard]] bool is_arbitrary(NodeId id) const { return arbitrary_[id]; }

private:
    struct Entry {
        const Definition* definition = nullptr;
        Dependence dependence;
    };

    Formula translate(NodeId id, Data data);
    Formula built_in(const Node& node);
    Formula extension(const Node& node, Data data);
    Formula product(const Formula& a, const Formula& b, unsigned bits);
    Formula operation(Code code, unsigned bits, bool is_signed, Formula a, Formula b = {});
    Symbol define(Definition definition);

    const KernelSummary& kernel_;
    std::vector<Dependence> nodes_;
    std::vector<bool> arbitrary_;
    std::map<std::pair<NodeId, Data>, Formula> formulas_;
    std::map<Definition, Symbol> definitions_;
    std::vector<Entry> symbols_{Entry{}};
};

}  // namespace yoke::detail::bounds
