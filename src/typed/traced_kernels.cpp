#include "typed/traced_kernels.hpp"

#include <algorithm>
#include <utility>

#include "program/source.hpp"
#include "runtime/core.hpp"
#include "typed/path_check.hpp"

namespace yoke::detail {
namespace {

/// Every device takes 1,024 bytes of arguments, and a divided launch needs some of its own.
constexpr std::size_t max_varying = 64;

std::uint64_t hash_of(const Tape& tape) {
    std::uint64_t hash = 0;
    for (const Tape::Record& record : tape.records) {
        const std::uint64_t shape =
            static_cast<std::uint64_t>(record.op) << 56 ^ std::uint64_t{record.a} << 28 ^ record.b;
        hash = 31 * hash + (shape ^ reinterpret_cast<std::uintptr_t>(record.detail));
    }
    return hash;
}

bool serves(const TracedKernel& kernel, const Tape& tape) {
    for (std::size_t c = 0; c < tape.constants.size(); ++c) {
        if (tape.constants[c] != kernel.tape.constants[c] && !kernel.varies[c]) return false;
    }
    return true;
}

/// Sizes always vary. If the earlier kernel had other constants vary already, more are likely to
/// follow, so all do.
std::vector<bool> choose_varying(const Tape& tape, const TracedKernel* earlier) {
    std::vector<bool> sizes(tape.constants.size());
    for (const Tape::Record& record : tape.records) {
        if (record.op == Action::size) sizes[record.b] = true;
    }
    if (earlier == nullptr) return sizes;
    if (earlier->varies != sizes && sizes.size() <= max_varying)
        return std::vector<bool>(sizes.size(), true);
    std::vector<bool> varies = earlier->varies;
    for (std::size_t c = 0; c < varies.size(); ++c)
        varies[c] = varies[c] || tape.constants[c] != earlier->tape.constants[c];
    return std::cmp_less_equal(std::ranges::count(varies, true), max_varying) ? varies : sizes;
}

}  // namespace

TracedKernels& TracedKernels::of(Core& core) {
    const auto guard = core.scheduler.lock();
    if (!core.traced) core.traced = std::make_shared<TracedKernels>();
    return *core.traced;
}

std::shared_ptr<const TracedKernel> TracedKernels::kernel_for(Core& core, const TracedCall& call,
                                                              const Tape& tape) {
    const Key key{call.identity, call.reduction, hash_of(tape)};
    std::unique_lock lock(mutex_);
    const auto* found = kernels_.find(key);
    auto earlier = found != nullptr && (*found)->tape.records == tape.records ? *found : nullptr;
    lock.unlock();
    if (earlier && serves(*earlier, tape)) return earlier;

    const auto kernel = std::make_shared<TracedKernel>();
    kernel->tape = tape;
    kernel->varies = choose_varying(tape, earlier.get());
    kernel->text = write_kernel(kernel->tape, call, kernel->varies);
    require_same_on_all_paths(call, kernel->tape);
    // PoCL prints a count of its warnings, which are of no use here.
    const auto program = std::make_shared<ProgramState>(
        source_from_text(kernel->text.source, {.flags = "-w", .exact_rounding = true}),
        core.backends, core.compiler, core.analyser_client);
    kernel->state = {program, &program->kernel(kernel->text.name)};
    kernel->allowed.assign(core.devices.size(), true);
    lock.lock();
    kernels_.put(key, kernel);
    return kernel;
}

}  // namespace yoke::detail
