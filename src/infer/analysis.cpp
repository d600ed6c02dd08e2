#include "infer/analysis.hpp"

#include <exception>
#include <set>

#include <fmt/core.h>

#include <yoke/error.hpp>

#include "infer/analyser.hpp"
#include "infer/branches.hpp"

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

KernelAnalysis ProgramAnalysis::kernel(std::string_view name, std::size_t parameters) const {
    KernelAnalysis analysis{{}, failure};
    for (const Summary& reading : readings) {
        if (!reading.failure.empty()) return {{}, "the analyser stopped at " + reading.failure};
        const auto found = reading.kernels.find(name);
        if (found != reading.kernels.end() && !found->second.failure.empty()) {
            return {{}, "the analyser stopped at " + found->second.failure};
        }
        if (found == reading.kernels.end() || found->second.parameter_count != parameters) {
            return {{}, "the analyser does not see the kernel that the devices do"};
        }
        analysis.readings.push_back(found->second);
    }
    return analysis;
}

Analyst::Analyst(const std::optional<std::filesystem::path>& analyser,
                 std::filesystem::path cache_dir, const Log& log)
    : off_(analyser == "off"),
      analyser_(analyser ? *analyser : find_analyser()),
      cache_(std::move(cache_dir)),
      log_(&log) {}

std::string Analyst::as_device_reads_it(const Source& source, Backend& backend) const {
    const std::string key = BinaryCache::key(
        {"branches 1", backend.behaviour().build_identity, source.flags, source.text});
    if (auto known = cache_.load(key)) return std::move(*known);
    const Branches branches(source.text);
    std::string text =
        branches.forced(Branches::taken_by(*backend.build(branches.probe(), source.flags)));
    (void)cache_.store(key, text);
    return text;
}

Summary Analyst::summarise(const Source& source, const std::string& text) const {
    const std::string key =
        BinaryCache::key({"summary", identity_of(analyser_), source.flags, text});
    if (const auto known = cache_.load(key)) return parse_summary(*known);
    Summary summary = run_analyser(analyser_, text, source.flags, timeout);
    (*log_)(LogLevel::info, "analysed {}", source.name);
    (void)cache_.store(key, serialise(summary));
    return summary;
}

ProgramAnalysis Analyst::analyse(const Source& source,
                                 const std::vector<std::shared_ptr<Backend>>& backends) const {
    if (off_) return {{}, "the analyser is turned off"};
    if (analyser_.empty()) return {{}, "the analyser is not installed"};
    try {
        std::set<std::string> texts;
        const bool may_differ = Branches(source.text).may_differ();
        for (const auto& backend : backends) {
            if (backend->behaviour().address_bits != 64)
                return {{}, "the analyser is for 64-bit devices"};
            texts.insert(may_differ ? as_device_reads_it(source, *backend) : source.text);
        }
        ProgramAnalysis analysis;
        for (const std::string& text : texts) analysis.readings.push_back(summarise(source, text));
        return analysis;
    } catch (const std::exception& error) {
        std::string failure =
            fmt::format("the analyser ({}) failed: {}", analyser_.string(), error.what());
        (*log_)(LogLevel::warning, "{}", failure);
        return {{}, std::move(failure)};
    }
}

}  // namespace yoke::detail
