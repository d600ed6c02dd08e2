#include "prepare/image_fit.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace yoke::detail {
namespace {

std::optional<std::uint32_t> sampler_bits_at(const LaunchArguments& launch, const Node& sampler) {
    if (sampler.op == Op::constant) return static_cast<std::uint32_t>(sampler.value);
    if (sampler.op != Op::parameter) return std::nullopt;
    return static_cast<std::uint32_t>(launch.sampler(static_cast<std::size_t>(sampler.value)));
}

}  // namespace

std::string format_lack(const LaunchArguments& launch, const ImageSupport& support) {
    for (std::size_t i = 0; i < launch.slots.size(); ++i) {
        const ImageShape* const image = launch.image(i);
        if (image == nullptr) continue;
        const Parameter& parameter = launch.kernel->parameters[i];
        const bool cannot_read = parameter.image->access != ImageParameter::Access::write_only &&
                                 !support.readable.has(image->kind, image->format);
        if (cannot_read ||
            (!parameter.is_const && !support.writable.has(image->kind, image->format))) {
            return fmt::format(
                "argument '{}' has the format {}, which the device cannot {} in an {}",
                parameter.name, image->format.name(), cannot_read ? "read" : "write",
                to_string(image->kind));
        }
    }
    return {};
}

void note_image_limits(const DeviceTable& table, PreparedLaunch& launch) {
    for (LaunchArguments::Use& use : launch.uses) {
        if (!use.is_image_argument) continue;
        PixelExtent most{};
        for (std::size_t d = 0; d < table.size(); ++d) {
            if (launch.devices->eligible[d])
                most = std::max(most, table.driver(d).images.max_extent(use.image->kind));
        }
        if (!use.image->is_within(most)) use.max_extent = most;
    }
}

PixelBox window_box(const ImageShape& image, const AccessRegions& regions) {
    const Region all = regions.all();
    PixelBox box = image.box_around(all.empty() ? Interval{0, image.pixel_bytes} : all);
    Interval& outer = box[axes_of(image.kind) - 1];
    outer.begin -= outer.begin % image.window_alignment();
    return box;
}

WindowSampling window_sampling(const LaunchArguments& launch, std::size_t parameter) {
    std::optional<std::uint32_t> common;  // Zero for all that do not normalise.
    for (const KernelSummary& variant : launch.kernel->analysis.variants) {
        for (const Access& access : variant.accesses) {
            if (access.parameter != parameter || !access.sampling || !access.sampling->is_float)
                continue;
            std::optional<std::uint32_t> bits =
                sampler_bits_at(launch, variant.nodes[access.sampling->sampler]);
            if (!bits) return {{}, "its sampler is chosen as the kernel runs"};
            if (sampler_of(*bits).addressing == Addressing::repeat)
                return {{}, "its sampler repeats, so each edge needs the other"};
            if (!sampler_of(*bits).normalised) bits = 0;
            if (bits != 0U && has_layers(launch.image(parameter)->kind))
                return {{}, "drivers differ on which layer a normalising sampler reads"};
            if (common && common != bits)
                return {{}, "it is read both with a normalising sampler and with another"};
            common = bits;
        }
    }
    return common.value_or(0) != 0 ? WindowSampling{sampler_of(*common)} : WindowSampling{};
}

std::string_view window_obstacle(const LaunchArguments& launch, std::size_t use,
                                 std::size_t device) {
    KernelState& kernel = *launch.kernel;
    if (kernel.analysis.variants.empty()) return "the kernel is not analysed";
    for (std::size_t i = 0; i < launch.slots.size(); ++i) {
        if (launch.pointer(i) == nullptr || launch.pointer(i)->use != use) continue;
        if (launch.image(i) == nullptr) return "a pointer takes it too";
        const std::string_view why = window_sampling(launch, i).obstacle;
        if (!why.empty()) return why;
    }
    if (kernel.features.program_state || !kernel.builds.takes_image_windows(device))
        return "the kernel cannot be rewritten to work on a part of an image";
    return {};
}

}  // namespace yoke::detail
