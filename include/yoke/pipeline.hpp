#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <initializer_list>
#include <iosfwd>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include <yoke/kernel.hpp>
#include <yoke/port.hpp>
#include <yoke/report.hpp>

namespace yoke {

namespace detail {
class PipelineState;
struct InFlightItem;

struct StagePlan {
    struct Launch {
        Kernel kernel;  ///< With its arguments bound.
        Range range;
    };
    std::string name;
    std::vector<Launch> launches{};
    std::vector<Launch> initialisers{};
    std::variant<std::monostate, std::string, Devices> devices{};
};

/// The arrays and values of one item.
using ItemContents = std::vector<std::pair<const Port*, Argument>>;
}  // namespace detail

/// Launches that a Pipeline runs in order for each item.
///
/// Their arguments may be an Input, InputValue, Link or Output, which stands for the item's own.
/// An ordinary Array is the same for all items, so it serves as a table, or as the stage's state.
class Stage {
public:
    explicit Stage(std::string name) : plan_{std::move(name)} {}

    /// Appends a launch. Throws ArgumentError if the arguments do not fit the kernel.
    template <class... Arguments>
    Stage& add(const Kernel& kernel, const Range& range, Arguments&&... arguments) {
        plan_.launches.push_back({kernel.bind(std::forward<Arguments>(arguments)...), range});
        return *this;
    }

    /// As add(), for a list that is made at run time.
    Stage& add_launch(const Kernel& kernel, const Range& range,
                      std::span<const Argument> arguments);

    /// Appends a launch that runs once, when the pipeline is built. It takes ordinary arguments.
    template <class... Arguments>
    Stage& initialise(const Kernel& kernel, const Range& range, Arguments&&... arguments) {
        plan_.initialisers.push_back({kernel.bind(std::forward<Arguments>(arguments)...), range});
        return *this;
    }

    /// The devices that its launches are divided among, unless a kernel has had an on() of its own.
    /// By default, the runtime's most powerful and those within a factor of eight of it.
    Stage& on(const Devices& devices) {
        plan_.devices = devices;
        return *this;
    }
    Stage& on(std::string_view selector) {
        plan_.devices = std::string(selector);
        return *this;
    }

private:
    friend class Pipeline;
    detail::StagePlan plan_;
};

struct PipelineOptions {
    /// How many items may be in flight, from 1 to 1,024. By default 4, and one more for each
    /// change of devices between stages.
    std::optional<std::size_t> depth{};

    /// Each launch ends before the next starts, and push() returns with its item done.
    bool serial = false;

    /// Another thread pops than pushes. Then push() waits while `depth` results are yet to be
    /// popped, and pop() waits for a push or for close().
    bool threaded = false;
};

/// Where a pipeline's time went. Times are sums over the items that have ended.
struct PipelineReport {
    struct Stage {
        std::string name;
        double seconds = 0;  ///< Of its kernels and its transfers, by the devices' clocks.
        double hidden = 0;   ///< The fraction of that which other work overlapped; an estimate.
        std::vector<DeviceReport> devices{};
    };

    std::uint64_t items = 0;
    double seconds = 0;      ///< From pushes until their items were seen to have ended.
    double overlap = 0;      ///< The fraction of the stages' time that was hidden.
    std::string bottleneck;  ///< What was busiest, for people to read.
    std::vector<Stage> stages;
};

/// A table for people to read.
[[nodiscard]] std::string to_string(const PipelineReport& report);
std::ostream& operator<<(std::ostream& out, const PipelineReport& report);

/// Runs a stream of items through stages, with their transfers and their stages overlapped.
///
///     yoke::Input<float> frame("frame", n);
///     yoke::Link<float> smooth("smooth", n);
///     yoke::Output<float> edges("edges", n);
///     yoke::Pipeline line({yoke::Stage("blur").add(blur, range, frame, smooth),
///                          yoke::Stage("sobel").add(sobel, range, smooth, edges)});
///     for (const auto& pixels : frames) {
///         line.push(line.item().set(frame, pixels));
///         while (auto result = line.try_pop()) show(result->read(edges));
///     }
///     for (const auto& result : line.drain()) show(result.read(edges));
///
/// Results are those of running the items one after another. It is a shared handle, which any
/// thread may use. Dropping it does not cancel the items in flight.
class Pipeline {
public:
    /// The inputs of one push. What it leaves unset stays as it was, and is not sent again. It is a
    /// value: a copy is changed apart from its original.
    class Item {
    public:
        /// Throws ArgumentError while a view from overwrite() is live.
        Item(const Item& other);
        Item(Item&& other) noexcept = default;
        Item& operator=(const Item& other) { return *this = Item(other); }
        Item& operator=(Item&& other) noexcept = default;
        ~Item() = default;

