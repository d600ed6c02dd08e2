#include "runner_under_test.hpp"

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "support/rig.hpp"

namespace yoke::fl::reference {

std::string Way::name() const {
    return std::string(fused ? "fused" : "unfused") + (divided ? "_on_three" : "_on_one");
}

std::string difference(const Image& actual, const Image& expected) {
    if (actual == expected) return "";
    if (actual.size != expected.size || actual.rgba.size() != expected.rgba.size())
        return "the sizes differ";
    std::size_t count = 0;
    for (std::size_t i = 0; i < actual.rgba.size(); ++i)
        count += actual.rgba[i] != expected.rgba[i] ? 1 : 0;
    const auto [got, wanted] = std::ranges::mismatch(actual.rgba, expected.rgba);
    const auto first = got - actual.rgba.begin();
    std::ostringstream out;
    out << count << " bytes of " << actual.size.width << 'x' << actual.size.height << " differ; "
        << "RGBA"[first % 4] << " at (" << first / 4 % actual.size.width << ", "
        << first / 4 / actual.size.width << ") is " << int{*got} << ", not " << int{*wanted};
    return out.str();
}

std::uint32_t rounds() {
    const char* text = std::getenv("YOKE_FL_ROUNDS");
    return text != nullptr && *text != '\0' ? static_cast<std::uint32_t>(std::stoul(text)) : 1;
}

RunnerUnderTest::RunnerUnderTest(Way way)
    : printed_(std::make_shared<std::vector<std::string>>()),
      runtime_(way.divided
                   ? test::separate({1, 2, 1})
                   : Runtime(test::spied(Devices::all().sorted_by(&DeviceInfo::compute_units)[0]),
                             {.shares = std::vector<double>(), .zero_copy = false})),
      runner_(runtime_, {.fuse = way.fused, .print = [printed = printed_](std::string_view line) {
                             printed->emplace_back(line);
                         }}) {}

bool RunnerUnderTest::used_every_device() const {
    return std::ranges::count(test::each(runtime_.report(), &DeviceReport::items), 0U) == 0;
}

std::string RunnerUnderTest::disagreement(const std::string& text, const Image& input,
                                          std::uint32_t seed) const {
    const RunStatus expected = interpret(text, input, seed);
    std::ostringstream faults;
    const auto compare = [&](const std::string& name, const Image& actual, const Image& wanted) {
        if (actual != wanted) faults << name << ": " << difference(actual, wanted) << '\n';
    };
    try {
        printed_->clear();
        const Result result = runner_.run(Script::parse(text), input, seed);
        compare("the result", result.image(), expected.result);
        for (const auto& [name, image] : expected.textures)
            compare(name, result.texture(name), image);
        for (const auto& [name, bytes] : expected.arrays)
            if (result.array(name) != bytes) faults << "the array " << name << " differs\n";
        if (*printed_ != expected.printed) {
            faults << "printed " << testing::PrintToString(*printed_) << ", not "
                   << testing::PrintToString(expected.printed) << '\n';
        }
    } catch (const Error& error) {
        faults << error.what() << '\n';
    }
    return faults.str();
}

}  // namespace yoke::fl::reference
