#include "program/kernel_builds.hpp"

#include <optional>
#include <utility>

#include <fmt/core.h>

#include <yoke/error.hpp>

#include "program/range_parameters.hpp"
#include "program/range_prelude.hpp"
#include "program/rewrite.hpp"
#include "program/unused_code.hpp"

namespace yoke::detail {

KernelBuilds::KernelBuilds(BuiltProgram& program, std::string_view kernel,
                           const KernelFeatures& features)
    : program_(&program),
      kernel_(kernel),
      use_{.size = features.global_size,
           .offset = features.global_offset,
           .takes_spare_dimensions = !features.uncorrectable_ids},
      takes_arguments_(may_take_range_parameters(program.scan().source(), kernel)),
      devices_(program.texts().backends().size()) {
    for (const Parameter& parameter : program.parameters(kernel)) {
        if (takes_array(parameter)) pointers_.push_back(parameter.name);
    }
}

bool KernelBuilds::can_rebase() const {
    return can_rebase_pointers(program_->scan().source(), kernel_, pointers_);
}

std::shared_ptr<const Build> KernelBuilds::find(std::size_t device, const Variant& variant) {
    if (variant == Variant{}) return program_->find_original(device);
    const std::lock_guard lock(mutex_);
    const auto* found = devices_[device].find(variant);
    return found != nullptr ? *found : nullptr;
}

std::shared_ptr<const Build> KernelBuilds::build(std::size_t device, const Variant& variant) {
    if (variant == Variant{}) return program_->build_original(device);
    if (auto known = find(device, variant)) return known;
    std::shared_ptr<const Build> build;
    try {
        build = compile(device, variant);
    } catch (const BuildError& error) {
        if (variant.range != RangeSource::arguments) throw;
        takes_arguments_ = false;
        program_->compiler().log()(LogLevel::debug, "kernel '{}' takes no hidden arguments: {}",
                                   kernel_, error.what());
        return nullptr;
    }
    const std::lock_guard lock(mutex_);
    devices_[device].put(variant, build);
    return build;
}

std::string KernelBuilds::text_of(const Variant& variant) const {
    const auto checked = [&](std::optional<std::string> text) {
        if (!text) throw BuildError(fmt::format("kernel '{}' cannot be rewritten", kernel_));
        return std::move(*text);
    };
    std::string text = without_unused_code(program_->scan().source(), kernel_);
    if (variant.rebased) text = checked(rebase_pointers(ParsedText(text), kernel_, pointers_));
    if (variant.range == RangeSource::arguments)
        text = checked(add_range_parameters(ParsedText(text), kernel_, RangeParameters(variant)));
    return range_prelude(variant) + text;
}

std::shared_ptr<const Build> KernelBuilds::compile(std::size_t device,
                                                   const Variant& variant) const {
    const Source& source = program_->source();
    auto build = program_->compiler().build(
        program_->texts().backends()[device],
        {fmt::format("a variant of {}", source.name), text_of(variant), source.flags},
        BuildKind::variant);
    // The text that was rewritten may not be the one that the preprocessor chose.
    std::size_t expected = program_->parameters(kernel_).size();
    if (variant.rebased) expected += pointers_.size();
    if (variant.range == RangeSource::arguments) expected += RangeParameters(variant).count;
    const auto built = build->signatures.find(kernel_);
    if (built == build->signatures.end() || built->second.parameters.size() != expected)
        throw BuildError(fmt::format("kernel '{}' is not the one in the text", kernel_));
    return build;
}

KernelBuilds& ProgramBuilds::of(std::string_view kernel, const KernelFeatures& features) {
    const std::lock_guard lock(mutex_);
    return kernels_.try_emplace(std::string(kernel), *program_, kernel, features).first->second;
}

}  // namespace yoke::detail
