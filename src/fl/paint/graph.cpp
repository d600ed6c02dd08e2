#include "fl/paint/graph.hpp"

#include <algorithm>

namespace yoke::fl::detail {
namespace {

void visit(const NodePtr& node, std::vector<const Node*>& nodes) {
    // Only a node with several owners can have been met before, and then most likely of late.
    if (!node || (node.use_count() > 1 &&
                  std::find(nodes.rbegin(), nodes.rend(), node.get()) != nodes.rend()))
        return;
    for (const NodePtr& input : node->inputs) visit(input, nodes);
    nodes.push_back(node.get());
}

}  // namespace

std::vector<const Node*> nodes_of(const Texture& texture) {
    std::vector<const Node*> nodes;
    for (const NodePtr& channel : texture.channels) visit(channel, nodes);
    return nodes;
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
