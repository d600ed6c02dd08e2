#include "infer/formulas.hpp"

#include <algorithm>
#include <span>

namespace yoke::detail::bounds {
namespace {

/// A larger formula becomes one symbol, so that none grows with the kernel.
constexpr std::size_t max_terms = 24;

void merge(Dependence& into, Dependence other) {
    into = {into.data || other.data, into.items || other.items, into.counters || other.counters,
            into.choice || other.choice};
}

Dependence own_dependence(Op op) {
    const bool is_counter = op == Op::recurrence || op == Op::in_loop;
    return {.data = op == Op::unknown || op == Op::below,
            .items = is_counter || (op >= Op::global_id && op <= Op::group_id),
            .counters = is_counter};
}

/// By node.
std::vector<unsigned> count_uses(const KernelSummary& kernel) {
    std::vector<unsigned> uses(kernel.nodes.size());
    for (const Node& node : kernel.nodes) {
        for (std::size_t i = 0; i < operand_count(node.op); ++i) ++uses[node.operands[i]];
    }
    for (const Access& access : kernel.accesses) {
        ++uses[access.offset];
        ++uses[access.guard];
    }
    return uses;
}

bool is_number(const Formula& formula) {
    return formula.value.top() == 0 && formula.limits.empty();
}

}  // namespace

void Formula::limit(const Polynomial& polynomial, IntRange range) {
    const std::int64_t constant = polynomial.constant();
    if (polynomial.top() == 0 && point(constant).within(range)) return;
    IntRange moved = add(range, scale(-1, point(constant)));
    if (moved == all) moved = none;
    IntRange& known = limits.try_emplace(polynomial - constant, all).first->second;
    known = intersect(known, moved);
}

Formula Formula::within(IntRange range) const {
    Formula result = *this;
    result.limit(value, range);
    return result;
}

Formula Formula::with(const Formula& other, Polynomial result) const {
    Formula joined{std::move(result), limits};
    for (const auto& [polynomial, range] : other.limits) {
        IntRange& known = joined.limits.try_emplace(polynomial, all).first->second;
        known = intersect(known, range);
    }
    return joined;
}

Formulas::Formulas(const KernelSummary& kernel) : kernel_(kernel) {
    const std::vector<unsigned> uses = count_uses(kernel);
    for (const Node& node : kernel.nodes) {
        Dependence dependence = own_dependence(node.op);
        for (std::size_t i = 0; i < operand_count(node.op); ++i)
            merge(dependence, nodes_[node.operands[i]]);
        dependence.choice |= node.op == Op::select && nodes_[node.operands[0]].items;
        nodes_.push_back(dependence);

        const auto is_used_only_here = [&](std::size_t i) {
            return node.bits > 1 && arbitrary_[node.operands[i]] && uses[node.operands[i]] == 1;
        };
        const bool is_sum = node.op == Op::add || node.op == Op::sub || node.op == Op::bit_xor;
        const bool follows_first = is_sum || node.op == Op::truncate || node.op == Op::recurrence;
        arbitrary_.push_back(node.op == Op::unknown || (follows_first && is_used_only_here(0)) ||
                             (is_sum && is_used_only_here(1)));
    }
}

Dependence Formulas::dependence(const Polynomial& polynomial) const {
    Dependence found;
    for (const Polynomial::Term& term : polynomial.terms()) {
        for (const Symbol symbol : term.symbols)
            merge(found, symbols_[symbol % varying_symbols].dependence);
    }
    return found;
}

Symbol Formulas::define(Definition definition) {
    const auto [entry, is_new] = definitions_.try_emplace(std::move(definition));
    if (!is_new) return entry->second;
    const Definition& stored = entry->first;
    const bool is_counter = stored.kind == Definition::Kind::counter;
    Dependence found{.items = is_counter || stored.instruction.code == Code::ids,
                     .counters = is_counter};
    for (const Formula* operand : {&stored.a, &stored.b}) {
        merge(found, dependence(operand->value));
        for (const auto& limit : operand->limits) merge(found, dependence(limit.first));
    }
    if (stored.kind == Definition::Kind::select) {
        merge(found, nodes_[stored.node]);
        found.choice |= nodes_[stored.node].items;
    }
    const Symbol kind = is_counter ? counter_symbols : found.items ? varying_symbols : 0;
    entry->second = kind + static_cast<Symbol>(symbols_.size());
    symbols_.push_back({&stored, found});
    return entry->second;
}

Polynomial Formulas::input(Code code, std::size_t a, std::size_t b) {
    const Instruction read{.code = code, .operands = {static_cast<Slot>(a), static_cast<Slot>(b)}};
    return Polynomial::of(define({Definition::Kind::input, read}));
}

Symbol Formulas::group_id(std::size_t dimension) {
    return built_in({.op = Op::group_id, .value = static_cast<std::int64_t>(dimension)})
        .value.top();
}

Symbol Formulas::global_id(std::size_t dimension) {
    return input(Code::ids, dimension).top();
}

Symbol Formulas::counter(std::size_t loop) {
    return define({.kind = Definition::Kind::counter, .node = static_cast<NodeId>(loop)});
}

Formula Formulas::operation(Code code, unsigned bits, bool is_signed, Formula a, Formula b) {
    const Instruction instruction{code, static_cast<std::uint8_t>(bits), is_signed};
    if (code == Code::bit_and && is_number(a) && is_number(b))
        return {a.value.constant() & b.value.constant()};
    if (code == Code::wrap && is_number(a)) return {wrap(a.value.constant(), bits, is_signed)};
    if (code == Code::power && is_number(a) && power(point(a.value.constant())).is_point())
        return {power(point(a.value.constant())).low};
    return {Polynomial::of(
        define({Definition::Kind::operation, instruction, std::move(a), std::move(b)}))};
}

Formula Formulas::product(const Formula& a, const Formula& b, unsigned bits) {
    if (a.value.degree() + b.value.degree() > Polynomial::max_degree ||
        a.value.terms().size() * b.value.terms().size() > max_terms) {
        return operation(Code::multiply_add, bits, true, a, b);
    }
    return a.with(b, a.value * b.value);
}

const Formula& Formulas::of(NodeId id, Data data) {
    const std::pair key(id, nodes_[id].data ? data : Data::zero);
    if (const auto known = formulas_.find(key); known != formulas_.end()) return known->second;
    const unsigned bits = kernel_.nodes[id].bits;
    Formula formula = translate(id, key.second);
    formula.value = formula.value.wrapped(bits);
    if (formula.value.terms().size() + formula.limits.size() > max_terms)
        formula = operation(Code::wrap, bits, true, std::move(formula));
    return formulas_.emplace(key, std::move(formula)).first->second;
}

Formula Formulas::lowest_bit(NodeId id, Data data) {
    return operation(Code::bit_and, kernel_.nodes[id].bits, true, of(id, data), {1});
}

Formula Formulas::translate(NodeId id, Data data) {
    const Node& node = kernel_.nodes[id];
    if (arbitrary_[id]) return {static_cast<std::int64_t>(data)};
    if (node.op == Op::constant) return {node.value};
    const auto choose = [&](NodeId condition, Formula a, Formula b) -> Formula {
        return {Polynomial::of(define({Definition::Kind::select,
                                       {.bits = node.bits},
                                       std::move(a),
                                       std::move(b),
                                       condition,
                                       nodes_[condition].data ? data : Data::zero}))};
    };
    if (node.bits == 1) return choose(id, {-1}, {0});
    if (node.op == Op::below) return {0};
    if (operand_count(node.op) == 0) return built_in(node);
    if (node.op == Op::select)
        return choose(node.operands[0], of(node.operands[1], data), of(node.operands[2], data));
    if (node.op == Op::truncate) return of(node.operands[0], data);
    if (operand_count(node.op) == 1) return extension(node, data);

    const Formula& a = of(node.operands[0], data);
    const Formula& b = of(node.operands[1], data);
    const auto apply = [&](Code code, bool is_signed) {
        return operation(code, node.bits, is_signed, a, b);
    };
    const auto times = [&](const Formula& x, const Formula& y) {
        return varies(x.value.top()) && varies(y.value.top())
                   ? operation(Code::multiply_add, node.bits, true, x, y)
                   : product(x, y, node.bits);
    };
    const auto shift_factor = [&] { return operation(Code::power, node.bits, false, b); };
    switch (node.op) {
        case Op::add:
            return a.with(b, a.value + b.value);
        case Op::sub:
            return a.with(b, a.value - b.value);
        case Op::mul:
            return times(a, b);
        case Op::mul24_signed:
        case Op::mul24_unsigned: {
            const IntRange operands = type_range(24, node.op == Op::mul24_signed);
            return times(a.within(operands), b.within(operands));
        }
        case Op::div_signed:
        case Op::div_unsigned:
            return apply(Code::divide, node.op == Op::div_signed);
        case Op::rem_signed:
        case Op::rem_unsigned:
            return apply(Code::remainder, node.op == Op::rem_signed);
        case Op::shift_left:
            return times(a, shift_factor());
        case Op::shift_right_signed:
            return operation(Code::divide_down, node.bits, true, a, shift_factor());
        case Op::shift_right_unsigned:
            return operation(Code::divide, node.bits, false, a, shift_factor());
        case Op::bit_and:
            // A mask that is uniform comes second.
            return a.value.top() < b.value.top() ? operation(Code::bit_and, node.bits, true, b, a)
                                                 : apply(Code::bit_and, true);
        case Op::bit_or:
            return apply(Code::bit_or, true);
        case Op::bit_xor:
            return b.value == -1 ? a.with(b, Polynomial(-1) - a.value) : apply(Code::bit_xor, true);
        default: {
            const Formula iteration{Polynomial::of(counter(static_cast<std::size_t>(node.value)))};
            const Formula advance = product(b, iteration, node.bits);
            return a.with(advance, a.value + advance.value);
        }
    }
}

Formula Formulas::built_in(const Node& node) {
    const auto index = static_cast<std::size_t>(node.value);
    switch (node.op) {
        case Op::parameter:
            return {Polynomial::of(
                define({Definition::Kind::input,
                        {Code::value, node.bits, true, {static_cast<Slot>(index), node.offset}}}))};
        case Op::global_id:
            return {input(Code::ids, index)};
        case Op::group_id:
        case Op::local_id:
            return operation(node.op == Op::group_id ? Code::divide : Code::remainder, 64, false,
                             {input(Code::ids, index) - input(Code::global_offset, index)},
                             {input(Code::local_size, index)});
        case Op::global_size:
            return {input(Code::global_size, index)};
        case Op::local_size:
            return {input(Code::local_size, index)};
        case Op::num_groups:
            return {input(Code::num_groups, index)};
        case Op::global_offset:
            return {input(Code::global_offset, index)};
        default:
            return {input(Code::work_dim, 0)};
    }
}

Formula Formulas::extension(const Node& node, Data data) {
    const Node& operand = kernel_.nodes[node.operands[0]];
    const Formula& a = of(node.operands[0], data);
    const bool is_signed = node.op == Op::extend_signed;
    if (operand.op == Op::parameter && is_signed) return a;
    // An index seldom wraps at 32 bits, but is often cut to 8 or 16.
    const bool may_wrap = operand.bits < 32 && operand.op != Op::recurrence;
    if (may_wrap || !varies(a.value.top()))
        return operation(Code::wrap, operand.bits, is_signed, a);
    return a.within(type_range(operand.bits, is_signed));
}

std::optional<Parts> Formulas::parts(Symbol symbol) {
    const Definition& whole = definition(symbol);
    const Code code = whole.instruction.code;
    const unsigned bits = whole.instruction.bits;
    const bool is_signed = whole.instruction.is_signed;
    if (whole.kind != Definition::Kind::operation || !varies(whole.a.value.top()) ||
        varies(whole.b.value.top())) {
        return std::nullopt;
    }
    const auto part = [&](Code which, const Polynomial& by) {
        return operation(which, bits, is_signed, whole.a, {by, whole.b.limits}).value.top();
    };
    const IntRange type = intersect(type_range(bits, is_signed), {all.low / 4, all.high / 4});
    const Polynomial& by = whole.b.value;
    Formula dividend = whole.a.with(whole.b, whole.a.value).within(type);
    if (code == Code::bit_and) {
        const Polynomial others = Polynomial(-1) - by;
        // Either of the two masks leads to the same parts.
        const bool is_low = !by.terms().empty() && by.terms()[0].factor > 0;
        return Parts{std::move(dividend), 1, part(code, is_low ? others : by),
                     part(code, is_low ? by : others)};
    }
    dividend.limit(by, {1, type.high});
    if (code == Code::divide_down)
        return Parts{std::move(dividend), by, symbol, part(Code::bit_and, by - 1)};
    if (code != Code::divide && code != Code::remainder) return std::nullopt;
    if (!is_signed) dividend.limit(whole.a.value, {0, type.high});
    return Parts{std::move(dividend), by, part(Code::divide, by), part(Code::remainder, by)};
}

}  // namespace yoke::detail::bounds
