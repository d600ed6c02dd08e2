#include "fl/graph/fused_kernel.hpp"

#include <algorithm>
#include <cstring>
#include <iterator>
#include <map>
#include <span>

#include <fmt/format.h>

namespace yoke::fl::detail {
namespace {

class Fuser {
public:
    FusedKernel fuse(const Texture& texture, Order order, const StoragePtr& copied) && {
        std::string steps;
        for (const Node* node : nodes_of(texture)) {
            const bool is_gather = node->kind == Node::Kind::gather;
            const char* type = !is_gather                     ? "uint"
                               : node->byte == Node::all_four ? "float4"
                                                              : "float";
            fmt::format_to(std::back_inserter(steps), "        const {} b{} = {};\n", type,
                           names_.size(), value(*node));
            names_.emplace(node, names_.size());
        }
        // Arrays come last, so that their lengths move nothing that the text names.
        for (const auto& [word, numbers] : arrays_) {
            kernel_.words[word] = static_cast<std::uint32_t>(kernel_.words.size());
            kernel_.words.insert(kernel_.words.end(), numbers->array.begin(), numbers->array.end());
        }

        if (copied) {
            steps += fmt::format("        ((global uint*)copy)[i] = pixel{};\n",
                                 source(*load_of(copied, 0)));
        }

        std::string parameters;
        std::string loads;
        for (std::size_t s = 0; s < kernel_.sources.size(); ++s) {
            parameters += fmt::format(", global const uchar4* in{}", s);
            if (is_loaded_[s])
                loads += fmt::format(
                    "        const uint pixel{0} = ((global const uint*)in{0})[i];\n", s);
        }
        if (copied) parameters += ", global uchar4* copy";
        std::array<std::string, 4> bytes;
        for (std::size_t c = 0; c < 4; ++c) bytes[order[c]] = name(texture.channels[c]);
        kernel_.text = fmt::format(
            "kernel void fl_fused(global uchar4* out, global const uint* n, int w, int h{}) {{\n"
            "    global const uchar* tables = (global const uchar*)n;\n"
            "    const int first = get_global_id(0) * FL_SPAN, y = get_global_id(1);\n"
            "    const int end = FL_SPAN == 1 ? first + 1 : min(first + FL_SPAN, w);\n"
            "    FL_SIDE_BY_SIDE for (int x = first; x < end; ++x) {{\n"
            "        const int i = y * w + x;\n"
            "        const float u = (float)x / (float)w, v = (float)y / (float)h;\n"
            "{}{}        ((global uint*)out)[i] = fl_pixel({});\n    }}\n}}\n",
            parameters, loads, steps, fmt::join(bytes, ", "));
        return std::move(kernel_);
    }

private:
    [[nodiscard]] std::string name(const NodePtr& node) const {
        return fmt::format("b{}", names_.at(node.get()));
    }

    std::size_t source(const Node& node) {
        std::vector<FusedKernel::Source>& sources = kernel_.sources;
        const auto s = static_cast<std::size_t>(
            std::ranges::find(sources, node.storage, &FusedKernel::Source::storage) -
            sources.begin());
        if (s == sources.size()) sources.push_back({node.storage});
        is_loaded_.resize(sources.size());
        if (node.kind == Node::Kind::load) is_loaded_[s] = true;
        if (node.kind == Node::Kind::gather) sources[s].is_gathered = true;
        return s;
    }

    /// Where some data starts among the words. Channels that share it share the place too.
    std::size_t place(const void* owner, const void* data, std::size_t words) {
        const auto [entry, is_new] = places_.emplace(owner, kernel_.words.size());
        if (is_new && words > 0) {
            kernel_.words.resize(entry->second + words);
            std::memcpy(&kernel_.words[entry->second], data, 4 * words);
        }
        return entry->second;
    }

    std::string argument(const Node& node, std::size_t slot) {
        const std::vector<Slot>& slots = node.builtin->slots;
        const Numbers& numbers = *node.numbers;
        if (slots[slot].kind == Slot::Kind::buffer)
            return name(node.inputs[1 + std::ranges::count(std::span(slots).first(slot),
                                                           Slot::Kind::buffer, &Slot::kind)]);
        const std::size_t word = place(&numbers, numbers.words.data(), numbers.words.size()) + slot;
        if (slots[slot].kind == Slot::Kind::real) return fmt::format("as_float(n[{}])", word);
        if (slots[slot].kind == Slot::Kind::integer) return fmt::format("n[{}]", word);
        arrays_.emplace(word, &numbers);
        return fmt::format("n + n[{}]", word);
    }

    std::string expand(const Node& node, std::string_view text) {
        std::string expanded;
        for (std::size_t at = text.find('$'); at != std::string_view::npos; at = text.find('$')) {
            expanded += text.substr(0, at);
            const char which = text[at + 1];
            if (which == 'p') {
                expanded += name(node.inputs[0]);
            } else if (which == 'c' || which == 'k') {
                expanded += std::to_string(which == 'c' ? node.byte : node.earlier_channels);
            } else {
                expanded += argument(node, which - '0');
            }
            text.remove_prefix(at + 2);
        }
        return expanded += text;
    }

    std::string value(const Node& node) {
        switch (node.kind) {
            case Node::Kind::constant: {
                const std::uint32_t word = node.byte;
                return fmt::format("n[{}]", place(&node, &word, 1));
            }
            case Node::Kind::load:
                return fmt::format("fl_byte(pixel{}, {})", source(node), node.byte);
            case Node::Kind::table:
                return fmt::format(
                    "tables[{} + {}]",
                    4 * place(node.table.get(), node.table->data(), sizeof(Table) / 4),
                    name(node.inputs[0]));
            case Node::Kind::element:
                return expand(node, node.builtin->text);
            case Node::Kind::gather: {
                const std::string_view text = node.builtin->text;
                const std::size_t colon = text.find(':');
                return fmt::format("{}{}(in{}, {}, x, y, w, h, {})", text.substr(0, colon),
                                   node.byte == Node::all_four ? "4" : "", source(node), node.byte,
                                   expand(node, text.substr(colon + 1)));
            }
            default:
                if (node.inputs[0]->byte != Node::all_four)
                    return fmt::format("fl_sat({})", name(node.inputs[0]));
                return fmt::format("fl_sat({}.s{})", name(node.inputs[0]), node.byte);
        }
    }

    FusedKernel kernel_;
    std::map<const Node*, std::size_t> names_;
    std::map<const void*, std::size_t> places_;
    std::map<std::size_t, const Numbers*> arrays_;  ///< By the word that is to say where it starts.
    std::vector<bool> is_loaded_;                   ///< By source.
};

}  // namespace

FusedKernel fuse(const Texture& texture, Order order, const StoragePtr& copied) {
    return Fuser().fuse(texture, order, copied);
}

}  // namespace yoke::fl::detail
