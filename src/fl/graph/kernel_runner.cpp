#include "fl/graph/kernel_runner.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include <fmt/core.h>

#include "fl/assets/assets.hpp"
#include "runtime/array_handle.hpp"
#include "support/bulk_copy.hpp"
#include "support/internals.hpp"

namespace yoke::fl::detail {
namespace {

using yoke::detail::Internals;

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
/// More than a kernel has sources, so that a long run cycles through the same few arrays. One that
/// is dropped lives on until its queued work has ended.
constexpr std::size_t max_spares = 16;
/// So many launches may be queued before one waits to reuse the first's words.
constexpr std::size_t word_arrays = 8;
constexpr std::size_t min_words = 4096;

bool has_only_cpus(const Runtime& runtime) {
    return std::ranges::all_of(runtime.devices(), [](const Device& device) {
        return device.info().kind == DeviceKind::cpu;
    });
}

/// The handles to an array, that of the runner's list included.
long handles_to(const AnyArray& array) {
    return Internals::handle(array).use_count();
}

}  // namespace

BuildOptions exact_build_options() {
    return {.flags = std::string(yoke::detail::exact_rounding_flag),
            .preamble = "#pragma OPENCL FP_CONTRACT OFF\n"};
}

KernelRunner::KernelRunner(const Runtime& runtime, std::function<void(std::string_view)> on_kernel)
    : runtime_(runtime),
      on_kernel_(std::move(on_kernel)),
      span_(has_only_cpus(runtime) ? cpu_span : 1) {}

bool KernelRunner::owns_its_array(const Storage& storage) {
    return !storage.is_borrowed && handles_to(storage.bytes) <= 2;
}

/// Work that is still queued on a spare array comes before its next user's, as on any array.
Array<std::uint8_t> KernelRunner::take(std::size_t bytes) {
    const auto is_spare = [](const AnyArray& array) { return handles_to(array) == 1; };
    // A caller may have released or resized one that it was given.
    const auto suits = [&](const AnyArray& array) {
        return is_spare(array) && !Internals::handle(array)->is_released() && array.size() == bytes;
    };
    const auto found = std::find_if(arrays_.rbegin(), arrays_.rend(), suits);
    Array<std::uint8_t> array =
        found != arrays_.rend() ? *found : runtime_.array<std::uint8_t>(bytes);
    if (found != arrays_.rend()) {
        arrays_.erase(std::next(found).base());
    } else {
        std::erase_if(arrays_, is_spare);  // They are of other sizes.
    }
    while (std::cmp_greater(std::ranges::count_if(arrays_, is_spare), max_spares))
        arrays_.erase(std::ranges::find_if(arrays_, is_spare));
    return arrays_.emplace_back(std::move(array));
}

yoke::Program KernelRunner::build(std::string_view helpers, std::string_view text) const {
    if (on_kernel_) on_kernel_(text);
    BuildOptions options = exact_build_options();
    options.flags += " -w";  // PoCL would print a count of warnings.
    options.defines = {{"FL_SPAN", std::to_string(span_)}, {"RUN", std::to_string(blur_run)}};
    return runtime_.compile(fmt::format("{}{}{}\n{}", preamble, formulas, helpers, text), options);
}

/// PoCL compiles a kernel again for each group size, and one that is chosen follows the range.
Range KernelRunner::range(std::size_t across, std::size_t down) const {
    const Range items(across, down);
    return span_ == cpu_span ? items.group(cpu_group).round_up() : items;
}

KernelRunner::Words& KernelRunner::send(std::span<const std::uint32_t> words) {
    Words next;
    if (words_.size() == word_arrays || (!words_.empty() && words_.front().user.done())) {
        next = words_.front();
        words_.pop_front();
    }
    if (!Internals::handle(next.array) || next.array.size() < words.size())
        next.array =
            runtime_.array<std::uint32_t>(std::bit_ceil(std::max(words.size(), min_words)));
    std::ranges::copy(words, next.array.overwrite(0, words.size()).begin());
    return words_.emplace_back(next);
}

StoragePtr KernelRunner::compute(const Texture& texture, Order order, Size size) {
    const FusedKernel fused = fuse(texture, order);
    const std::lock_guard lock(mutex_);
    if (kernels_.find(fused.text) == nullptr)
        kernels_.put(fused.text, build(pixels, fused.text).kernel("fl_fused"));

    const Array<std::uint8_t> out = take(size.bytes());
    Words& words = send(fused.words);
    std::vector<Argument> arguments{overwrite(split(out, size.width)), whole(words.array),
                                    size.width, size.height};
    for (const auto& [storage, is_gathered] : fused.sources)
        arguments.push_back(is_gathered ? whole(storage->bytes)
                                        : split(storage->bytes, size.width));
    words.user = kernels_.find(fused.text)
                     ->launch(range((size.width + span_ - 1) / span_, size.height), arguments);
    return std::make_shared<Storage>(Storage{out});
}

StoragePtr KernelRunner::blur(const Storage& source, Size size, Window across, Window down,
                              float divisor) {
    const std::lock_guard lock(mutex_);
    if (!blurs_) blurs_ = build({}, blurs);
    const auto [w, h] = size;
    const auto runs = [](std::size_t length) { return (length + blur_run - 1) / blur_run; };
    if (!Internals::handle(sums_) || sums_.size() != size.bytes())
        sums_ = runtime_.array<std::uint32_t>(size.bytes());
    const Array<std::uint8_t> out = take(size.bytes());
    blurs_->kernel("blur_rows")(range(runs(w), h), split(source.bytes, w),
                                overwrite(split(sums_, w)), w, across.low, across.high);
    const Kernel columns = blurs_->kernel("blur_columns");
    const std::size_t top = h - h % blur_run;
    if (top > 0) {
        columns(range(w, top / blur_run), halo(sums_, runs(down.high), blur_run * w),
                overwrite(split(out, blur_run * w)), w, h, down.low, down.high, divisor, 0);
    }
    if (top < h) {
        const auto from_row = [&](const AnyArray& array, std::int64_t row) {
            const std::int64_t first = std::max<std::int64_t>(row, 0) * size.width;
            const std::size_t rest = size.bytes() / 4 - first;
            return strided(array, {first, static_cast<std::int64_t>(rest), rest});
        };
        const auto row = static_cast<std::int64_t>(top);
        columns(range(w, 1), from_row(sums_, row + down.low), overwrite(from_row(out, row)), w, h,
                down.low, down.high, divisor, top);
    }
    return std::make_shared<Storage>(Storage{out});
}

StoragePtr KernelRunner::upload(std::span<const std::uint8_t> bytes) {
    std::unique_lock lock(mutex_);
    const Array<std::uint8_t> array = take(bytes.size());
    lock.unlock();
    yoke::detail::bulk_copy(array.overwrite_bytes().data(), std::as_bytes(bytes).data(),
                            bytes.size());
    return std::make_shared<Storage>(Storage{array, true});
}

Array<std::uint8_t> KernelRunner::copy_of(const Array<std::uint8_t>& source) {
    const std::lock_guard lock(mutex_);
    Array<std::uint8_t> copy = take(source.size());
    copy.copy_from(source);
    return copy;
}

StoragePtr KernelRunner::picture(const std::filesystem::path& path, Size size) {
    std::error_code ignored;  // Loading it says what is wrong.
    PictureKey key{std::filesystem::absolute(path, ignored),
                   std::filesystem::last_write_time(path, ignored),
                   std::filesystem::file_size(path, ignored), size};
    std::unique_lock lock(mutex_);
    if (const StoragePtr* known = pictures_.find(key)) return *known;
    lock.unlock();
    auto storage = std::make_shared<Storage>(
        Storage{runtime_.array(resized(Image::load(path), size).rgba), true});
    lock.lock();
    pictures_.put(std::move(key), storage);
    return storage;
}

}  // namespace yoke::fl::detail
