#include "typed/uses.hpp"

#include <set>
#include <string_view>

#include <yoke/error.hpp>

namespace yoke::detail {
namespace {

/// Compilers refuse deep brackets.
constexpr std::uint32_t max_nesting = 48;

bool is_aggregate(Action op) {
    return op == Action::array || op == Action::zeros || op == Action::gaps;
}

/// Whether the first operand decides if the others count.
bool is_choice(const Tape::Record& record) {
    if (record.op != Action::binary) return record.op == Action::select;
    const std::string_view name = static_cast<const char*>(record.detail);
    return name == "&&" || name == "||";
}

}  // namespace

TapeUses::TapeUses(const Tape& tape, std::span<const Operand> operands)
    : records_(tape.records), values_(tape.records.size()), operands_(operands.size()) {
    mark_blocks();
    // The nearest later statement that stores a conditional value.
    std::uint32_t conditional_store = 0;
    for (auto r = static_cast<std::uint32_t>(records_.size()); --r > 0;) {
        const Tape::Record& record = records_[r];
        Value& value = values_[r];
        if (is_place(record.op) || record.op == Action::constant || record.op == Action::size)
            continue;
        if (!is_statement(record.op) && value.uses == 0) continue;
        // With no statement between, nothing that it reads can have changed.
        const Value& user = values_[value.user];
        value.is_inline = value.uses == 1 && !value.assigned && !is_aggregate(record.op) &&
                          user.statements_before == value.statements_before &&
                          user.nesting < max_nesting;
        value.nesting = value.is_inline ? user.nesting + 1 : 0;
        if (record.op == Action::store) {
            value.is_conditional = values_[root_of(record.a)].is_conditional;
            if (value.is_conditional) conditional_store = r;
        } else if (is_statement(record.op) && record.a != 0) {
            // The test of a branch or a loop goes into all that its body stores.
            const std::uint32_t end =
                values_[record.op == Action::exit_unless ? r : r + 1].block_end;
            value.is_conditional = conditional_store != 0 && conditional_store < end;
        }
        value.is_speculative |= value.is_conditional && !value.is_inline;

        if (record.op == Action::store)
            use(record.a, r, true);
        else
            read(record.a, r, false);
        read(record.b, r, is_choice(record));
        read(record.c, r, is_choice(record));
    }
    for (std::size_t o = 0; o < operands.size(); ++o) {
        OperandUse& own = operands_[o];
        own.overwritten = !own.read && !own.stores.empty() && covers(own, *operands[o].layout);
    }
}

void TapeUses::mark_blocks() {
    const auto count = static_cast<std::uint32_t>(records_.size());
    for (std::uint32_t r = 1; r < count; ++r)
        values_[r].statements_before =
            values_[r - 1].statements_before + (is_statement(records_[r - 1].op) ? 1 : 0);
    std::vector<std::uint32_t> ends{count};
    for (std::uint32_t r = count; --r > 0;) {
        ends.resize(records_[r].depth + 1, r + 1);
        values_[r].block_end = ends.back();
    }
}

std::uint32_t TapeUses::root_of(std::uint32_t place) const {
    while (is_place(records_[place].op) && records_[place].a != 0) place = records_[place].a;
    return place;
}

void TapeUses::read(std::uint32_t operand, std::uint32_t user, bool is_discardable) {
    if (operand == 0) return;
    use(operand, user, false);
    const auto inherit = [&](std::uint32_t value) {
        values_[value].is_conditional |= is_discardable || values_[user].is_conditional;
        values_[value].is_speculative |= values_[user].is_speculative;
    };
    inherit(operand);
    for (std::uint32_t r = operand; is_place(records_[r].op) && records_[r].a != 0;
         r = records_[r].a) {
        const Tape::Record& place = records_[r];
        values_[place.a].is_conditional |= values_[operand].is_conditional;
        if (place.op != Action::item) continue;
        inherit(place.b);
        if (!values_[user].is_speculative) continue;
        use(place.b, user, false);
        use(place.c, user, false);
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

bool TapeUses::covers(const OperandUse& use, const Layout& layout) const {
    std::set<std::uint32_t> targets;
    std::size_t bytes = 0;
    for (const std::uint32_t store : use.stores) {
        const Tape::Record& record = records_[store];
        std::uint32_t place = record.a;
        while (place != 0 && records_[place].op != Action::item) place = records_[place].a;
        if (record.depth > 0 || place != 0 || !targets.insert(record.a).second) continue;
        if (const auto* copied = static_cast<const Layout*>(record.detail))
            bytes += copied->undescribed_bytes();
        else
            bytes += record.type == boolean ? 1 : ElementType::of(record.type).size;
    }
    return bytes == (layout.type.width == 3 ? layout.type.size / 4 * 3 : layout.type.size);
}

}  // namespace yoke::detail
