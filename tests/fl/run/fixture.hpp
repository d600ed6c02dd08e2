#pragma once

#include <string>
#include <vector>

#include <yoke/fl.hpp>

#include "support/rig.hpp"

namespace yoke::test {

using Pixel = std::vector<std::uint8_t>;

/// A runner on one device under a spy, which keeps what it prints and the kernels that it
/// generates.
class FlRun : public testing::Test {
protected:
    [[nodiscard]] fl::Result run(const std::string& text, fl::Size size = {8, 4},
                                 std::uint32_t seed = 0) const {
        return runner.run(fl::Script::parse(text), size, seed);
    }
    /// The first, as RGBA.
    [[nodiscard]] static Pixel pixel(const fl::Image& image) {
        return {image.rgba.begin(), image.rgba.begin() + 4};
    }
    [[nodiscard]] auto running(const std::string& text) const {
        return [this, text] { (void)run(text); };
    }
    [[nodiscard]] std::uint64_t launches() const {
        return total(runtime.report(), &DeviceReport::pieces);
    }

    std::vector<std::string> printed;
    std::vector<std::string> kernels;
    std::shared_ptr<Spy> spy = std::make_shared<Spy>();
    Runtime runtime{spied(Devices::all().sorted_by(&DeviceInfo::compute_units)[0], spy),
                    {.shares = std::vector<double>(), .zero_copy = false}};
    fl::Runner runner{runtime,
                      {.print = [this](std::string_view line) { printed.emplace_back(line); },
                       .on_kernel = [this](std::string_view text) { kernels.emplace_back(text); }}};
};

}  // namespace yoke::test
