#include "program/program_scan.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "program/private_arrays.hpp"

namespace yoke::detail {

ProgramScan::ProgramScan(DeviceTexts& texts)
    : texts_(&texts), source_(&scans_of(texts.source().text)) {}

ProgramScan::Text& ProgramScan::scans_of(const std::string& text) {
    Text*& known = by_address_[&text];
    if (known == nullptr) known = &by_contents_.try_emplace(text, text).first->second;
    return *known;
}

std::set<ProgramScan::Text*> ProgramScan::texts_on(const std::vector<bool>& usable) {
    std::set<Text*> all;
    for (std::size_t d = 0; d < usable.size(); ++d) {
        if (!usable[d]) continue;
        const std::string* const text = texts_->of(d);
        all.insert(text != nullptr ? &scans_of(*text) : source_);
    }
    return all;
}

KernelFeatures ProgramScan::features_in(Text& text, std::string_view kernel) const {
    if (!text.features) text.features.emplace(text.parsed, source());
    return text.features->of(kernel);
}

KernelFeatures ProgramScan::features(std::string_view kernel, const std::vector<bool>& usable) {
    const std::lock_guard lock(mutex_);
    KernelFeatures features = features_in(*source_, kernel);
    if (!features.uncorrectable_range) return features;
    // Portable programs keep such code in branches that most compilers skip.
    features.uncorrectable_range = features.uncorrectable_ids = features.groups = false;
    for (Text* const text : texts_on(usable)) {
        const KernelFeatures there = features_in(*text, kernel);
        features.uncorrectable_range |= there.uncorrectable_range;
        features.uncorrectable_ids |= there.uncorrectable_ids;
        features.groups |= there.groups;
    }
    return features;
}

std::vector<Semantics> ProgramScan::semantics(std::string_view kernel,
                                              const std::vector<bool>& usable) {
    const std::lock_guard lock(mutex_);
    const auto& backends = texts_->backends();
    std::vector<Semantics> all(backends.size());
    std::map<const Text*, ReachedCode> by_text;
    std::map<std::pair<std::string, std::set<std::size_t>>, std::size_t> numbers;
    for (std::size_t d = 0; d < backends.size(); ++d) {
        const std::string* own = nullptr;
        if (usable[d]) own = texts_->may_differ() ? texts_->of(d) : &texts_->source().text;
        if (own == nullptr) {
            all[d].code = fmt::format("unknown {};", d);
            continue;
        }
        Text& text = scans_of(*own);
        if (!text.semantics) text.semantics.emplace(text.parsed, texts_->source().flags);
        const auto [entry, is_new] = by_text.try_emplace(&text);
        if (is_new) entry->second = text.semantics->of(kernel);
        const ReachedCode& code = entry->second;
        const auto number = numbers.try_emplace({code.shared_digest, code.offsets}, numbers.size());
        all[d].code = fmt::format("{};", number.first->second);
        if (code.uses_doubles) all[d].doubles = backends[d]->info().has_double ? "yes;" : "no;";
        if (code.uses_driver_macros) all[d].driver = backends[d]->driver().driver_identity;
        all[d].address_bits = std::to_string(backends[d]->driver().address_bits);
        all[d].sub_groups = code.uses_sub_groups;
    }
    return all;
}

std::uint64_t ProgramScan::private_bytes(std::string_view kernel, const std::vector<bool>& usable) {
    if (declared_private_bytes(source(), kernel) == 0) return 0;
    const std::lock_guard lock(mutex_);
    std::uint64_t bytes = 0;
    for (const Text* const text : texts_on(usable))
        bytes = std::max(bytes, declared_private_bytes(text->parsed, kernel));
    return bytes;
}

bool ProgramScan::only_reads(std::string_view kernel, const Parameter& parameter) {
    const std::lock_guard lock(mutex_);
    if (!const_scan_) const_scan_.emplace(source().text);
    return const_scan_->only_reads(kernel, parameter);
}

}  // namespace yoke::detail
