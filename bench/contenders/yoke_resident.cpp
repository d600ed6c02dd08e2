#include "contenders/yoke_resident.hpp"

#include <utility>
#include <variant>

#include "contenders/yoke_call.hpp"

namespace yoke::bench {

YokeLoop::YokeLoop(const Runtime& runtime, const ResidentJob& job)
    : runtime_(runtime), job_(job), range_(to_range(job.sizes, job.group)) {
    const Program program = runtime.compile(job.source);
    for (const Step& step : job.steps) kernels_.push_back(program.kernel(step.kernel));
    for (std::size_t array = 0; array < job.arrays; ++array) {
        arrays_.push_back(runtime.array(job.initial_values(array)));
    }
}

void YokeLoop::run() {
    std::vector<Argument> arguments;
    for (std::size_t round = 0; round < job_.rounds; ++round) {
        for (std::size_t step = 0; step < kernels_.size(); ++step) {
            list_arguments(job_.steps[step], arguments);
            kernels_[step].launch(range_, arguments);
        }
        if (job_.swaps) std::swap(arrays_[0], arrays_[1]);
    }
    runtime_.wait();
}

std::vector<float> YokeLoop::fetch(std::size_t array) {
    return arrays_[array].to_vector();
}

Subject YokeLoop::subject(const ResidentChecker& checker) {
    return {checker.rounds_of(*this), runtime_, kernels_.front()};
}

Sequence YokeLoop::record() const {
    Sequence sequence;
    std::vector<Argument> arguments;
    for (std::size_t step = 0; step < kernels_.size(); ++step) {
        list_arguments(job_.steps[step], arguments);
        sequence.add_launch(kernels_[step], range_, arguments);
    }
    if (job_.swaps) sequence.swap(arrays_[0], arrays_[1]);
    return sequence;
}

// Into a list that is reused, since a call in a user's loop does not allocate one either.
void YokeLoop::list_arguments(const Step& step, std::vector<Argument>& arguments) const {
    arguments.clear();
    for (const std::size_t array : step.arrays) arguments.emplace_back(arrays_[array]);
    for (const auto& scalar : step.scalars) {
        std::visit([&](auto number) { arguments.emplace_back(number); }, scalar);
    }
}

YokeSequence::YokeSequence(const Runtime& runtime, const ResidentJob& job, Folding folding)
    : YokeLoop(runtime, job), sequence_(record()), rounds_(job.rounds) {
    if (folding == Folding::off) sequence_.set_fold(false);
}

void YokeSequence::run() {
    sequence_.run(rounds_).wait();
}

}  // namespace yoke::bench
