#include "infer/analysis.hpp"

#include <algorithm>
#include <exception>
#include <map>
#include <set>

#include <fmt/core.h>

#include <yoke/error.hpp>

#include "infer/analyser.hpp"

namespace yoke::detail {
namespace {

constexpr std::chrono::seconds timeout(20);

/// Changes when the analyser is replaced.
std::string identity_of(const std::filesystem::path& analyser) {
    std::error_code ignored;
    return fmt::format(
        "{} {} {}", summary_version, std::filesystem::file_size(analyser, ignored),
        std::filesystem::last_write_time(analyser, ignored).time_since_epoch().count());
}

}  // namespace

KernelAnalysis ProgramAnalysis::kernel(std::string_view name, std::size_t parameters,
                                       const std::vector<bool>& usable) const {
    if (!failure.empty()) return {{}, failure};
    std::set<std::size_t> wanted;
    for (std::size_t d = 0; d < variant_of.size(); ++d) {
        if (!usable[d]) continue;
        if (!variant_of[d])
            return {{},
                    "a device has 32-bit addresses, or does not tell which branches of the #ifs it "
                    "takes"};
        wanted.insert(*variant_of[d]);
    }
    KernelAnalysis analysis{{}, {}, MemoryNeeds{}};
    analysis.code_digests.resize(variant_of.size());
    for (std::size_t r = 0; r < variants.size(); ++r) {
        if (!variant_of.empty() && !wanted.contains(r)) continue;
        const Summary& variant = variants[r];
        if (!variant.failure.empty()) return {{}, "the analyser stopped at " + variant.failure};
        const auto found = variant.kernels.find(name);
        if (found == variant.kernels.end() || found->second.parameter_count != parameters) {
            return {{}, "the analyser does not see the kernel that the devices do"};
        }
        const KernelSummary& summary = found->second;
        if (!summary.failure.empty())
            analysis.failure = "the analyser stopped at " + summary.failure;
        analysis.memory->alignment = std::max(analysis.memory->alignment, summary.memory.alignment);
        analysis.memory->copied_bytes =
            std::max(analysis.memory->copied_bytes, summary.memory.copied_bytes);
        analysis.memory->private_bytes =
            std::max(analysis.memory->private_bytes, summary.memory.private_bytes);
        analysis.uses.add(summary.uses);
        const std::string& digest = summary.uses.code_digest;
        if (digest.empty() || std::ranges::count(analysis.code_digests, digest) == 0)
            analysis.variants.push_back(summary);
        for (std::size_t d = 0; d < variant_of.size(); ++d) {
            if (variant_of[d] == r) analysis.code_digests[d] = digest;
        }
    }
    if (!analysis.failure.empty()) analysis.variants.clear();
    return analysis;
}

AnalyserClient::AnalyserClient(const std::optional<std::filesystem::path>& analyser,
                               std::filesystem::path cache_dir, const Log& log)
    : off_(analyser == "off"),
      analyser_(analyser ? *analyser : find_analyser()),
      cache_(std::move(cache_dir)),
      log_(&log) {}

Summary AnalyserClient::summarise(const Source& source, const std::string& text,
                                  bool with_digests) const {
    const std::string flags =
        with_digests ? fmt::format("{} {}", source.flags, code_digest_flag) : source.flags;
    const std::string key = BinaryCache::key({"summary", identity_of(analyser_), flags, text});
    if (const auto known = cache_.load(key)) return parse_summary(*known);
    Summary summary = run_analyser(analyser_, text, flags, timeout);
    (*log_)(LogLevel::info, "analysed {}", source.name);
    (void)cache_.store(key, serialise(summary));
    return summary;
}

PackingRewrite AnalyserClient::packing_rewrite() const {
    return [this](std::string_view text, std::string_view flags, std::string_view kernel,
                  std::uint64_t parameters) {
        const std::string all = fmt::format("{} {}{}:{}", flags, packing_flag, kernel, parameters);
        const std::string key = BinaryCache::key({"packed", identity_of(analyser_), all, text});
        std::optional<std::string> answer = cache_.load(key);
        try {
            if (!answer) {
                answer = analyser_output(analyser_, text, all, timeout);
                (void)cache_.store(key, *answer);
            }
        } catch (const Error& error) {
            throw BuildError(error.what());
        }
        if (!answer->starts_with(packing_refusal)) return *std::move(answer);
        throw BuildError(
            answer->substr(packing_refusal.size(), answer->find('\n') - packing_refusal.size()));
    };
}

ProgramAnalysis AnalyserClient::analyse(DeviceTexts& texts) const {
    if (texts.source().is_opaque()) return {{}, std::string(opaque_reason)};
    if (off_) return {{}, "the analyser is turned off"};
    if (analyser_.empty()) return {{}, "the analyser is not installed"};
    try {
        ProgramAnalysis analysis;
        std::map<std::string_view, std::size_t> indices;  // By text.
        std::vector<const std::string*> distinct;
        for (std::size_t d = 0; d < texts.backends().size(); ++d) {
            std::optional<std::size_t>& index = analysis.variant_of.emplace_back();
            if (texts.backends()[d]->driver().address_bits != 64) continue;
            const std::string* const text = texts.may_differ() ? texts.of(d) : &texts.source().text;
            if (text == nullptr) continue;
            const auto [entry, is_new] = indices.try_emplace(*text, indices.size());
            if (is_new) distinct.push_back(text);
            index = entry->second;
        }
        for (const std::string* const text : distinct)
            analysis.variants.push_back(summarise(texts.source(), *text, distinct.size() > 1));
        return analysis;
    } catch (const std::exception& error) {
        std::string failure =
            fmt::format("the analyser ({}) failed: {}", analyser_.string(), error.what());
        (*log_)(LogLevel::warning, "{}", failure);
        return {{}, std::move(failure)};
    }
}

}  // namespace yoke::detail