        /// Copies the values, unless they are those of the latest push.
        template <class T>
        Item& set(const Input<T>& input, std::span<const std::type_identity_t<T>> values) {
            return set_array(input.port(), std::as_bytes(values));
        }

        template <class T>
        Item& set(const InputValue<T>& input, const std::type_identity_t<T>& value) {
            return set_value(input.port(), Argument(T(value)));
        }

        /// Lends the memory that the device will read from, so that nothing is copied on the host.
        /// Set every element, and let the view end before the push. Until then, each call gives
        /// the contents that the last one left.
        template <class T>
        [[nodiscard]] View<T> overwrite(const Input<T>& input) {
            return View<T>(lend(input.port()));
        }

        /// Leaves this item's output on its device, unless and until it is read.
        template <class T>
        Item& withhold(const Output<T>& output) {
            return set_value(output.port(), 0);
        }

    private:
        friend class Pipeline;
        explicit Item(std::shared_ptr<detail::PipelineState> pipeline)
            : pipeline_(std::move(pipeline)) {}
        Item& set_array(const detail::Port& port, std::span<const std::byte> bytes);
        Item& set_value(const detail::Port& port, Argument value);
        detail::Mapping lend(const detail::Port& port);

        std::shared_ptr<detail::PipelineState> pipeline_;
        detail::ItemContents contents_;
    };

    /// An item that has ended. Its memory is used again once it and its views are gone.
    class Result {
    public:
        /// How many items were pushed before it.
        [[nodiscard]] std::uint64_t index() const;

        /// Null unless the item failed. A failure that nobody asks for goes to Runtime::wait().
        [[nodiscard]] std::exception_ptr error() const;

        /// Lends the memory that the device wrote to. Throws if the item failed.
        template <class T>
        [[nodiscard]] View<const T> read(const Output<T>& output) const {
            return View<const T>(lend(output.port()));
        }

        // There is no move, so it is never a handle to nothing.
        Result(const Result&) = default;
        Result& operator=(const Result&) = default;

    private:
        friend class Pipeline;
        explicit Result(std::shared_ptr<const detail::InFlightItem> item)
            : item_(std::move(item)) {}
        [[nodiscard]] detail::Mapping lend(const detail::Port& port) const;

        std::shared_ptr<const detail::InFlightItem> item_;
    };

    /// Checks the graph, then queues the initialisers. Throws ArgumentError, with nothing run.
    explicit Pipeline(const std::vector<Stage>& stages, const PipelineOptions& options = {});
    Pipeline(std::initializer_list<Stage> stages, const PipelineOptions& options = {})
        : Pipeline(std::vector(stages), options) {}

    // There is no move, so it is never a handle to nothing.
    Pipeline(const Pipeline&) = default;
    Pipeline& operator=(const Pipeline&) = default;

    /// An item with nothing set. Threads may each fill one of their own at once.
    [[nodiscard]] Item item() const { return Item(state_); }

    /// Queues an item, and gives its index. While `depth` are in flight it first waits for the
    /// oldest to end, whose result is kept for a pop. Throws ArgumentError, with nothing queued, if
    /// an input has never been set.
    std::uint64_t push(const Item& item) const;

    /// Waits for the oldest item that has not been popped. Nothing if there is none.
    [[nodiscard]] std::optional<Result> pop() const;

    /// The same, if that has ended already.
    [[nodiscard]] std::optional<Result> try_pop() const;

    /// Pops all that has been pushed so far.
    std::vector<Result> drain() const;

    /// Refuses further pushes, and wakes the threads that wait for each other.
    void close() const;

    /// Items that have been pushed, and not popped.
    [[nodiscard]] std::size_t unpopped() const;
    [[nodiscard]] std::size_t depth() const;

    [[nodiscard]] PipelineReport report() const;

private:
    std::shared_ptr<detail::PipelineState> state_;
};

}  // namespace yoke
