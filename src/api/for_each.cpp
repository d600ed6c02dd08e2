#include <yoke/for_each.hpp>

#include <algorithm>
#include <bit>
#include <cstring>

#include <fmt/core.h>

#include <yoke/error.hpp>

#include "memory/array_handle.hpp"
#include "memory/combine.hpp"
#include "runtime/api_scope.hpp"
#include "runtime/launching.hpp"
#include "support/internals.hpp"
#include "support/scalar.hpp"
#include "typed/path_check.hpp"
#include "typed/traced_kernels.hpp"
#include "typed/watched_trace.hpp"

namespace yoke::detail {
namespace {

std::uint64_t count_items(std::span<const Operand> operands) {
    const auto first =
        std::ranges::find_if(operands, [](const Operand& o) { return o.count.has_value(); });
    if (first == operands.end())
        throw ArgumentError(
            "nothing tells how many items there are; give an array, or indices(count)");
    for (const Operand& operand : operands) {
        if (!operand.count || operand.count == first->count) continue;
        throw ArgumentError(
            fmt::format("argument {} has {} elements, but argument {} has {}; to read one whole, "
                        "give table() of it",
                        first - operands.begin() + 1, *first->count, &operand - operands.data() + 1,
                        *operand.count));
    }
    return *first->count;
}

/// Where an operand's elements lie.
struct OperandExtent {
    const ArrayHandle* array = nullptr;  ///< The whole one. Null for other memory.
    Interval bytes;                      ///< Of the array, or else addresses.
    ElementType type;
};

OperandExtent extent_of(const Operand& operand) {
    if (const auto* array = std::get_if<AnyArray>(&Internals::value(operand.argument))) {
        const ArrayHandle* handle = Internals::handle(*array).get();
        if (handle == nullptr) return {};  // Binding refuses it.
        const Interval all =
            operand.count ? Interval{0, *operand.count * handle->type().size} : Interval::all();
        return {&handle->owner(), handle->slice().value_or(all), handle->type()};
    }
    const auto& memory = std::get<HostMemory>(Internals::value(operand.argument));
    return {nullptr,
            addresses_of({static_cast<std::byte*>(memory.data), memory.count * memory.type.size}),
            memory.type};
}

/// Items would see each other's results, or not, by chance.
void refuse_races(std::span<const Operand> operands, const std::vector<bool>& writes) {
    using Kind = Operand::Kind;
    for (std::size_t w = 0; w < operands.size(); ++w) {
        for (std::size_t o = 0; o < operands.size() && writes[w]; ++o) {
            const Kind kind = operands[o].kind;
            if (o == w || (kind != Kind::table && kind != Kind::elements)) continue;
            const OperandExtent written = extent_of(operands[w]);
            const OperandExtent other = extent_of(operands[o]);
            if (written.array != other.array || !written.bytes.overlaps(other.bytes)) continue;
            if (kind == Kind::elements && written.bytes == other.bytes) {
                if (written.array == nullptr || written.type == other.type) continue;
                // A compiler may reorder accesses that take the same bytes for unlike types.
                throw ArgumentError(
                    fmt::format("the lambda writes argument {}, which it also takes as another "
                                "type in argument {}; write to another array",
                                w + 1, o + 1));
            }
            throw ArgumentError(fmt::format(
                "the lambda writes argument {}, whose elements other items may use as argument {}; "
                "write to another array",
                w + 1, o + 1));
        }
    }
}

/// Binds a call's arguments to its kernel.
class TracedLaunch {
public:
    TracedLaunch(const Runtime& runtime, const TracedCall& call) : core_(Internals::core(runtime)) {
        Recorder recorder;
        trace_and_watch(call, recorder);
        const auto& constants = recorder.tape().constants;
        kernel_ = TracedKernels::of(core_).kernel_for(core_, call, recorder.tape());
        const KernelText& text = kernel_->text;
        refuse_races(call.operands, text.writes);
        bindings_.reserve(kernel_->state->parameters.size());
        for (std::size_t o = 0; o < call.operands.size(); ++o) {
            Operand& operand = call.operands[o];
            if (operand.kind == Operand::Kind::indices) continue;
            Internals::declaration(operand.argument) = text.footprints[o];
            add(operand.argument);
        }
        for (const auto [constant, type] : text.varying) {
            const auto* bytes = reinterpret_cast<const std::byte*>(&constants[constant]);
            static_assert(std::endian::native == std::endian::little);
            bindings_.emplace_back(KernelArgument(
                Bytes(bytes, bytes + (type == boolean ? 1 : ElementType::of(type).size))));
        }
    }

    [[nodiscard]] Scalar result() const { return result_type(kernel_->tape); }

    void add(const Argument& argument) {
        const std::size_t parameter = bindings_.size();
        bind_argument(*core_.host_pool, *kernel_->state, parameter, argument,
                      bindings_.emplace_back());
    }

    JobPtr launch(const Range& range) {
        return launch_kernel(core_,
                             {kernel_->state, range, std::move(bindings_), kernel_->allowed});
    }

private:
    Core& core_;
    std::shared_ptr<const TracedKernel> kernel_;
    std::vector<Binding> bindings_;
};

}  // namespace

Event run_traced(const Runtime& runtime, const TracedCall& call) {
    const ApiScope scope;
    const Range range(count_items(call.operands));
    return Internals::event(Internals::shared_core(runtime),
                            TracedLaunch(runtime, call).launch(range));
}

void reduce_traced(const Runtime& runtime, const TracedCall& call, void* result) {
    const ApiScope scope;
    const std::uint64_t count = count_items(call.operands);
    const std::uint64_t groups = divide_up(count, reduction_block);
    TracedLaunch launch(runtime, call);
    visit_number(launch.result(), [&]<class T>(T) {
        std::vector<T> totals(groups);
        launch.add(count);
        launch.add(overwrite(per_group(totals)));
        launch.launch(Range(groups * reduction_group).group(reduction_group));
        const Reduction op = *call.reduction;
        // A sum's identity is -0, and nobody expects that of an empty one.
        const T total = groups > 0 ? combine_all<T>(op, totals)
                                   : combine<T>(Reduction::sum, identity_of<T>(op), 0);
        std::memcpy(result, &total, sizeof(T));
    });
}

std::string print_traced(const TracedCall& call) {
    Recorder recorder;
    trace_and_watch(call, recorder);
    const Tape& tape = recorder.tape();
    std::string source = write_kernel(tape, call, std::vector<bool>(tape.constants.size())).source;
    require_same_on_all_paths(call, tape);
    return source;
}

}  // namespace yoke::detail
