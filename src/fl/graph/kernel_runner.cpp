#include "fl/graph/kernel_runner.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include <fmt/core.h>

#include "fl/assets/assets.hpp"

namespace yoke::fl::detail {
namespace {

constexpr std::string_view preamble =
#include "preamble.cl.inc"
    ;
constexpr std::string_view formulas =
#include "formulas.cl.inc"
    ;
constexpr std::string_view pixels =
#include "pixels.cl.inc"
    ;
constexpr std::string_view blurs =
#include "blur.cl.inc"
    ;

constexpr std::size_t cpu_span = 64;
constexpr std::size_t cpu_group = 32;
constexpr std::size_t blur_run = 32;
/// So many kernels may be queued before the next waits for the first. Each keeps textures alive.
constexpr std::size_t max_queued_kernels = 4;
constexpr std::size_t min_words = 4096;

bool has_only_cpus(const Runtime& runtime) {
    return std::ranges::all_of(runtime.devices(), [](const Device& device) {
        return device.info().kind == DeviceKind::cpu;
    });
}

}  // namespace

KernelRunner::KernelRunner(const Runtime& runtime, std::function<void(std::string_view)> on_kernel)
    : runtime_(runtime),
      on_kernel_(std::move(on_kernel)),
      span_(has_only_cpus(runtime) ? cpu_span : 1) {}

yoke::Program KernelRunner::build(std::string_view helpers, std::string_view text) const {
    if (on_kernel_) on_kernel_(text);
    // Without -w, PoCL would print a count of warnings.
    const BuildOptions options{
        .defines = {{"FL_SPAN", std::to_string(span_)}, {"RUN", std::to_string(blur_run)}},
        .flags = "-w",
        .exact_rounding = true};
    return runtime_.compile(fmt::format("{}{}{}\n{}", preamble, formulas, helpers, text), options);
}

/// PoCL compiles a kernel again for each group size, and one that is chosen follows the range.
Range KernelRunner::range(std::size_t across, std::size_t down) const {
    const Range items(across, down);
    return span_ == cpu_span ? items.group(cpu_group).round_up() : items;
}

KernelRunner::Words& KernelRunner::send(std::span<const std::uint32_t> words) {
    std::optional<Array<std::uint32_t>> array;
    if (words_.size() == max_queued_kernels || (!words_.empty() && words_.front().user.done())) {
        array = words_.front().array;
        words_.pop_front();
    }
    if (!array || array->size() < words.size())
        array = runtime_.array<std::uint32_t>(std::bit_ceil(std::max(words.size(), min_words)));
    std::ranges::copy(words, array->overwrite(0, words.size()).begin());
    return words_.emplace_back(Words{*array, {}});
}

StoragePtr KernelRunner::compute(const Texture& texture, Order order, Size size,
                                 const std::shared_ptr<Storage>& to_detach) {
    const FusedKernel fused = fuse(texture, order, to_detach);
    const std::lock_guard lock(mutex_);
    if (kernels_.find(fused.text) == nullptr)
        kernels_.put(fused.text, build(pixels, fused.text).kernel("fl_fused"));

    Words& words = send(fused.words);
    StoragePtr result = textures_->take(runtime_, size.bytes());
    const Array<std::uint8_t>& out = result->bytes;
    std::vector<Argument> arguments{overwrite(split(out, size.width)), whole(words.array),
                                    size.width, size.height};
    for (const auto& [storage, is_gathered] : fused.sources)
        arguments.push_back(is_gathered ? whole(storage->bytes)
                                        : split(storage->bytes, size.width));
    Array<std::uint8_t> copy;
    if (to_detach) {
        copy = runtime_.array<std::uint8_t>(size.bytes());
        arguments.push_back(overwrite(split(copy, size.width)));
    }
    words.user = kernels_.find(fused.text)
                     ->launch(range((size.width + span_ - 1) / span_, size.height), arguments);
    if (to_detach) to_detach->bytes = copy;
    return result;
}

StoragePtr KernelRunner::blur(const Storage& source, Size size, Window across, Window down,
                              float divisor) {
    const std::lock_guard lock(mutex_);
    if (!blurs_) blurs_ = build({}, blurs);
    const auto [w, h] = size;
    const auto runs = [](std::size_t length) { return (length + blur_run - 1) / blur_run; };
    if (!sums_ || sums_->size() != size.bytes())
        sums_ = runtime_.array<std::uint32_t>(size.bytes());
    const Array<std::uint32_t>& sums = *sums_;
    Words& words = send(std::array{std::bit_cast<std::uint32_t>(divisor)});
    StoragePtr result = textures_->take(runtime_, size.bytes());
    const Array<std::uint8_t>& out = result->bytes;
    blurs_->kernel("blur_rows")(range(runs(w), h), split(source.bytes, w),
                                overwrite(split(sums, w)), w, across.low, across.high);
    const Kernel columns = blurs_->kernel("blur_columns");
    const std::size_t top = h - h % blur_run;
    if (top > 0) {
        words.user = columns(range(w, top / blur_run), halo(sums, runs(down.high), blur_run * w),
                             overwrite(split(out, blur_run * w)), w, h, down.low, down.high,
                             whole(words.array), 0);
    }
    if (top < h) {
        const auto from_row = [&](const AnyArray& array, std::int64_t row) {
            const std::int64_t first = std::max<std::int64_t>(row, 0) * size.width;
            const std::size_t rest = size.bytes() / 4 - first;
            return strided(array, {first, static_cast<std::int64_t>(rest), rest});
        };
        const auto row = static_cast<std::int64_t>(top);
        words.user =
            columns(range(w, 1), from_row(sums, row + down.low), overwrite(from_row(out, row)), w,
                    h, down.low, down.high, whole(words.array), top);
    }
    return result;
}

StoragePtr KernelRunner::upload(std::span<const std::uint8_t> bytes) const {
    return std::make_shared<Storage>(Storage{runtime_.array(bytes), true});
}

StoragePtr KernelRunner::picture(const std::filesystem::path& path, Size size) {
    std::error_code ignored;  // Loading it says what is wrong.
    PictureKey key{std::filesystem::absolute(path, ignored),
                   std::filesystem::last_write_time(path, ignored),
                   std::filesystem::file_size(path, ignored), size};
    std::unique_lock lock(mutex_);
    if (const StoragePtr* known = pictures_.find(key)) return *known;
    lock.unlock();
    StoragePtr storage = upload(resized(Image::load(path), size).rgba);
    lock.lock();
    pictures_.put(std::move(key), storage);
    return storage;
}

}  // namespace yoke::fl::detail
