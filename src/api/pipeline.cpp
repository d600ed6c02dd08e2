#include <yoke/pipeline.hpp>

#include <algorithm>
#include <ostream>

#include <fmt/core.h>

#include <yoke/error.hpp>

#include "flow/pipeline/pipeline_state.hpp"
#include "memory/array_state.hpp"
#include "runtime/api_scope.hpp"
#include "runtime/images.hpp"
#include "support/internals.hpp"

namespace yoke {

using namespace detail;

namespace {

PipelineState& checked(const std::shared_ptr<PipelineState>& pipeline) {
    if (!pipeline) throw ArgumentError("this Item has been moved from; Pipeline::item() makes one");
    return *pipeline;
}

}  // namespace

AnyPort::AnyPort(PortKind kind, std::string name, ElementType type, Count count,
                 const void* initial) {
    Port port{kind, std::move(name), type, count, {}, {}};
    if (array_bytes(type, count) == 0) throw ArgumentError(describe(port) + " has no elements");
    if (const auto* element = static_cast<const std::byte*>(initial))
        port.initial = Bytes(element, element + type.size);
    port_ = std::make_shared<const Port>(std::move(port));
}

AnyPort::AnyPort(PortKind kind, std::string name, ElementType pixel, const ImageSize& size,
                 ImageFormat format) {
    const ImageShape image = ImageShape::of(size, format);
    require_pixel_type(format, pixel, PixelTypes::whole);
    port_ = std::make_shared<const Port>(Port{
        kind, std::move(name), format.pixel_type(), image.bytes() / pixel.size, {}, {}, image});
}

AnyPort::AnyPort(std::string name, ElementType type, std::optional<Argument> preset)
    : port_(std::make_shared<const Port>(
          Port{PortKind::value, std::move(name), type, 1, {}, std::move(preset)})) {}

Stage& Stage::add_launch(const Kernel& kernel, const Range& range,
                         std::span<const Argument> arguments) {
    plan_.launches.push_back({Internals::bind(kernel, arguments), range});
    return *this;
}

Pipeline::Item::Item(const Item& other) : pipeline_(other.pipeline_), contents_(other.contents_) {
    const ApiScope scope;
    if (pipeline_) pipeline_->share(contents_);
}

Pipeline::Item& Pipeline::Item::set_value(const Port& port, Argument value) {
    (void)checked(pipeline_).graph().index_of(port);
    std::erase_if(contents_, [&](const auto& given) { return given.first == &port; });
    contents_.emplace_back(&port, std::move(value));
    return *this;
}

Pipeline::Item& Pipeline::Item::set_array(const Port& port, std::span<const std::byte> bytes) {
    const ApiScope scope;
    return set_value(port, checked(pipeline_).slot_with(port, bytes));
}

Mapping Pipeline::Item::lend(const Port& port) {
    const ApiScope scope;
    const AnyArray slot = checked(pipeline_).slot_to_fill(port, contents_);
    set_value(port, slot);
    return Internals::map(slot, ViewMode::overwrite);
}

std::uint64_t Pipeline::Result::index() const {
    return item_->index;
}

std::exception_ptr Pipeline::Result::error() const {
    return item_->failure ? item_->failure->deliver() : nullptr;
}

Mapping Pipeline::Result::lend(const Port& port) const {
    if (item_->failure) item_->failure->raise();
    for (const InFlightItem::Kept& output : item_->outputs) {
        if (output.port.get() == &port) return Internals::map(output.array, ViewMode::read);
    }
    throw ArgumentError("no stage of this pipeline has " + describe(port));
}

Pipeline::Pipeline(const std::vector<Stage>& stages, const PipelineOptions& options) {
    const ApiScope scope;
    std::vector<StagePlan> plans;
    plans.reserve(stages.size());
    for (const Stage& stage : stages) plans.push_back(stage.plan_);
    state_ = make_fork_safe<PipelineState>(plans, options);
}

std::uint64_t Pipeline::push(const Item& item) const {
    const ApiScope scope;
    if (&checked(item.pipeline_) != state_.get())
        throw ArgumentError("the item belongs to another pipeline");
    return state_->push(item.contents_);
}

std::optional<Pipeline::Result> Pipeline::pop() const {
    const ApiScope scope;
    auto item = state_->pop();
    return item ? std::optional(Result(std::move(item))) : std::nullopt;
}

std::optional<Pipeline::Result> Pipeline::try_pop() const {
    const ApiScope scope;
    auto item = state_->try_pop();
    return item ? std::optional(Result(std::move(item))) : std::nullopt;
}

std::vector<Pipeline::Result> Pipeline::drain() const {
    const ApiScope scope;
    std::vector<Result> results;
    for (auto& item : state_->drain()) results.push_back(Result(std::move(item)));
    return results;
}

void Pipeline::close() const {
    const ApiScope scope;
    state_->close();
}

std::size_t Pipeline::unpopped() const {
    const ApiScope scope;
    return state_->size();
}

std::size_t Pipeline::depth() const {
    return state_->depth();
}

PipelineReport Pipeline::report() const {
    const ApiScope scope;
    return state_->report();
}

std::string to_string(const PipelineReport& report) {
    const double milliseconds = 1e3 / static_cast<double>(std::max<std::uint64_t>(report.items, 1));
    std::size_t width = 13;
    for (const auto& stage : report.stages) width = std::max(width, stage.name.size());
    std::string text = fmt::format("{:{}}  {:>9} {:>9} {:>9} {:>7}\n", "ms for an item", width + 1,
                                   "kernels", "up", "down", "hidden");
    for (const auto& stage : report.stages) {
        const auto sum = [&](double DeviceReport::*figure) {
            double seconds = 0;
            for (const DeviceReport& device : stage.devices) seconds += device.*figure;
            return seconds * milliseconds;
        };
        text += fmt::format("{:{}}  {:9.3f} {:9.3f} {:9.3f} {:6.0f}%\n", stage.name, width + 1,
                            sum(&DeviceReport::kernel_seconds), sum(&DeviceReport::upload_seconds),
                            sum(&DeviceReport::download_seconds), 100 * stage.hidden);
    }
    return text + fmt::format("{} items, {:.3f} ms each, {:.0f}% hidden. The bottleneck is {}.\n",
                              report.items, report.seconds * milliseconds, 100 * report.overlap,
                              report.bottleneck);
}

std::ostream& operator<<(std::ostream& out, const PipelineReport& report) {
    return out << to_string(report);
}

}  // namespace yoke
