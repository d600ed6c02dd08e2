#include "prepare/aliasing.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "memory/array_handle.hpp"
#include "support/internals.hpp"

namespace yoke::detail {
namespace {

struct PlainMemory {
    std::size_t parameter;
    HostMemory memory;

    [[nodiscard]] std::span<std::byte> bytes() const {
        return {static_cast<std::byte*>(memory.data), memory.count * memory.type.size};
    }
};

class ArrayResolver {
public:
    ArrayResolver(LaunchArguments& launch, ArrayList& arrays)
        : launch_(launch), kernel_(*launch.kernel), arrays_(arrays) {}

    void add_array(std::size_t parameter, const AnyArray& array, std::optional<Interval> slice) {
        const ArrayHandle& handle = *Internals::handle(array);
        if (handle.is_released()) refuse(kernel_, parameter, "the array has been released");
        const ArrayPtr& state = handle.state();
        if (slice && (slice->begin > slice->end || !state->all().contains(*slice))) {
            refuse(kernel_, parameter,
                   fmt::format("bytes {} to {} do not fit an array of {}", slice->begin, slice->end,
                               state->size));
        }
        point_at(parameter, state, slice.value_or(state->all()), false);
    }

    /// `array` is on memory that includes it.
    void add_plain(const PlainMemory& plain, const ArrayPtr& array) {
        const std::uint64_t start =
            addresses_of(plain.bytes()).begin - Wraps::addresses(*array).begin;
        const Interval bytes{start, start + plain.bytes().size()};
        LaunchArguments::Use& use = point_at(plain.parameter, array, bytes, plain.memory.read_only);
        use.returned = use.returned.hull(bytes);
    }

    /// Spans that overlap become one array.
    void borrow(std::span<PlainMemory> plains, const std::shared_ptr<HostPool>& pool) {
        std::ranges::sort(plains, {},
                          [](const PlainMemory& p) { return addresses_of(p.bytes()).begin; });
        for (auto first = plains.begin(); first != plains.end();) {
            Interval span = addresses_of(first->bytes());
            auto last = first + 1;
            for (; last != plains.end() && span.overlaps(addresses_of(last->bytes())); ++last)
                span = span.hull(addresses_of(last->bytes()));
            const auto array = std::make_shared<ArrayState>(
                first->memory.type, std::span(first->bytes().data(), span.size()),
                ArrayState::Kind::borrowed, false, pool);
            for (; first != last; ++first) add_plain(*first, array);
        }
    }

private:
    LaunchArguments::Use& point_at(std::size_t parameter, const ArrayPtr& array, Interval bytes,
                                   bool read_only) {
        read_only = read_only || array->read_only;
        const bool is_image = kernel_.parameters[parameter].image.has_value();
        if (array->has_image_objects() && !is_image)
            refuse(kernel_, parameter, "this memory is wrapped as an image; release that first");
        if (read_only && is_image && !kernel_.parameters[parameter].is_const) {
            refuse(kernel_, parameter,
                   "the kernel may write it, but the image wraps const memory, so it is read-only");
        }
        if (read_only && !kernel_.parameters[parameter].is_const) {
            refuse(kernel_, parameter,
                   "the kernel may write it, but the memory is const or a temporary; make the "
                   "pointer const, or pass memory that can take the results");
        }
        const auto index =
            static_cast<std::size_t>(std::ranges::find(arrays_, array) - arrays_.begin());
        if (index == arrays_.size()) {
            arrays_.emplace_back(array);
            launch_.uses.push_back({static_cast<const ArrayShape&>(*array)});
        }
        launch_.slots[parameter] = LaunchArguments::Pointer{index, bytes, read_only};
        LaunchArguments::Use& use = launch_.uses[index];
        use.is_image_argument |= is_image;
        use.may_touch |= kernel_.accesses[parameter].touches;
        use.may_write |= kernel_.accesses[parameter].writes && !read_only;
        return use;
    }

    LaunchArguments& launch_;
    const KernelState& kernel_;
    ArrayList& arrays_;
};

}  // namespace

ArrayList resolve_arrays(const BoundLaunch& launch, const Wraps& wraps,
                         const std::shared_ptr<HostPool>& pool, LaunchArguments& arguments) {
    arguments.kernel = launch.kernel;
    arguments.range = launch.range;
    arguments.overlapped = launch.overlapped;
    arguments.is_lenient = launch.is_lenient;
    arguments.is_timed = launch.is_timed;
    ArrayList arrays;
    ArrayResolver resolver(arguments, arrays);
    InlineVector<PlainMemory, 8> plains;
    for (std::size_t i = 0; i < launch.bindings.size(); ++i) {
        const auto* argument = std::get_if<ArrayArgument>(&launch.bindings[i]);
        if (argument == nullptr) {
            arguments.slots.emplace_back(std::get<KernelArgument>(launch.bindings[i]));
            continue;
        }
        arguments.slots.emplace_back(LaunchArguments::Pointer{});
        if (argument->declaration.kind != Declaration::Kind::none) {
            arguments.declarations.resize(launch.bindings.size());
            arguments.declarations[i] = argument->declaration;
        }
        if (const auto* array = std::get_if<AnyArray>(&argument->memory)) {
            resolver.add_array(i, *array, argument->slice);
            continue;
        }
        const PlainMemory plain{i, std::get<HostMemory>(argument->memory)};
        const ArrayPtr wrap = wraps.overlapping(plain.bytes());
        if (!wrap) {
            plains.push_back(plain);
        } else if (Wraps::addresses(*wrap).contains(addresses_of(plain.bytes()))) {
            resolver.add_plain(plain, wrap);
        } else {
            refuse(*launch.kernel, i,
                   "only a part of this memory is wrapped; wrap all of it, or none");
        }
    }
    resolver.borrow(plains, pool);
    return arrays;
}

}  // namespace yoke::detail
