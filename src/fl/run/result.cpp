#include <algorithm>

#include <fmt/core.h>

#include <yoke/fl/runner.hpp>

#include "fl/run/outcome.hpp"
#include "support/text.hpp"

namespace yoke::fl {
namespace {

using detail::Define;

std::vector<std::string> names_of(const detail::Program& program, Define::Kind kind) {
    std::vector<std::string> names;
    if (kind == Define::Kind::texture) names.emplace_back("in");
    for (const Define& define : program.defines) {
        if (define.kind == kind) names.push_back(define.name);
    }
    return names;
}

std::size_t index_of(const detail::Program& program, Define::Kind kind, std::string_view name) {
    const auto found = std::ranges::find(program.defines, name, &Define::name);
    if (found != program.defines.end() && found->kind == kind)
        return found - program.defines.begin();
    const std::vector<std::string> names = names_of(program, kind);
    throw ArgumentError(fmt::format("{} has no {} '{}'; it has {}", program.file,
                                    kind == Define::Kind::texture ? "texture" : "array", name,
                                    names.empty() ? "none" : yoke::detail::join(names)));
}

}  // namespace

Size Result::size() const {
    return outcome_->painter.size();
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
    detail::Painter& painter = outcome_->painter;
    const detail::TexturePtr& texture =
        name == "in"
            ? instance.input()
            : instance.texture(index_of(*outcome_->program, Define::Kind::texture, name), &painter);
    return {size(), painter.studio().compute(*texture, detail::rgba, size())->bytes.to_vector()};
}

std::vector<std::uint8_t> Result::array(std::string_view name) const {
    const std::lock_guard lock(outcome_->mutex);
    return outcome_->instance->array(index_of(*outcome_->program, Define::Kind::array, name));
}

}  // namespace yoke::fl
