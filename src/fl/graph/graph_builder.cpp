#include "fl/graph/graph_builder.hpp"

#include <algorithm>
#include <bit>
#include <set>
#include <utility>

#include <fmt/core.h>

namespace yoke::fl::detail {
namespace {

/// Past these a kernel takes long to build, and gains little more by being fused.
constexpr std::size_t max_steps = 160;
constexpr std::size_t max_sources = 8;
/// Sources that the run itself has made may be alive only for the graph's sake.
constexpr std::ptrdiff_t max_own_sources = 2;
constexpr std::int64_t max_points = 1 << 20;

/// Only `worley` takes an array, with the number of its points after it. Each starts at the next
/// byte, and all that start past the end are alike.
void add_points(Numbers& numbers, const ByteString& array, std::int64_t count) {
    count = std::clamp<std::int64_t>(count, 0, std::ssize(array) + 1);
    if (count > max_points)
        throw ArgumentError(fmt::format("{} points are past the limit of {}", count, max_points));
    numbers.array.assign(array.begin(),
                         array.begin() + std::min<std::int64_t>(count + 2, std::ssize(array)));
    numbers.array.resize(count + 2);
    numbers.words[1] = static_cast<std::uint32_t>(count);
}

std::shared_ptr<const Numbers> numbers_in(const Builtin& builtin,
                                          std::span<const Value> arguments) {
    auto numbers = std::make_shared<Numbers>();
    for (std::size_t s = 0; s < arguments.size(); ++s) {
        const auto* number = std::get_if<Decimal>(&arguments[s]);
        std::uint32_t& word = numbers->words.emplace_back();
        if (number == nullptr) continue;
        word = builtin.slots[s].kind == Slot::Kind::real
                   ? std::bit_cast<std::uint32_t>(number->to_float())
                   : static_cast<std::uint32_t>(number->rounded());
    }
    if (!arguments.empty() && builtin.slots[0].kind == Slot::Kind::array)
        add_points(*numbers, *std::get<ByteString*>(arguments[0]),
                   std::get<Decimal>(arguments[1]).rounded());
    return numbers;
}

/// Sets the enabled channels to `make(c)`, once for each distinct `key(c)`: a grey texture costs a
/// quarter of a coloured one.
template <class Key, class Make>
void set_channels(Texture& texture, Mask mask, Key key, Make make) {
    Texture next = texture;
    for (std::uint8_t c = 0; c < 4; ++c) {
        if (!mask[c]) continue;
        std::uint8_t alike = 0;
        while (alike < c && (!mask[alike] || key(alike) != key(c))) ++alike;
        next.channels[c] = alike < c ? next.channels[alike] : make(c);
    }
    texture = std::move(next);
}

NodePtr constant(std::uint32_t byte) {
    return std::make_shared<Node>(Node{.byte = static_cast<std::uint8_t>(byte)});
}

/// A table of a table is one table.
NodePtr look_up(const std::shared_ptr<const Table>& table, const NodePtr& input) {
    if (input->kind == Node::Kind::constant) return constant((*table)[input->byte]);
    if (input->kind != Node::Kind::table)
        return std::make_shared<Node>(
            Node{.kind = Node::Kind::table, .inputs = {input}, .table = table});
    const auto both = std::make_shared<Table>();
    std::ranges::transform(*input->table, both->begin(),
                           [&](std::uint8_t byte) { return (*table)[byte]; });
    return look_up(both, input->inputs[0]);
}

void apply_formula(const Builtin& builtin, Texture& active, Mask mask, const Texture& source,
                   const Numbers& numbers) {
    const auto number = [&](std::size_t s) {
        return s < numbers.words.size() ? std::bit_cast<float>(numbers.words[s]) : 0;
    };
    const float a = number(0);
    const float b = number(1);
    if (builtin.kind == Builtin::Kind::constant)
        return set_channels(
            active, mask, [](auto) { return 0; },
            [&](auto) { return constant(builtin.formula(0, a, b)); });
    const auto table = std::make_shared<Table>();
    for (std::uint32_t byte = 0; byte < 256; ++byte)
        (*table)[byte] = static_cast<std::uint8_t>(builtin.formula(byte, a, b));
    set_channels(
        active, mask, [&](auto c) { return source.channels[c].get(); },
        [&](auto c) { return look_up(table, source.channels[c]); });
}

void apply_expression(const Builtin& builtin, Texture& active, Mask mask,
                      std::span<const TexturePtr> buffers,
                      const std::shared_ptr<const Numbers>& numbers) {
    const bool reads_active = builtin.mentions("$p");
    const bool tells_channels_apart = builtin.mentions("$c") || builtin.mentions("$k");
    const auto inputs = [&](std::uint8_t c) {
        std::array<NodePtr, 3> nodes{reads_active ? active.channels[c] : nullptr};
        for (std::size_t b = 0; b < buffers.size(); ++b) nodes[1 + b] = buffers[b]->channels[c];
        return nodes;
    };
    set_channels(
        active, mask, [&](auto c) { return std::pair(inputs(c), tells_channels_apart ? c : 0); },
        [&](auto c) {
            return std::make_shared<Node>(
                Node{.kind = Node::Kind::element,
                     .byte = c,
                     .earlier_channels = static_cast<std::uint8_t>((mask << (4 - c)).count()),
                     .inputs = inputs(c),
                     .builtin = &builtin,
                     .numbers = numbers});
        });
}

bool is_too_large(const Texture& texture) {
    const std::vector<Node*> nodes = nodes_of(texture);
    std::set<const Storage*> sources;
    for (const Node* node : nodes) {
        if (node->storage) sources.insert(node->storage.get());
    }
    return nodes.size() > max_steps || sources.size() > max_sources ||
           std::ranges::count(sources, false, &Storage::is_borrowed) > max_own_sources;
}

}  // namespace

std::vector<TexturePtr> GraphBuilder::buffers_in(const Builtin& builtin,
                                                 std::span<const Value> arguments) {
    std::vector<TexturePtr> buffers;
    for (std::size_t s = 0; s < arguments.size(); ++s) {
        if (builtin.slots[s].kind != Slot::Kind::buffer) continue;
        if (const auto* texture = std::get_if<TexturePtr>(&arguments[s])) {
            buffers.push_back(*texture);
            continue;
        }
        const ByteString& array = *std::get<ByteString*>(arguments[s]);
        if (array.size() < size_.bytes()) {
            throw ArgumentError(fmt::format(
                "an array of {} bytes is too short for a texture of {}x{}, which has {}",
                array.size(), size_.width, size_.height, size_.bytes()));
        }
        buffers.push_back(std::make_shared<Texture>(
            texture_on(kernel_runner_->upload(std::span(array).first(size_.bytes())), bgra)));
    }
    return buffers;
}

void GraphBuilder::apply(const Builtin& builtin, Texture& active, Mask mask,
                         std::span<const Value> arguments) {
    const std::vector<TexturePtr> buffers = buffers_in(builtin, arguments);
    const auto numbers = numbers_in(builtin, arguments);
    if (mask.none()) return;
    Texture& source = buffers.empty() ? active : *buffers[0];
    switch (builtin.kind) {
        case Builtin::Kind::copy:
            set_channels(active, mask, std::identity(), [&](auto c) { return source.channels[c]; });
            break;
        case Builtin::Kind::element:
            apply_expression(builtin, active, mask, buffers, numbers);
            break;
        case Builtin::Kind::gather:
            gather(builtin, active, mask, source, numbers);
            break;
        case Builtin::Kind::blur:
            blur(builtin, active, mask, source, std::bit_cast<float>(numbers->words[1]));
            break;
        default:
            apply_formula(builtin, active, mask, source, *numbers);
    }
    compute_if_due(active);
}

void GraphBuilder::fill_randomly(Texture& texture, Mask mask, bool is_grey, std::uint32_t key) {
    apply_expression(random_fill(is_grey), texture, mask, {},
                     std::make_shared<Numbers>(Numbers{{key}}));
    compute_if_due(texture);
}

void GraphBuilder::compute_if_due(Texture& texture) {
    // A second cut where the next iteration begins makes the later ones fall as the earlier did.
    const bool begins_iteration = std::exchange(texture.iteration, iteration_) != iteration_;
    if (!fuses_ || (begins_iteration && texture.was_cut_mid_iteration) || is_too_large(texture)) {
        compute(texture);
        texture.was_cut_mid_iteration = !begins_iteration;
    }
}

void GraphBuilder::compute(Texture& texture) {
    store_recomputed_under(texture);
    store(texture);
}

void GraphBuilder::store_recomputed_under(const Texture& texture) {
    if (iteration_ == 0) return;  // Outside a loop, redoing steps costs less than a launch.
    const std::vector<NodePtr> nodes = recomputed_under(texture);
    for (std::size_t first = 0; first < nodes.size(); first += 4) {
        Texture scratch;
        for (std::size_t c = 0; c < 4; ++c)
            scratch.channels[c] = nodes[std::min(first + c, nodes.size() - 1)];
        store(scratch);
    }
}

StoragePtr GraphBuilder::launch(const Texture& texture) {
    note_computed(texture);
    return kernel_runner_->compute(texture, bgra, size_);
}

void GraphBuilder::store(Texture& texture) {
    const StoragePtr storage = launch(texture);
    set_channels(
        texture, Mask().set(), [&](auto c) { return texture.channels[c].get(); },
        [&](auto c) {
            NodePtr load = load_of(storage, c);
            // Other textures that lead to it are spared the work, and let go of what it was made
            // from.
            if (Node& node = *texture.channels[c]; node.kind > Node::Kind::load) node = *load;
            return load;
        });
}

GraphBuilder::Stored GraphBuilder::stored(Texture& texture, Mask channels) {
    Stored found;
    for (std::size_t c = 0; c < 4; ++c) {
        const Node& node = *texture.channels[c];
        if (!channels[c]) continue;
        if (node.kind != Node::Kind::load || (found.storage && found.storage != node.storage)) {
            compute(texture);
            return stored(texture, channels);
        }
        found.storage = node.storage;
        found.order[c] = node.byte;
    }
    return found;
}

void GraphBuilder::gather(const Builtin& builtin, Texture& active, Mask mask, Texture& source,
                          const std::shared_ptr<const Numbers>& numbers) {
    const Stored from = stored(source, mask);
    std::set<std::uint8_t> bytes;
    for (std::size_t c = 0; c < 4; ++c) {
        if (mask[c]) bytes.insert(from.order[c]);
    }
    const auto all =
        std::make_shared<Node>(Node{.kind = Node::Kind::gather,
                                    .byte = bytes.size() == 1 ? *bytes.begin() : Node::all_four,
                                    .storage = from.storage,
                                    .builtin = &builtin,
                                    .numbers = numbers});
    set_channels(
        active, mask, [&](auto c) { return from.order[c]; },
        [&](auto c) {
            return std::make_shared<Node>(
                Node{.kind = Node::Kind::part, .byte = from.order[c], .inputs = {all}});
        });
}

void GraphBuilder::blur(const Builtin& builtin, Texture& active, Mask mask, Texture& source,
                        float size) {
    const std::string& axes = builtin.text;
    const int radius =
        static_cast<int>(std::clamp(size, 0.0F, static_cast<float>(Size::most_side)));
    const auto window = [&](std::string_view axis) {
        return builtin.mentions(axis) || radius == 0 ? KernelRunner::Window{-radius, radius}
                                                     : KernelRunner::Window{};
    };
    float divisor = size * 2;
    for (std::size_t axis = 1; axis < axes.size(); ++axis) divisor = divisor * size * 2;

    const Stored from = stored(source, mask);
    const StoragePtr blurred =
        kernel_runner_->blur(*from.storage, size_, window("x"), window("y"), divisor);
    set_channels(
        active, mask, [&](auto c) { return from.order[c]; },
        [&](auto c) { return load_of(blurred, from.order[c]); });
}

Array<std::uint8_t> GraphBuilder::memory_of(Texture& texture, bool is_changed) {
    const StoragePtr& storage = texture.channels[0]->storage;
    bool serves = storage && (!is_changed || (storage.use_count() == 4 && !storage->is_borrowed));
    for (std::size_t c = 0; c < 4 && serves; ++c) {
        const NodePtr& node = texture.channels[c];
        serves = node->kind == Node::Kind::load && node->storage == storage && node->byte == c &&
                 (!is_changed || node.use_count() == 1);
    }
    if (!serves) {
        store_recomputed_under(texture);
        texture = texture_on(launch(texture), bgra);
    }
    return texture.channels[0]->storage->bytes;
}

}  // namespace yoke::fl::detail
