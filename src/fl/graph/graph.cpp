#include "fl/graph/graph.hpp"

#include <algorithm>

namespace yoke::fl::detail {
namespace {

void visit(const NodePtr& node, std::vector<Node*>& nodes) {
    // Only a node with several owners can have been met before, and then most likely of late.
    if (!node || (node.use_count() > 1 &&
                  std::find(nodes.rbegin(), nodes.rend(), node.get()) != nodes.rend()))
        return;
    for (const NodePtr& input : node->inputs) visit(input, nodes);
    nodes.push_back(node.get());
}

}  // namespace

std::vector<Node*> nodes_of(const Texture& texture) {
    std::vector<Node*> nodes;
    for (const NodePtr& channel : texture.channels) visit(channel, nodes);
    return nodes;
}

void note_computed(const Texture& texture) {
    const auto redoes_work = [](const NodePtr& input) {
        return input && (input->was_computed || input->is_recomputed);
    };
    const std::vector<Node*> nodes = nodes_of(texture);
    for (Node* node : nodes) {
        if (!node->was_computed)
            node->is_recomputed = std::ranges::any_of(node->inputs, redoes_work);
    }
    for (Node* node : nodes) node->was_computed = node->kind > Node::Kind::load;
}

std::vector<NodePtr> recomputed_under(const Texture& texture) {
    std::vector<NodePtr> found;
    for (const Node* node : nodes_of(texture)) {
        if (node->was_computed) continue;
        for (const NodePtr& input : node->inputs) {
            if (input && input->is_recomputed && std::ranges::count(found, input) == 0)
                found.push_back(input);
        }
    }
    return found;
}

Texture texture_on(const StoragePtr& storage, Order order) {
    Texture texture;
    for (std::size_t c = 0; c < 4; ++c) texture.channels[c] = load_of(storage, order[c]);
    return texture;
}

Texture blank_texture() {
    const auto zero = std::make_shared<Node>();
    return {{zero, zero, zero, zero}};
}

}  // namespace yoke::fl::detail
