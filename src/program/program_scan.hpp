#pragma once

#include <cstdint>
#include <functional>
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
/// It works from each device's preprocessed text. That may take a build to get, so the source is
/// tried first wherever an answer that holds for all its branches will do.
///
/// `usable` says, by device, whether the kernel may run there.
class ProgramScan {
public:
    explicit ProgramScan(DeviceTexts& texts);

    /// The text with all its branches.
    [[nodiscard]] const ParsedText& source() const { return source_->parsed; }
    /// With only the device's branches, and with macros expanded. It is the source if the device
    /// does not tell.
    [[nodiscard]] const ParsedText& preprocessed(std::size_t device);

    /// Gives `attempt` the texts that a variant can be made of, the cheapest first, until it
    /// returns true.
    bool try_texts(std::size_t device, const std::function<bool(const ParsedText&)>& attempt);
    /// Whether each of the devices has such a text that passes the test.
    [[nodiscard]] bool has_texts(const std::vector<bool>& usable,
                                 const std::function<bool(const ParsedText&)>& test);

    [[nodiscard]] PreludeClashes clashes(const std::vector<bool>& usable);
    /// By device. They mean nothing for those that are not usable.
    [[nodiscard]] std::vector<Semantics> semantics(std::string_view kernel,
                                                   const std::vector<bool>& usable);

    // These stand in for the analyser.
    [[nodiscard]] KernelFeatures features(std::string_view kernel, const std::vector<bool>& usable);
    /// See declared_private_bytes().
    [[nodiscard]] std::uint64_t private_bytes(std::string_view kernel,
                                              const std::vector<bool>& usable);
    /// See ConstScan.
    [[nodiscard]] bool only_reads(std::string_view kernel, const Parameter& parameter,
                                  const std::vector<bool>& usable);

private:
    /// Each scan is made when it is first needed.
    struct Text {
        explicit Text(std::string_view text) : parsed(text), clashes(prelude_clashes(parsed)) {}

        const ParsedText parsed;
        const PreludeClashes clashes;
        std::optional<FeatureScan> features;
        std::optional<SemanticsScan> semantics;
        std::optional<ConstScan> reads;
    };

    [[nodiscard]] Text& scans_of(std::string text);
    /// These two take the lock.
    [[nodiscard]] Text& text_on(std::size_t device);
    [[nodiscard]] std::set<Text*> texts_on(const std::vector<bool>& usable);
    [[nodiscard]] KernelFeatures features_in(Text& text, std::string_view kernel);
    /// Whether a prelude does to the source what it does to each device's text.
    [[nodiscard]] bool source_takes_prelude() const;

    DeviceTexts* texts_;
    std::mutex mutex_;  ///< Guards what follows.
    std::map<std::string, std::optional<Text>> by_contents_;
    std::map<const std::string*, Text*> by_branches_;  ///< By the address of a device's text.
    Text* const source_;
};

}  // namespace yoke::detail
