#include "contenders/yoke_rows.hpp"

#include <utility>

namespace yoke::bench {

YokeOnVectors::YokeOnVectors(Runtime runtime, const RowJob& job)
    : RowContender(job), runtime_(std::move(runtime)), call_(runtime_, job.call) {}

Subject YokeOnVectors::subject() {
    return {[this](Check check) { return play(check); }, runtime_, call_.kernel()};
}

void YokeOnVectors::compute() {
    launch(Arguments(vectors().begin(), vectors().end()));
}

void YokeOnVectors::launch(const Arguments& arrays) const {
    call_.launch(job().declare(arrays));
}

YokeOnWraps::YokeOnWraps(const Runtime& runtime, const RowJob& job) : YokeOnVectors(runtime, job) {
    for (std::vector<float>& values : vectors()) arrays_.push_back(runtime.wrap(values));
}

void YokeOnWraps::compute() {
    launch(Arguments(arrays_.begin(), arrays_.end()));
    const View<const float> fetched = arrays_.back().read();
}

void YokeOnWraps::edit(std::size_t array, const Edit& change) {
    const View<float> view = arrays_[array].write();
    change(view);
}

void YokeOnWraps::inspect(const Inspect& look) {
    std::vector<View<const float>> views;
    views.reserve(arrays_.size());
    for (const Array<float>& array : arrays_) views.push_back(array.read());
    look(Contents(views.begin(), views.end()));
}

}  // namespace yoke::bench
