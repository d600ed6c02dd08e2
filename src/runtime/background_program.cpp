#include "runtime/background_program.hpp"

#include <future>

#include "runtime/core.hpp"
#include "runtime/exit_drain.hpp"
#include "support/worker.hpp"

namespace yoke::detail {
namespace {

/// It is never destroyed, and is no runtime's, since a runtime may end with a program on it.
Worker& background_builder() {
    static auto* const only = new Worker;
    return *only;
}

void build_ahead(const std::weak_ptr<BackgroundProgram>& wanted) {
    unless_exiting([&] {
        try {
            if (const auto program = wanted.lock()) (void)program->state();
        } catch (const std::exception&) {
            return;  // Whoever needs the program tries again, and is told.
        }
    });
}

}  // namespace

std::shared_ptr<BackgroundProgram> BackgroundProgram::build(std::shared_ptr<Core> core,
                                                            Source source, std::size_t lead) {
    std::promise<std::shared_ptr<const Build>> built;
    auto program = std::make_shared<BackgroundProgram>(std::move(core), std::move(source),
                                                       LeadBuild{lead, built.get_future()});
    background_builder().post([wanted = std::weak_ptr(program)] { build_ahead(wanted); });
    try {
        const Core& own = *program->core_;
        built.set_value(
            own.compiler.build(own.backends[lead], program->source_, BuildKind::original));
    } catch (...) {
        built.set_exception(std::current_exception());
        throw;
    }
    drain_first_at_exit();
    return program;
}

const std::shared_ptr<ProgramState>& BackgroundProgram::state() {
    const std::lock_guard lock(mutex_);
    if (state_) return state_;
    state_ = std::make_shared<ProgramState>(source_, core_->backends, core_->compiler,
                                            core_->analyser_client, lead_);
    drain_first_at_exit();
    return state_;
}

}  // namespace yoke::detail
