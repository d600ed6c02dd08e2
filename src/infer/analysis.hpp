#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "infer/summary.hpp"
#include "program/binary_cache.hpp"
#include "program/device_texts.hpp"
#include "program/variant.hpp"
#include "support/log.hpp"

namespace yoke::detail {

/// What is known of one kernel from its source.
struct KernelAnalysis {
    /// One for each preprocessed variant that the devices see. None if the analysis failed.
    std::vector<KernelSummary> variants;
    std::string failure;
    std::optional<MemoryNeeds> memory{};  ///< It may be known even if there is a failure,
    KernelUses uses{};                    ///< and so may this.
    /// By device, or empty: see KernelUses::code_digest.
    std::vector<std::string> code_digests{};
};

/// What is known of a program from its source.
struct ProgramAnalysis {
    std::vector<Summary> variants;
    std::string failure;
    /// By device: the index of its variant, if it has one. Empty if all hold for every device.
    std::vector<std::optional<std::size_t>> variant_of{};

    /// From the variants of the devices that may run the kernel.
    [[nodiscard]] KernelAnalysis kernel(std::string_view name, std::size_t parameters,
                                        const std::vector<bool>& usable) const;
};

/// Summarises programs through the cache. It never throws: a failure is only a lack of knowledge.
/// Any thread may use it.
class AnalyserClient {
public:
    /// See Options::analyser.
    AnalyserClient(const std::optional<std::filesystem::path>& analyser,
                   std::filesystem::path cache_dir, const Log& log);

    [[nodiscard]] ProgramAnalysis analyse(DeviceTexts& texts) const;

    /// It refers to this.
    [[nodiscard]] PackingRewrite packing_rewrite() const;

private:
    [[nodiscard]] Summary summarise(const Source& source, const std::string& text,
                                    bool with_digests) const;

    bool off_;
    std::filesystem::path analyser_;
    BinaryCache cache_;
    const Log* log_;
};

}  // namespace yoke::detail
