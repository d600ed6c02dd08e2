#include "contenders/yoke_rows.hpp"

namespace yoke::bench {

YokeOnVectors::YokeOnVectors(const Runtime& runtime, const RowJob& job, Footprints footprints)
    : RowContender(job), runtime_(runtime), call_(runtime_, job.call), footprints_(footprints) {}

Subject YokeOnVectors::subject() {
    return {[this](Check check) { return run_round(check); }, runtime_, call_.kernel()};
}

void YokeOnVectors::compute() {
    launch(Arguments(vectors().begin(), vectors().end()));
}

void YokeOnVectors::launch(const Arguments& arrays) const {
    call_.launch(footprints_ == Footprints::declared ? job().declare(arrays) : arrays);
}

YokeOnWraps::YokeOnWraps(const Runtime& runtime, const RowJob& job, Footprints footprints)
    : YokeOnVectors(runtime, job, footprints) {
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
