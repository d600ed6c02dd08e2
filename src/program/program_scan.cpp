#include "program/program_scan.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "program/expanded_text.hpp"
#include "program/private_arrays.hpp"

namespace yoke::detail {

ProgramScan::ProgramScan(DeviceTexts& texts)
    : texts_(&texts), source_(&scans_of(texts.source().text)) {}

ProgramScan::Text& ProgramScan::scans_of(std::string text) {
    auto& [contents, scans] = *by_contents_.try_emplace(std::move(text)).first;
    return scans ? *scans : scans.emplace(contents);
}

ProgramScan::Text& ProgramScan::text_on(std::size_t device) {
    const std::string* const text = texts_->of(device);
    if (text == nullptr) return *source_;
    const std::lock_guard lock(mutex_);
    Text*& known = by_branches_[text];
    if (known == nullptr) known = &scans_of(expand_macros(*text));
    return *known;
}

std::set<ProgramScan::Text*> ProgramScan::texts_on(const std::vector<bool>& usable) {
    std::set<Text*> all;
    for (std::size_t d = 0; d < usable.size(); ++d) {
        if (usable[d]) all.insert(&text_on(d));
    }
    return all;
}

const ParsedText& ProgramScan::preprocessed(std::size_t device) {
    return text_on(device).parsed;
}

bool ProgramScan::source_takes_prelude() const {
    return !source_->clashes.range && !source_->clashes.symbols;
}

bool ProgramScan::try_texts(std::size_t device,
                            const std::function<bool(const ParsedText&)>& attempt) {
    if (!source_takes_prelude()) return attempt(preprocessed(device));
    const bool is_source_first = !texts_->has_answered(device);
    if (attempt(is_source_first ? source() : preprocessed(device))) return true;
    return &preprocessed(device) != &source() &&
           attempt(is_source_first ? preprocessed(device) : source());
}

bool ProgramScan::has_texts(const std::vector<bool>& usable,
                            const std::function<bool(const ParsedText&)>& test) {
    return (source_takes_prelude() && test(source())) ||
           std::ranges::all_of(texts_on(usable),
                               [&](const Text* text) { return test(text->parsed); });
}

PreludeClashes ProgramScan::clashes(const std::vector<bool>& usable) {
    if (source_takes_prelude()) return source_->clashes;
    PreludeClashes all;
    for (const Text* const text : texts_on(usable)) {
        all.range |= text->clashes.range;
        all.ids |= text->clashes.ids;
        all.symbols |= text->clashes.symbols;
    }
    return all;
}

KernelFeatures ProgramScan::features_in(Text& text, std::string_view kernel) {
    const std::lock_guard lock(mutex_);
    if (!text.features) text.features.emplace(text.parsed);
    return text.features->of(kernel);
}

KernelFeatures ProgramScan::features(std::string_view kernel, const std::vector<bool>& usable) {
    KernelFeatures features = features_in(*source_, kernel);
    if (features.uncorrectable_range || features.program_state) {
        features = {};
        for (Text* const text : texts_on(usable)) features.add(features_in(*text, kernel));
    }
    features.add(clashes(usable));
    return features;
}

std::vector<Semantics> ProgramScan::semantics(std::string_view kernel,
                                              const std::vector<bool>& usable) {
    const auto& backends = texts_->backends();
    std::vector<Semantics> all(backends.size());
    std::map<const Text*, ReachedCode> by_text;
    for (std::size_t d = 0; d < backends.size(); ++d) {
        if (!usable[d] || (texts_->may_differ() && texts_->of(d) == nullptr)) {
            all[d].code = fmt::format("unknown {};", d);
            continue;
        }
        Text& text = texts_->may_differ() ? text_on(d) : *source_;
        const std::lock_guard lock(mutex_);
        if (!text.semantics) text.semantics.emplace(text.parsed, texts_->source().flags);
        const auto [entry, is_new] = by_text.try_emplace(&text);
        if (is_new) entry->second = text.semantics->of(kernel);
        const ReachedCode& code = entry->second;
        all[d].code = code.digest;
        if (code.uses_doubles) all[d].doubles = backends[d]->info().has_double ? "yes;" : "no;";
        if (code.uses_driver_macros) all[d].driver = backends[d]->driver().driver_identity;
        all[d].address_bits = std::to_string(backends[d]->driver().address_bits);
        all[d].sub_groups = code.uses_sub_groups;
    }
    return all;
}

std::uint64_t ProgramScan::private_bytes(std::string_view kernel, const std::vector<bool>& usable) {
    std::uint64_t bytes = 0;
    for (const Text* const text : texts_on(usable))
        bytes = std::max(bytes, declared_private_bytes(text->parsed, kernel));
    return bytes;
}

bool ProgramScan::only_reads(std::string_view kernel, const Parameter& parameter,
                             const std::vector<bool>& usable) {
    return std::ranges::all_of(texts_on(usable), [&](Text* text) {
        const std::lock_guard lock(mutex_);
        if (!text->reads) text->reads.emplace(text->parsed.outline);
        return text->reads->only_reads(kernel, parameter);
    });
}

}  // namespace yoke::detail
