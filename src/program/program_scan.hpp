#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "program/const_scan.hpp"
#include "program/device_texts.hpp"
#include "program/kernel_features.hpp"
#include "program/parsed_text.hpp"
#include "program/semantics.hpp"

namespace yoke::detail {

/// What a program's words tell of its kernels. It reads each text once. Any thread may use it.
///
/// `usable` says, by device, whether the kernel may run there.
class ProgramScan {
public:
    explicit ProgramScan(DeviceTexts& texts);

    /// The text with all its branches.
    [[nodiscard]] const ParsedText& source() const { return source_->parsed; }

    [[nodiscard]] KernelFeatures features(std::string_view kernel, const std::vector<bool>& usable);
    /// By device. They mean nothing for those that are not usable.
    [[nodiscard]] std::vector<Semantics> semantics(std::string_view kernel,
                                                   const std::vector<bool>& usable);
    /// See declared_private_bytes().
    [[nodiscard]] std::uint64_t private_bytes(std::string_view kernel,
                                              const std::vector<bool>& usable);
    /// See ConstScan.
    [[nodiscard]] bool only_reads(std::string_view kernel, const Parameter& parameter);

private:
    /// Each scan is made when it is first needed.
    struct Text {
        explicit Text(std::string_view text) : parsed(text) {}

        const ParsedText parsed;
        std::optional<FeatureScan> features;
        std::optional<SemanticsScan> semantics;
    };

    [[nodiscard]] Text& scans_of(const std::string& text);
    /// The program as those devices read it, as far as they tell.
    [[nodiscard]] std::set<Text*> texts_on(const std::vector<bool>& usable);
    [[nodiscard]] KernelFeatures features_in(Text& text, std::string_view kernel) const;

    DeviceTexts* texts_;
    std::mutex mutex_;  ///< Guards what follows.
    std::map<std::string_view, Text> by_contents_;
    std::map<const std::string*, Text*> by_address_;  ///< It spares comparing whole texts.
    std::optional<ConstScan> const_scan_;
    Text* const source_;
};

}  // namespace yoke::detail
