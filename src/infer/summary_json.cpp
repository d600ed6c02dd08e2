// Summaries as they cross from the analyser to the library, and as the cache keeps them. The
// analyser compiles this file too, so it may use nothing of the library but its headers.

#include <algorithm>
#include <bit>
#include <utility>

#include <nlohmann/json.hpp>

#include <yoke/error.hpp>

#include "infer/kernel_uses_json.hpp"
#include "infer/summary.hpp"
#include "support/json_nesting.hpp"

namespace yoke::detail {
namespace {

using Json = nlohmann::json;

// In the order of Op.
constexpr auto op_names = std::to_array<std::string_view>({
    "constant",
    "unknown",
    "below",
    "parameter",
    "global_id",
    "local_id",
    "group_id",
    "global_size",
    "local_size",
    "num_groups",
    "global_offset",
    "work_dim",
    "add",
    "sub",
    "mul",
    "mul24_signed",
    "mul24_unsigned",
    "div_signed",
    "div_unsigned",
    "rem_signed",
    "rem_unsigned",
    "shift_left",
    "shift_right_signed",
    "shift_right_unsigned",
    "bit_and",
    "bit_or",
    "bit_xor",
    "truncate",
    "extend_signed",
    "extend_unsigned",
    "equal",
    "less_signed",
    "less_unsigned",
    "in_loop",
    "select",
    "recurrence",
});
static_assert(op_names.size() == static_cast<std::size_t>(Op::recurrence) + 1);

constexpr std::uint64_t word_limit = std::uint64_t{1} << 32;

// Nodes are many, so each is an array.
Json write(const Node& node) {
    return Json::array({op_names.at(static_cast<std::size_t>(node.op)), node.bits, node.operands,
                        node.value, node.offset, node.no_signed_wrap});
}

Json write(const Real& real) {
    return Json::array({real.op, real.operands, real.node, real.value});
}

Json write(const Loop& loop) {
    Json json = {{"conditions", loop.conditions}, {"simple", loop.simple}};
    if (loop.parent) json["parent"] = *loop.parent;
    return json;
}

Json write(const Access& access) {
    Json json = {
        {"parameter", access.parameter}, {"reads", access.reads},     {"writes", access.writes},
        {"offset", access.offset},       {"size", access.size},       {"guard", access.guard},
        {"exact", access.exact},         {"certain", access.certain}, {"scalar", access.scalar},
        {"file", access.file},           {"line", access.line},       {"note", access.note}};
    if (access.reduction) json["reduction"] = *access.reduction;
    if (const auto& read = access.sampling)
        json["sampling"] = Json::array({read->coordinates, read->is_float, read->sampler});
    return json;
}

Json write(const std::map<NodeId, ValueSource>& sources) {
    Json json = Json::array();
    for (const auto& [node, source] : sources)
        json.push_back(Json::array({node, source.kind, source.owner, source.a, source.b}));
    return json;
}

Json write(const Folding& folding) {
    return {{"unfoldable_reason", folding.unfoldable_reason},
            {"floats", folding.floats},
            {"hidden", folding.hidden},
            {"hides_aliasing", folding.hides_aliasing}};
}

template <class T>
Json write(const std::vector<T>& items) {
    Json json = Json::array();
    for (const T& item : items) json.push_back(write(item));
    return json;
}

void require(bool holds, std::string_view what) {
    if (!holds) throw Error("the analyser's summary has a bad " + std::string(what));
}

template <class T = std::uint32_t>
T read_below(const Json& json, std::uint64_t limit, std::string_view what) {
    require(json.is_number_unsigned() && json.get<std::uint64_t>() < limit, what);
    return static_cast<T>(json.get<std::uint64_t>());
}

template <class Enum>
Enum read_enum(const Json& json, Enum last, std::string_view what) {
    return read_below<Enum>(json, static_cast<std::uint64_t>(last) + 1, what);
}

const Json& list(const Json& json, const char* key) {
    require(json.at(key).is_array(), key);
    return json.at(key);
}

Op read_op(const Json& json) {
    const auto* name = std::ranges::find(op_names, json.get_ref<const std::string&>());
    require(name != op_names.end(), "operation");
    return static_cast<Op>(name - op_names.begin());
}

Node read_node(const Json& json, const KernelSummary& kernel, std::size_t loop_count) {
    Node node;
    node.op = read_op(json.at(0));
    node.bits = read_below<std::uint8_t>(json.at(1), 65, "width");
    require(node.bits > 0, "width");
    for (std::size_t i = 0; i < node.operands.size(); ++i) {
        const std::size_t limit = i < operand_count(node.op) ? kernel.nodes.size() : 1;
        node.operands.at(i) = read_below(json.at(2).at(i), limit, "operand");
    }

    const Json& value = json.at(3);
    if (node.op == Op::parameter) {
        node.value = read_below(value, kernel.parameter_count, "parameter");
    } else if (node.op >= Op::global_id && node.op <= Op::work_dim) {
        node.value = read_below(value, 3, "dimension");
    } else if (node.op == Op::in_loop || node.op == Op::recurrence) {
        node.value = read_below(value, loop_count, "loop");
    } else {
        require(value.is_number_integer(), "value");
        value.get_to(node.value);
    }
    node.offset = read_below(json.at(4), word_limit, "offset");
    json.at(5).get_to(node.no_signed_wrap);
    return node;
}

NodeId read_id(const Json& json, const KernelSummary& kernel, int bits, std::string_view what) {
    const NodeId id = read_below(json, kernel.nodes.size(), what);
    require(kernel.nodes[id].bits == bits, what);
    return id;
}

std::vector<Real> read_reals(const Json& json, const KernelSummary& kernel) {
    std::vector<Real> reals;
    std::vector<std::size_t> depths;
    for (const Json& each : json) {
        Real real{read_enum(each.at(0), Real::Op::either, "float operation")};
        std::size_t depth = 0;
        for (std::size_t i = 0; i < real.operand_count(); ++i) {
            real.operands.at(i) = read_below(each.at(1).at(i), reals.size(), "operand");
            depth = std::max(depth, depths[real.operands.at(i)]);
        }
        require(depth < max_real_depth && reals.size() < max_summary_nodes, "float expression");
        if (real.has_node()) real.node = read_below(each.at(2), kernel.nodes.size(), "operand");
        each.at(3).get_to(real.value);
        reals.push_back(real);
        depths.push_back(depth + 1);
    }
    return reals;
}

Sampling read_sampling(const Json& json, const KernelSummary& kernel) {
    Sampling read{{}, json.at(1).get<bool>(), read_id(json.at(2), kernel, 32, "sampler")};
    for (std::size_t axis = 0; axis < 3; ++axis)
        read.coordinates.at(axis) = read_below(json.at(0).at(axis), kernel.reals.size(), "place");
    return read;
}

Loop read_loop(const Json& json, const KernelSummary& kernel) {
    Loop loop;
    if (json.contains("parent")) {
        loop.parent = read_below(json.at("parent"), kernel.loops.size(), "parent loop");
    }
    for (const Json& condition : list(json, "conditions")) {
        loop.conditions.push_back(read_id(condition, kernel, 1, "loop condition"));
    }
    json.at("simple").get_to(loop.simple);
    require(!loop.simple || loop.conditions.size() == 1, "simple loop");
    return loop;
}

Access read_access(const Json& json, const KernelSummary& kernel) {
    Access access;
    access.parameter = read_below(json.at("parameter"), kernel.parameter_count, "parameter");
    json.at("reads").get_to(access.reads);
    json.at("writes").get_to(access.writes);
    access.offset = read_id(json.at("offset"), kernel, 64, "offset");
    access.size = read_below(json.at("size"), word_limit, "size");
    if (json.contains("sampling")) access.sampling = read_sampling(json.at("sampling"), kernel);
    access.guard = read_id(json.at("guard"), kernel, 1, "guard");
    json.at("exact").get_to(access.exact);
    json.at("certain").get_to(access.certain);
    if (json.contains("reduction")) {
        access.reduction = read_enum(json.at("reduction"), Reduction::bit_xor, "reduction");
    }
    access.scalar = read_enum(json.at("scalar"), Scalar::f64, "scalar type");
    json.at("file").get_to(access.file);
    access.line = read_below(json.at("line"), word_limit, "line");
    json.at("note").get_to(access.note);
    return access;
}

std::pair<NodeId, ValueSource> read_source(const Json& json, const KernelSummary& kernel) {
    const NodeId id = read_below(json.at(0), kernel.nodes.size(), "source");
    const int bits = kernel.nodes[id].bits;
    ValueSource source{read_enum(json.at(1), ValueSource::Kind::kept, "source")};
    if (source.kind == ValueSource::Kind::rounded) {
        source.owner = read_below(json.at(2), kernel.reals.size(), "source");
        return {id, source};
    }
    const bool is_load = source.kind == ValueSource::Kind::load;
    require(!is_load || (bits >= 8 && std::has_single_bit(kernel.nodes[id].bits)), "source");
    if (is_load) source.owner = read_below(json.at(2), kernel.parameter_count, "parameter");
    if (source.is_carried()) source.owner = read_below(json.at(2), kernel.loops.size(), "loop");
    source.a = read_id(json.at(3), kernel, is_load ? 64 : bits, "source");
    const bool is_given = source.kind == ValueSource::Kind::given;
    if (!is_load) source.b = read_id(json.at(4), kernel, is_given ? 1 : bits, "source");
    return {id, source};
}

Folding read_folding(const Json& json, const KernelSummary& kernel) {
    Folding folding;
    json.at("unfoldable_reason").get_to(folding.unfoldable_reason);
    json.at("floats").get_to(folding.floats);
    for (const Json& parameter : list(json, "hidden")) {
        folding.hidden.push_back(read_below(parameter, kernel.parameter_count, "parameter"));
    }
    json.at("hides_aliasing").get_to(folding.hides_aliasing);
    return folding;
}

void check_limits(const std::vector<Node>& nodes) {
    const auto check = [](std::size_t count, std::size_t limit, const char* what) {
        if (count <= limit) return;
        throw Error("the analyser's summary is over the limit of " + std::to_string(limit) + what);
    };
    check(nodes.size(), max_summary_nodes, " operations in a kernel");
    // Node 0 stands for no operand, and so has no depth.
    std::vector<std::size_t> depths(nodes.size());
    for (std::size_t id = 1; id < nodes.size(); ++id) {
        const auto [a, b, c] = nodes[id].operands;
        depths[id] = 1 + std::max({depths[a], depths[b], depths[c]});
        check(depths[id], max_summary_depth, " levels in an expression");
    }
}

KernelSummary read_kernel(const Json& json) {
    KernelSummary kernel;
    kernel.parameter_count = read_below(json.at("parameter_count"), word_limit, "parameter count");
    json.at("failure").get_to(kernel.failure);
    json.at("uses").get_to(kernel.uses);
    json.at("alignment").get_to(kernel.memory.alignment);
    json.at("copied_bytes").get_to(kernel.memory.copied_bytes);
    json.at("private_bytes").get_to(kernel.memory.private_bytes);
    if (!std::has_single_bit(kernel.memory.alignment)) throw Error("a summary has a bad alignment");
    const Json& loops = list(json, "loops");
    for (const Json& node : list(json, "nodes")) {
        kernel.nodes.push_back(read_node(node, kernel, loops.size()));
    }
    check_limits(kernel.nodes);
    kernel.reals = read_reals(list(json, "reals"), kernel);
    for (const Json& loop : loops) kernel.loops.push_back(read_loop(loop, kernel));
    for (const Json& access : list(json, "accesses")) {
        kernel.accesses.push_back(read_access(access, kernel));
    }
    for (const Json& source : list(json, "sources"))
        kernel.sources.insert(read_source(source, kernel));
    json.at("other_effects").get_to(kernel.other_effects);
    kernel.folding = read_folding(json.at("folding"), kernel);
    return kernel;
}

}  // namespace

std::string serialise(const Summary& summary) {
    Json kernels = Json::object();
    for (const auto& [name, kernel] : summary.kernels) {
        kernels[name] = {{"nodes", write(kernel.nodes)},
                         {"reals", write(kernel.reals)},
                         {"loops", write(kernel.loops)},
                         {"accesses", write(kernel.accesses)},
                         {"sources", write(kernel.sources)},
                         {"other_effects", kernel.other_effects},
                         {"folding", write(kernel.folding)},
                         {"parameter_count", kernel.parameter_count},
                         {"uses", kernel.uses},
                         {"alignment", kernel.memory.alignment},
                         {"copied_bytes", kernel.memory.copied_bytes},
                         {"private_bytes", kernel.memory.private_bytes},
                         {"failure", kernel.failure}};
    }
    const Json json = {{"version", summary_version},
                       {"kernels", std::move(kernels)},
                       {"failure", summary.failure}};
    // File names need not be UTF-8.
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Summary parse_summary(std::string_view text) {
    try {
        const Json json = parse_json(text, "the analyser's summary");
        if (const auto version = json.at("version").get<std::string>();
            version != summary_version) {
            throw Error("the analyser's summary has version " + version +
                        ", and this library needs version " + std::string(summary_version));
        }
        Summary summary;
        json.at("failure").get_to(summary.failure);
        require(json.at("kernels").is_object(), "list of kernels");
        for (const auto& kernel : json.at("kernels").items()) {
            summary.kernels.emplace(kernel.key(), read_kernel(kernel.value()));
        }
        return summary;
    } catch (const Json::exception& error) {
        throw Error(std::string("the analyser's summary is malformed: ") + error.what());
    }
}

}  // namespace yoke::detail
