#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace yoke::detail {

/// A runtime's timeline, in Chrome's trace format. Runtimes that name one file share it.
/// Any thread may record.
class Trace {
public:
    using Time = std::chrono::steady_clock::time_point;

    using Devices = std::vector<std::pair<const void*, std::string>>;  ///< Keys, and names.

    struct Span {
        const void* device = nullptr;  ///< Its key, or null for the host.
        std::string row;
        std::string_view category;
        std::string_view name;
        Time start;
        double seconds = 0;
        std::string_view unit{};  ///< Of `amount`, if it has one.
        std::uint64_t amount = 0;
    };

    /// With an empty path it is off. Throws ArgumentError if the file cannot be written.
    Trace(const std::filesystem::path& path, const Devices& devices);
    Trace(const Trace&) = delete;
    Trace& operator=(const Trace&) = delete;
    ~Trace() { save(); }

    [[nodiscard]] bool enabled() const { return file_ != nullptr; }

    void record(const Span& span) const;

    /// Makes the file whole, as far as it goes. False if writing it has failed.
    bool save() const;

private:
    class File;

    std::shared_ptr<File> file_;
    std::map<const void*, std::size_t> processes_;
};

}  // namespace yoke::detail
