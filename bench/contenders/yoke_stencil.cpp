#include "contenders/yoke_stencil.hpp"

#include <utility>

namespace yoke::bench {

YokeStencil::YokeStencil(const Runtime& runtime, StencilJob job, Footprints footprints)
    : runtime_(runtime),
      job_(std::move(job)),
      call_(runtime_, job_.call()),
      footprints_(footprints),
      current_(runtime_.array(job_.initial_grid())),
      next_(runtime_.array(job_.poisoned_grid())) {}

Subject YokeStencil::subject() {
    return {[this](Check check) { return run_round(check); }, runtime_, call_.kernel()};
}

double YokeStencil::run_round(Check check) {
    return job_.run_round(
        check, [&] { run_steps(); },
        [&](const StencilJob::Inspect& look) { look(current_.read()); });
}

void YokeStencil::run_steps() {
    for (std::size_t step = 0; step < job_.steps(); ++step) {
        call_.launch(footprints_ == Footprints::declared ? job_.declare(current_, next_)
                                                         : std::vector<Argument>{current_, next_});
        std::swap(current_, next_);
    }
    runtime_.wait();
}

}  // namespace yoke::bench
