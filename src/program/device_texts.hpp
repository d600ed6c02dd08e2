#pragma once

#include <atomic>
#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "device/backend.hpp"
#include "program/binary_cache.hpp"
#include "program/branches.hpp"
#include "program/source.hpp"

namespace yoke::detail {

/// A program's text as each device's compiler reads it; see Branches::resolved(). Asking a device
/// takes a build, which is cached. Any thread may use it.
class DeviceTexts {
public:
    DeviceTexts(Source source, std::vector<std::shared_ptr<Backend>> backends,
                const BinaryCache& cache);

    [[nodiscard]] const Source& source() const { return source_; }
    [[nodiscard]] const std::vector<std::shared_ptr<Backend>>& backends() const {
        return backends_;
    }

    /// False if every compiler takes the same branches.
    [[nodiscard]] bool may_differ() const { return may_differ_; }

    /// Null if the device does not tell, as when it meets an `#error`.
    [[nodiscard]] const std::string* of(std::size_t device);

    /// Whether of() would take no build.
    [[nodiscard]] bool has_answered(std::size_t device) const;

private:
    struct Answer {
        std::once_flag asked;
        std::atomic<bool> is_given = false;
        std::optional<std::string> text;
    };

    [[nodiscard]] std::optional<std::string> ask(Backend& backend) const;

    const Source source_;
    const std::vector<std::shared_ptr<Backend>> backends_;
    const BinaryCache* cache_;
    const Branches branches_;
    const bool may_differ_;
    std::map<std::string, Answer> answers_;  ///< By build identity.
};

}  // namespace yoke::detail
