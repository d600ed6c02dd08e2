#include "program/device_texts.hpp"

#include <utility>

#include <yoke/error.hpp>

namespace yoke::detail {

DeviceTexts::DeviceTexts(Source source, std::vector<std::shared_ptr<Backend>> backends,
                         const BinaryCache& cache)
    : source_(std::move(source)),
      backends_(std::move(backends)),
      cache_(&cache),
      branches_(source_.text),
      may_differ_(branches_.may_differ()) {
    for (const auto& backend : backends_) answers_.try_emplace(backend->driver().build_identity);
}

const std::string* DeviceTexts::of(std::size_t device) {
    if (!branches_.has_conditionals()) return &source_.text;
    Backend& backend = *backends_[device];
    Answer& answer = answers_.at(backend.driver().build_identity);
    std::call_once(answer.asked, [&] {
        answer.text = ask(backend);
        answer.is_given = true;
    });
    return answer.text ? &*answer.text : nullptr;
}

bool DeviceTexts::has_answered(std::size_t device) const {
    return !branches_.has_conditionals() ||
           answers_.at(backends_[device]->driver().build_identity).is_given;
}

std::optional<std::string> DeviceTexts::ask(Backend& backend) const {
    if (!branches_.can_probe()) return std::nullopt;
    const std::string key = BinaryCache::key(
        {"branches 2", backend.driver().build_identity, source_.flags, source_.text});
    if (auto known = cache_->load(key)) return known;
    try {
        std::string text = branches_.resolved(
            Branches::taken_by(*backend.build(branches_.probe(), without_warnings(source_.flags))));
        (void)cache_->store(key, text);
        return text;
    } catch (const Error&) {
        return std::nullopt;
    }
}

}  // namespace yoke::detail
