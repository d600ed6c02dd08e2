#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "fl/language/checks.hpp"

namespace yoke::fl::detail {

/// A kernel for each kind of parameter, and "broken", which does not build.
class FakeKernelTable : public KernelTable {
public:
    [[nodiscard]] std::vector<std::vector<Slot>> forms(std::string_view name,
                                                       Dialect dialect) const override {
        ++lookups;
        if (name == "broken") throw BuildError("the build log");
        if (name == "circle" && dialect == Dialect::older) return {{}};
        const auto found = kernels_.find(name);
        return found == kernels_.end() ? Forms() : found->second;
    }

    [[nodiscard]] std::vector<std::string> names() const override {
        ++listings;
        std::vector<std::string> all;
        all.reserve(kernels_.size());
        for (const auto& [name, ignored] : kernels_) all.push_back(name);
        return all;
    }

    mutable std::size_t lookups = 0;
    mutable std::size_t listings = 0;

private:
    using Forms = std::vector<std::vector<Slot>>;

    static constexpr Slot real{Slot::Kind::real};
    static constexpr Slot integer{Slot::Kind::integer, 0, 30};
    static constexpr Slot buffer{Slot::Kind::buffer};
    static constexpr Slot array{Slot::Kind::array};

    std::map<std::string, Forms, std::less<>> kernels_{
        {"Flip", Forms(1)},      {"Mul_v", {{real}}},
        {"Add_t", {{buffer}}},   {"Mix_tv", {{buffer, real}}},
        {"smooth", {{integer}}}, {"worley", {{array, integer, real}}},
        {"mulv", {{real}}},      {"rnd_gpu", {{}, {integer, integer}}},
        {"circle", {{real}}},    {"_helper", Forms(1)},
    };
};

}  // namespace yoke::fl::detail
