#include "typed/uses.hpp"

#include <set>

#include <yoke/error.hpp>

namespace yoke::detail {
namespace {

/// Compilers refuse deep brackets.
constexpr std::uint32_t most_nesting = 48;

}  // namespace

TapeUses::TapeUses(const Tape& tape, std::span<const Operand> operands)
    : records_(tape.records), values_(tape.records.size()), operands_(operands.size()) {
    mark_blocks();
    for (auto r = static_cast<std::uint32_t>(records_.size()); --r > 0;) {
        const Tape::Record& record = records_[r];
        Value& value = values_[r];
        if (is_place(record.op) || record.op == Action::constant || record.op == Action::size)
            continue;
        if (!is_statement(record.op) && value.uses == 0) continue;
        // With no statement between, nothing that it reads can have changed.
        const Value& user = values_[value.user];
        value.is_inline = value.uses == 1 && !value.assigned && record.op != Action::array &&
                          user.stretch == value.stretch && user.nesting < most_nesting;
        value.nesting = value.is_inline ? user.nesting + 1 : 0;
        use(record.a, r, record.op == Action::store);
        use(record.b, r, false);
        use(record.c, r, false);
    }
    for (std::size_t o = 0; o < operands.size(); ++o) {
        OperandUse& own = operands_[o];
        own.overwritten = !own.read && !own.stores.empty() && covers(own, *operands[o].layout);
    }
}

void TapeUses::mark_blocks() {
    const auto count = static_cast<std::uint32_t>(records_.size());
    for (std::uint32_t r = 1; r < count; ++r)
        values_[r].stretch = values_[r - 1].stretch + (is_statement(records_[r - 1].op) ? 1 : 0);
    std::vector<std::uint32_t> ends{count};
    for (std::uint32_t r = count; --r > 0;) {
        ends.resize(records_[r].depth + 1, r + 1);
        values_[r].block_end = ends.back();
    }
}

void TapeUses::use(std::uint32_t used, std::uint32_t user, bool is_target) {
    if (used == 0) return;
    const Tape::Record& record = records_[used];
    if (record.op == Action::element) {
        OperandUse& operand = operands_[record.b];
        if (is_target) operand.stores.push_back(user);
        operand.read |= !is_target;
    }
    if (is_place(record.op)) {
        if (record.op == Action::item) use(record.b, user, false);
        return use(record.a, user, is_target);
    }
    Value& value = values_[used];
    if (user >= value.block_end) {
        throw ArgumentError(
            "a traced value is used outside the yoke::if_, yoke::while_ or yoke::for_ that made "
            "it; "
            "declare it before that, and assign to it within");
    }
    ++value.uses;
    value.user = user;
    value.assigned |= is_target;
}

/// Gaps in a struct may be fields that were not described, so they must be kept.
bool TapeUses::covers(const OperandUse& use, const Layout& layout) const {
    std::set<std::uint32_t> targets;
    std::size_t bytes = 0;
    for (const std::uint32_t store : use.stores) {
        const Tape::Record& record = records_[store];
        std::uint32_t place = record.a;
        while (place != 0 && records_[place].op != Action::item) place = records_[place].a;
        if (record.depth > 0 || place != 0 || !targets.insert(record.a).second) continue;
        bytes += record.type == boolean ? 1 : ElementType::of(record.type).size;
    }
    return bytes == (layout.type.width == 3 ? layout.type.size / 4 * 3 : layout.type.size);
}

}  // namespace yoke::detail
