#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <yoke/argument.hpp>
#include <yoke/report.hpp>

#include "infer/analysis.hpp"
#include "infer/evaluator.hpp"
#include "plan/footprint.hpp"
#include "support/recent.hpp"

namespace yoke::detail {

/// What a launch touches, and how it may be cut.
struct Division {
    struct Reduce {
        Reduction op;
        Scalar scalar;
        friend bool operator==(const Reduce&, const Reduce&) = default;
    };
    struct Use {
        Footprint footprint;
        std::optional<Reduce> reduce{};
    };

    std::vector<Use> uses;
    std::size_t cut = 0;
    std::uint64_t layers = 1;  ///< See Grid::layers.
    std::string obstacle;
    std::vector<ArgumentReport> arguments;
};

/// The divisions of a kernel's latest kinds of launch, so that a loop works each out once.
class DivisionCache {
public:
    /// All that a division depends on.
    struct Key {
        struct Pointer {
            std::size_t use = 0;
            std::uint64_t array_size = 0;
            std::size_t element_size = 0;
            bool read_only = false;
            Declaration declaration;
            friend bool operator==(const Pointer&, const Pointer&) = default;
        };

        Grid grid;
        Sizes unpadded{};
        bool group_is_given = false;
        std::vector<Actual> actuals;  ///< By parameter; only values that matter().
        std::vector<Pointer> pointers;

        friend bool operator==(const Key&, const Key&) = default;
    };

    DivisionCache(const KernelAnalysis& analysis, std::size_t parameters);

    /// Whether a by-value parameter can change what the kernel touches.
    [[nodiscard]] bool matters(std::size_t parameter) const { return matters_[parameter]; }

    /// Null if it is not known.
    [[nodiscard]] std::shared_ptr<const Division> find(const Key& key);
    void add(Key key, std::shared_ptr<const Division> division);

private:
    std::vector<bool> matters_;
    std::mutex mutex_;
    Recent<Key, std::shared_ptr<const Division>, 64> entries_;
};

}  // namespace yoke::detail
