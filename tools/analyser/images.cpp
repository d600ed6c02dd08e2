#include "images.hpp"

#include <string_view>

namespace yoke::analyser {
namespace {

constexpr unsigned pixel_bytes_word = 3;

/// One of the four words of an image's value.
NodeId image_word(Nodes& nodes, const llvm::Value& image, unsigned word) {
    return nodes.parameter(32, llvm::cast<llvm::Argument>(image).getArgNo(), 4 * word);
}

NodeId sampler_node(const llvm::Value& sampler, Nodes& nodes) {
    if (const auto* parameter = llvm::dyn_cast<llvm::Argument>(&sampler))
        return nodes.parameter(32, parameter->getArgNo(), 0);
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&sampler);
    if (call && call->getCalledFunction()->getName() == "__translate_sampler_initializer") {
        if (const auto* bits = llvm::dyn_cast<llvm::ConstantInt>(call->getArgOperand(0)))
            return nodes.constant(32, bits->getSExtValue());
    }
    return nodes.unknown(32);
}

Scalar channel_scalar(std::string_view function) {
    if (function.ends_with("ui")) return Scalar::u32;
    return function.ends_with('i') ? Scalar::i32 : Scalar::f32;
}

ImageUse read_of(const llvm::CallInst& call, unsigned axes, Translator& translator, Nodes& nodes) {
    const llvm::Value* const place = call.getArgOperand(call.arg_size() - 1);
    detail::Sampling read{.is_float = place->getType()->isFPOrFPVectorTy()};
    read.sampler =
        call.arg_size() == 3 ? sampler_node(*call.getArgOperand(1), nodes) : nodes.constant(32, 0);
    for (unsigned axis = 0; axis < axes; ++axis) {
        read.coordinates.at(axis) = read.is_float ? translator.real({place, axis})
                                                  : translator.real_of_integer({place, axis}, true);
    }
    return {.reads = true, .offset = nodes.unknown(64), .sampling = read};
}

ImageUse write_of(const llvm::CallInst& call, unsigned axes, Translator& translator, Nodes& nodes) {
    const llvm::Value& image = *call.getArgOperand(0);
    const auto wide = [&](NodeId id) { return nodes.resize(id, 64, /*is_signed=*/true); };
    ImageUse use{.writes = true, .offset = nodes.constant(64, 0)};
    for (unsigned axis = axes; axis-- > 0;) {
        const NodeId at = translator.value({call.getArgOperand(1), axis});
        const NodeId size = image_word(nodes, image, axis);
        use.ways_out.push_back(nodes.less(at, nodes.constant(32, 0), true));
        use.ways_out.push_back(nodes.invert(nodes.less(at, size, true)));
        use.offset = nodes.add(nodes.mul(use.offset, wide(size)), wide(at));
    }
    use.offset = nodes.mul(use.offset, wide(image_word(nodes, image, pixel_bytes_word)));
    return use;
}

}  // namespace

ImageUse use_of_image(const llvm::Use& image, Translator& translator, Nodes& nodes) {
    const auto builtin = called_builtin(*image.getUser());
    const std::string_view name = builtin && image.getOperandNo() == 0 ? builtin->name : "";
    if (name.starts_with("get_image_")) return {};
    if (!name.empty()) {
        const auto& call = llvm::cast<llvm::CallInst>(*image.getUser());
        const unsigned axes = image_axes(*image);
        const bool reads = name.starts_with("read_image") && call.arg_size() <= 3;
        if (reads || (name.starts_with("write_image") && call.arg_size() == 3)) {
            ImageUse use = (reads ? read_of : write_of)(call, axes, translator, nodes);
            use.scalar = channel_scalar(name);
            return use;
        }
    }
    return {.reads = true, .writes = true, .offset = nodes.unknown(64), .is_understood = false};
}

bool is_image_builtin(const llvm::Instruction& instruction) {
    const auto builtin = called_builtin(instruction);
    const std::string_view name = builtin ? builtin->name : "";
    return (name.starts_with("read_image") || name.starts_with("write_image") ||
            name.starts_with("get_image_")) &&
           image_axes(*instruction.getOperand(0)) != 0;
}

std::optional<NodeId> image_query(Lane call, Nodes& nodes) {
    const auto builtin = called_builtin(*call.value);
    std::string_view name = builtin ? builtin->name : "";
    if (!take(name, "get_image_")) return std::nullopt;
    const llvm::Value& image = *llvm::cast<llvm::CallInst>(call.value)->getArgOperand(0);
    const unsigned axes = image_axes(image);
    if (axes == 0) return std::nullopt;
    if (name == "width") return image_word(nodes, image, 0);
    if (name == "height") return image_word(nodes, image, 1);
    if (name == "depth") return image_word(nodes, image, 2);
    if (name == "dim")
        return call.index < 3 ? image_word(nodes, image, call.index) : nodes.constant(32, 0);
    if (name != "array_size") return std::nullopt;
    return nodes.resize(image_word(nodes, image, axes - 1), node_bits(*call.value->getType()),
                        /*is_signed=*/true);
}

}  // namespace yoke::analyser
