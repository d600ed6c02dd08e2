#include "program/kernel_builds.hpp"

#include <exception>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include <yoke/error.hpp>

#include "program/image_windows.hpp"
#include "program/range_parameters.hpp"
#include "program/range_prelude.hpp"
#include "program/rewrite.hpp"
#include "program/unused_code.hpp"

namespace yoke::detail {

KernelBuilds::KernelBuilds(BuiltProgram& program, std::string_view kernel,
                           const KernelFeatures& features, PackingRewrite pack)
    : program_(&program),
      pack_(std::move(pack)),
      kernel_(kernel),
      usable_(program.usable_devices(kernel)),
      use_{.size = features.global_size,
           .offset = features.global_offset,
           .takes_spare_dimensions = !features.uncorrectable_ids},
      takes_arguments_(features.sees_range() &&
                       program.scan().has_texts(usable_,
                                                [&](const ParsedText& text) {
                                                    return may_take_range_parameters(text, kernel);
                                                })),
      devices_(program.texts().backends().size()) {
    for (const Parameter& parameter : program.parameters(kernel)) {
        if (takes_array(parameter) && !parameter.image)
            pointers_.push_back({parameter.name, parameter.space == AddressSpace::constant});
    }
}

bool KernelBuilds::can_rebase() const {
    return program_->scan().has_texts(usable_, [&](const ParsedText& text) {
        return can_rebase_pointers(text, kernel_, pointers_);
    });
}

bool KernelBuilds::takes_image_windows(std::size_t device) {
    const ParsedText* const text = &program_->scan().preprocessed(device);
    const std::lock_guard lock(mutex_);
    const auto [known, is_new] = takes_image_windows_.try_emplace(text);
    if (is_new) known->second = add_image_windows(without_unused_code(*text, kernel_)).has_value();
    return known->second;
}

std::string KernelBuilds::packing_obstacle(std::size_t device, std::uint64_t parameters) {
    const std::pair key(&program_->scan().preprocessed(device), parameters);
    {
        const std::lock_guard lock(mutex_);
        if (const auto known = packing_obstacles_.find(key); known != packing_obstacles_.end())
            return known->second;
    }
    std::string obstacle;
    try {
        (void)text_of(*key.first, {.rebased = true, .packed = parameters});
    } catch (const BuildError& error) {
        obstacle = error.what();
    }
    const std::lock_guard lock(mutex_);
    return packing_obstacles_[key] = obstacle;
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

std::string KernelBuilds::text_of(const ParsedText& text, const Variant& variant) const {
    const auto checked = [&](std::optional<std::string> rewritten) {
        if (!rewritten) throw BuildError(fmt::format("kernel '{}' cannot be rewritten", kernel_));
        return std::move(*rewritten);
    };
    std::string code = without_unused_code(text, kernel_);
    if (variant.rebased) code = checked(rebase_pointers(ParsedText(code), kernel_, pointers_));
    if (variant.packed != 0) code = pack_(code, program_->source().flags, kernel_, variant.packed);
    if (variant.image_windows) code = checked(add_image_windows(code));
    if (variant.range == RangeSource::arguments)
        code = checked(add_range_parameters(ParsedText(code), kernel_, RangeParameters(variant)));
    return range_prelude(variant, text.chunks.declared_functions.contains("get_global_linear_id")) +
           code;
}

std::shared_ptr<const Build> KernelBuilds::compile(std::size_t device,
                                                   const Variant& variant) const {
    if (variant.packed != 0 || variant.image_windows)
        return compile_from(program_->scan().preprocessed(device), device, variant);
    std::shared_ptr<const Build> build;
    std::exception_ptr failure;
    const auto attempt = [&](const ParsedText& text) {
        try {
            build = compile_from(text, device, variant);
        } catch (const BuildError&) {
            failure = std::current_exception();
        }
        return build != nullptr;
    };
    if (!program_->scan().try_texts(device, attempt)) std::rethrow_exception(failure);
    return build;
}

std::shared_ptr<const Build> KernelBuilds::compile_from(const ParsedText& text, std::size_t device,
                                                        const Variant& variant) const {
    const Source& source = program_->source();
    auto build =
        program_->compiler().build(program_->texts().backends()[device],
                                   {fmt::format("a variant of {}", source.name),
                                    text_of(text, variant), without_warnings(source.flags)},
                                   BuildKind::variant);
    // The text that was rewritten may not be the one that the preprocessor chose.
    std::size_t expected = program_->parameters(kernel_).size();
    if (variant.image_windows) expected += count_window_parameters(program_->parameters(kernel_));
    if (variant.rebased) expected += pointers_.size();
    if (variant.range == RangeSource::arguments) expected += RangeParameters(variant).count;
    const auto built = build->signatures.find(kernel_);
    if (built == build->signatures.end() || built->second.parameters.size() != expected)
        throw BuildError(fmt::format("kernel '{}' is not the one in the text", kernel_));
    return build;
}

KernelBuilds& ProgramBuilds::of(std::string_view kernel, const KernelFeatures& features) {
    const std::lock_guard lock(mutex_);
    return kernels_.try_emplace(std::string(kernel), *program_, kernel, features, pack_)
        .first->second;
}

}  // namespace yoke::detail
