#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <yoke/fl/script.hpp>

namespace yoke::fl::detail {

/// Collects errors and warnings, up to one more of each than the limit, which shows that there were
/// too many.
class Diagnostics {
public:
    void add(Diagnostic diagnostic);
    void error(Place place, std::string message);
    void warn(Place place, std::string message);

    /// Whether there is no point in looking for more.
    [[nodiscard]] bool has_enough_errors() const;
    [[nodiscard]] bool has_enough_warnings() const;

    [[nodiscard]] const std::vector<Diagnostic>& as_found() const { return found_; }

    /// Each once and in the order of their places, the entry file's first. A last one says if some
    /// were left out.
    [[nodiscard]] std::vector<Diagnostic> report(const std::string& entry) const;

private:
    std::vector<Diagnostic> found_;
    std::size_t errors_ = 0;
    std::size_t warnings_ = 0;
};

/// In quotes for a message: cut short if it is long, and with what would be invisible spelt out.
[[nodiscard]] std::string cited(std::string_view word);

/// "; the nearest name is 'x'", or nothing if there is none to offer.
[[nodiscard]] std::string suggestion(std::string_view word, std::vector<std::string> names);

}  // namespace yoke::fl::detail
