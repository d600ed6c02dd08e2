#include <yoke/fl/runner.hpp>

#include <algorithm>
#include <array>
#include <iterator>
#include <map>

#include <fmt/core.h>

#include "fl/assets/assets.hpp"
#include "fl/language/kernel_files.hpp"
#include "fl/run/interpreter.hpp"
#include "fl/run/outcome.hpp"
#include "support/float_mode.hpp"
#include "support/fork.hpp"
#include "support/text.hpp"

namespace yoke::fl {
namespace detail {

class RunnerState {
public:
    struct HostCheck {
        std::string name;
        Runner::Check check;
        int priority = 0;
    };

    RunnerState(const Runtime& runtime, RunnerOptions given)
        : options(std::move(given)),
          kernel_runner(std::make_shared<KernelRunner>(runtime, options.on_kernel)),
          kernels(runtime) {}

    /// `borrowed` is the input's storage if that is on the caller's array. The outcome keeps no
    /// handle to that array, since the caller may change it before asking for a named texture.
    [[nodiscard]] std::shared_ptr<Outcome> run(
        const std::shared_ptr<const Program>& program, Size size, Texture input, std::uint32_t seed,
        const std::shared_ptr<Storage>& borrowed = {}) const {
        auto outcome =
            std::make_shared<Outcome>(program, GraphBuilder(kernel_runner, size, options.fuse));
        const RunStatus status =
            interpret(*program, kernels, outcome->builder, std::move(input), seed, options.print);
        outcome->instance = status.instance;

        const auto needs_input = [&](const TexturePtr& texture) {
            return texture != status.active &&
                   std::ranges::count(nodes_of(*texture), borrowed, &Node::storage) > 0;
        };
        const bool keeps_input =
            borrowed && std::ranges::any_of(status.instance->textures(), needs_input);
        const StoragePtr pixels =
            kernel_runner->compute(*status.active, rgba, size, keeps_input ? borrowed : nullptr);
        pixels->is_shared = true;
        outcome->pixels = pixels->bytes;
        if (borrowed) *status.active = texture_on(pixels, rgba);
        if (borrowed && !keeps_input) borrowed->bytes = {};
        return outcome;
    }

    const RunnerOptions options;
    const std::shared_ptr<KernelRunner> kernel_runner;
    Kernels kernels;

