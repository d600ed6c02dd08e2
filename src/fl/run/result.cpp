#include <algorithm>

#include <yoke/fl/runner.hpp>

#include "fl/run/buffer_names.hpp"
#include "fl/run/outcome.hpp"

namespace yoke::fl {
namespace {

using detail::Define;

std::size_t index_of(const detail::Program& program, Define::Kind kind, std::string_view name) {
    require_buffer(program, kind, name);
    return std::ranges::find(program.defines, name, &Define::name) - program.defines.begin();
}

}  // namespace

Size Result::size() const {
    return outcome_->builder.size();
}

Image Result::image() const {
    return {size(), outcome_->pixels.to_vector()};
}

Array<std::uint8_t> Result::pixels() const {
    return outcome_->pixels;
}

std::vector<std::string> Result::texture_names() const {
    return names_of(*outcome_->program, Define::Kind::texture);
}

std::vector<std::string> Result::array_names() const {
    return names_of(*outcome_->program, Define::Kind::array);
}

Image Result::texture(std::string_view name) const {
    const std::lock_guard lock(outcome_->mutex);
    detail::Instance& instance = *outcome_->instance;
    detail::GraphBuilder& builder = outcome_->builder;
    const detail::TexturePtr& texture =
        name == "in"
            ? instance.input()
            : instance.texture(index_of(*outcome_->program, Define::Kind::texture, name), &builder);
    return {size(),
            builder.kernel_runner().compute(*texture, detail::rgba, size())->bytes.to_vector()};
}

std::vector<std::uint8_t> Result::array(std::string_view name) const {
    const std::lock_guard lock(outcome_->mutex);
    return outcome_->instance->array(index_of(*outcome_->program, Define::Kind::array, name));
}

}  // namespace yoke::fl
