#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "device/backend.hpp"
#include "infer/summary.hpp"
#include "program/binary_cache.hpp"
#include "program/source.hpp"
#include "support/log.hpp"

namespace yoke::detail {

/// What is known of one kernel from its source.
struct KernelAnalysis {
    /// One for each way in which the devices preprocess it. None if the analysis failed.
    std::vector<KernelSummary> readings;
    std::string failure;
};

/// What is known of a program from its source.
struct ProgramAnalysis {
    std::vector<Summary> readings;
    std::string failure;

    [[nodiscard]] KernelAnalysis kernel(std::string_view name, std::size_t parameters) const;
};

/// Summarises programs through the cache. It never throws: a failure is only a lack of knowledge.
/// Any thread may use it.
class Analyst {
public:
    /// See Options::analyser.
    Analyst(const std::optional<std::filesystem::path>& analyser, std::filesystem::path cache_dir,
            const Log& log);

    [[nodiscard]] ProgramAnalysis analyse(
        const Source& source, const std::vector<std::shared_ptr<Backend>>& backends) const;

private:
    [[nodiscard]] std::string as_device_reads_it(const Source& source, Backend& backend) const;
    [[nodiscard]] Summary summarise(const Source& source, const std::string& text) const;

    bool off_;
    std::filesystem::path analyser_;
    BinaryCache cache_;
    const Log* log_;
};

}  // namespace yoke::detail