    std::mutex mutex;               ///< Guards the checks.
    std::vector<HostCheck> checks;  ///< In the order in which they run.
};

namespace {

void require_runnable(std::vector<Diagnostic> diagnostics, const Program& program, Size size) {
    std::erase_if(diagnostics, std::mem_fn(&Diagnostic::is_warning));
    if (diagnostics.empty() && !program.main)
        diagnostics.push_back(
            {{program.file, 0, 0, {}}, "it has no function 'Main', so it cannot be run"});
    if (!diagnostics.empty()) throw ScriptError(std::move(diagnostics));
    require_usable(size);
}

void require_bytes(std::size_t bytes, Size size) {
    if (bytes == size.bytes()) return;
    throw ArgumentError(fmt::format("an input of {}x{} pixels has {} bytes, but {} were given",
                                    size.width, size.height, size.bytes(), bytes));
}

std::string describe(const std::vector<Slot>& slots) {
    constexpr std::array kinds{"number", "integer", "buffer", "array"};
    std::vector<std::string> words(slots.size());
    std::ranges::transform(slots, words.begin(), [&](const Slot& slot) {
        return kinds[static_cast<std::size_t>(slot.kind)];
    });
    return yoke::detail::join(words, " ");
}

}  // namespace
}  // namespace detail

Runner::Runner(const Runtime& runtime, RunnerOptions options)
    : state_(yoke::detail::make_fork_safe<detail::RunnerState>(runtime, std::move(options))) {
    // As a shared library, FL has its own copy of this watch.
    yoke::detail::register_fork_handler();
}

void Runner::add_kernels(const std::filesystem::path& path) const {
    state_->kernels.add([&](Library& library) { detail::add_kernel_files(library, path); });
}

void Runner::add_kernel_source(std::string_view text, const std::filesystem::path& name) const {
    state_->kernels.add([&](Library& library) { detail::add_kernel_text(library, text, name); });
}

void Runner::add_check(std::string name, Check check, int priority) const {
    if (!check) throw ArgumentError(fmt::format("check '{}' is empty", name));
    const std::lock_guard lock(state_->mutex);
    auto& checks = state_->checks;
    std::erase_if(checks, [&](const auto& known) { return known.name == name; });
    checks.insert(
        std::ranges::find_if(checks, [&](const auto& known) { return known.priority < priority; }),
        {std::move(name), std::move(check), priority});
}

void Runner::remove_check(std::string_view name) const {
    const std::lock_guard lock(state_->mutex);
    std::erase_if(state_->checks, [&](const auto& known) { return known.name == name; });
}

std::vector<Diagnostic> Runner::check(const Script& script) const {
    std::vector<Diagnostic> diagnostics = detail::check_program(*script.program_, state_->kernels);
    std::ranges::move(detail::check_image_depths(*script.program_),
                      std::back_inserter(diagnostics));
    for (const Duplicate& duplicate : state_->kernels.duplicates())
        diagnostics.push_back(
            {{duplicate.ignored.file, duplicate.ignored.line, 0, {}}, duplicate.text(), true});
    std::unique_lock lock(state_->mutex);
    const auto checks = state_->checks;
    lock.unlock();
    for (const auto& own : checks)
        std::ranges::move(own.check(script), std::back_inserter(diagnostics));
    return diagnostics;
}

std::vector<InstructionInfo> Runner::instructions() const {
    std::map<std::string, InstructionInfo> by_name;
    for (const auto& [name, arguments] : detail::control_instructions())
        by_name[std::string(name)] = {std::string(name), std::string(arguments)};
    for (const std::string& name : state_->kernels.names()) {
        InstructionInfo info{name, {}, true};
        try {
            info.is_custom = state_->kernels.custom(name) != nullptr;
            std::vector<std::string> forms;
            for (const auto& slots : state_->kernels.forms(name, Dialect::newer))
                forms.push_back(detail::describe(slots));
            if (forms.size() > 1) std::ranges::replace(forms, "", "nothing");
            info.arguments = yoke::detail::join(forms, ", or ");
        } catch (const ArgumentError&) {
            continue;  // A kernel that does not follow FL's convention is no instruction.
        }
        by_name.emplace(name, std::move(info));
    }
    std::vector<InstructionInfo> all;
    all.reserve(by_name.size());
    for (auto& [name, info] : by_name) all.push_back(std::move(info));
    return all;
}

Result Runner::run(const Script& script, Size size, std::uint32_t seed) const {
    yoke::detail::refuse_if_forked();
    const yoke::detail::DefaultFloatMode floats;
    detail::require_runnable(check(script), *script.program_, size);
    return Result(state_->run(script.program_, size, detail::blank_texture(), seed));
}

Result Runner::run(const Script& script, const Image& input, std::uint32_t seed) const {
    yoke::detail::refuse_if_forked();
    const yoke::detail::DefaultFloatMode floats;
    detail::require_runnable(check(script), *script.program_, input.size);
    detail::require_bytes(input.rgba.size(), input.size);
    return Result(state_->run(
        script.program_, input.size,
        detail::texture_on(state_->kernel_runner->upload(input.rgba), detail::rgba), seed));
}

Result Runner::run(const Script& script, Size size, const Array<std::uint8_t>& input,
                   std::uint32_t seed) const {
    yoke::detail::refuse_if_forked();
    const yoke::detail::DefaultFloatMode floats;
    detail::require_runnable(check(script), *script.program_, size);
    detail::require_bytes(input.size(), size);
    const auto storage = std::make_shared<detail::Storage>(detail::Storage{input, true});
    return Result(state_->run(script.program_, size, detail::texture_on(storage, detail::rgba),
                              seed, storage));
}

}  // namespace yoke::fl
