#include <algorithm>
#include <optional>
#include <stdexcept>
#include <tuple>

#include <fmt/format.h>

#include <yoke/fl/runner.hpp>

#include "benchmarks.hpp"
#include "contenders/per_instruction.hpp"
#include "harness/card_memory.hpp"
#include "harness/race.hpp"

namespace yoke::bench {
namespace {

constexpr const char* filter_script =
#include "filter.fl.inc"
    ;
constexpr const char* noise_script =
#include "noise.fl.inc"
    ;

constexpr fl::Size tiny{96, 50};
constexpr fl::Size full{4096, 4096};

/// Ramps with grain, so that neighbouring bytes are alike but not the same, as in a photograph.
fl::Image picture(fl::Size size) {
    fl::Image image{size, std::vector<std::uint8_t>(size.bytes())};
    std::uint32_t grain = 1;
    std::size_t i = 0;
    for (std::uint32_t y = 0; y < size.height; ++y) {
        for (std::uint32_t x = 0; x < size.width; ++x) {
            for (const std::uint32_t ramp : {x / 16, y / 16, (x + y) / 32}) {
                grain = grain * 1'664'525 + 1'013'904'223;
                image.rgba[i++] = static_cast<std::uint8_t>(ramp + (grain >> 27));
            }
            image.rgba[i++] = 255;
        }
    }
    return image;
}

/// A runner on a machine's one device, with an input that is there already.
class ResidentRunner {
public:
    ResidentRunner(const Runtime& runtime, const fl::Image& input)
        : runtime_(runtime),
          runner_(runtime),
          size_(input.size),
          input_(runtime.array(input.rgba)) {
        input_.prefetch(runtime_.devices()[0]);
        runtime_.wait();
    }

    double run_round(const fl::Script& script) {
        result_.reset();
        return seconds_of([&] {
            result_ = runner_.run(script, size_, input_);
            runtime_.wait();
        });
    }

    [[nodiscard]] fl::Image result() const { return result_->image(); }

private:
    Runtime runtime_;
    fl::Runner runner_;
    fl::Size size_;
    Array<std::uint8_t> input_;
    std::optional<fl::Result> result_;
};

void require_same(const fl::Image& ours, const fl::Image& plain) {
    if (ours == plain) return;
    const auto [a, b] = std::ranges::mismatch(ours.rgba, plain.rgba);
    throw std::runtime_error(fmt::format("byte {} is {} from yoke and {} from per_instruction",
                                         a - ours.rgba.begin(), *a, *b));
}

Result race_script(const Machine& machine, const char* text, fl::Size size, int turns) {
    const fl::Script script = fl::Script::parse(text);
    const fl::Image input = picture(size);
    ResidentRunner yoke(make_runtime(machine), input);
    const PerInstruction plain(machine.lead_device(), script, input);

    Result result;
    result.rounds.push_back({yoke.run_round(script), {}});
    std::ignore = plain.run_round();
    std::vector<double> ours;
    std::vector<double> theirs;
    for (int turn = 0; turn < turns; ++turn) {
        result.rounds.push_back({ours.emplace_back(yoke.run_round(script)), {}});
        theirs.push_back(plain.run_round());
    }
    require_same(yoke.result(), plain.result());

    result.timings = {{"yoke", median(ours)}, {"per_instruction", median(theirs)}};
    result.facts["size"] = fmt::format("{}x{}", size.width, size.height);
    result.facts["per_instruction_launches"] = plain.launches();
    return result;
}

/// With no GPU, the lead device takes its role on a smaller image, and has no target.
Result on_gpu(const Machine& machine, const char* text, double speed_up) {
    Result result = race_script(machine.gpu_only(), text, machine.pick(tiny, {1024, 1024}, full),
                                machine.pick(1, 3, 11));
    if (machine.has_gpu()) result.expect_faster(speed_up, "per_instruction");
    return result;
}

Result on_cpu(const Machine& machine, const char* text, double speed_up) {
    const Machine cpu{.devices = Devices::all().select("cpu")[0],
                      .scale = machine.scale,
                      .zero_copy = machine.zero_copy};
    Result result = race_script(cpu, text, machine.pick(tiny, full, full), machine.pick(1, 3, 3));
    result.expect_faster(speed_up, "per_instruction");
    return result;
}

/// Every step makes textures that a blur keeps from being fused away. At most three are live: the
/// active one, the function's, and what the blur makes of that.
fl::Script long_script(int steps) {
    return fl::Script::parse(fmt::format(R"(
        Main:
          gdef step 0
          jmp Step
        Step:
          Mix_tv Haze 0.1
          inc step
          blt step {} Step
        Haze:
          Set_t in
          Flip
          blur_x current 2)",
                                         steps));
}

Result peak_memory(const Machine& machine) {
    constexpr double live_textures = 3;
    constexpr double working_textures = 8;  // A blur's sums, and a kernel's sources and result.
    const Machine lead = machine.gpu_only();
    const fl::Size size = machine.pick(tiny, {1024, 1024}, full);
    const double texture = static_cast<double>(size.bytes()) / bytes_per_mebibyte;
    const int steps = machine.pick(1, 20, 20);
    const Runtime runtime = make_runtime(lead);
    const fl::Image input = picture(size);
    // So that the compiler's memory is not counted: a longer loop needs no other kernels.
    ResidentRunner(runtime, input).run_round(long_script(steps));

    Result result;
    result.timings.push_back({"yoke"});
    result.facts["steps"] = {steps, 5 * steps};
    result.facts["live_textures_mib"] = live_textures * texture;
    const auto measure = [&](const std::string& where, const MemoryGauge& gauge) {
        ResidentRunner yoke(runtime, input);
        const auto before = static_cast<double>(gauge());
        const auto added_by = [&](int count) {
            const std::size_t peak = peak_bytes(
                gauge, [&] { result.timings[0].seconds = yoke.run_round(long_script(count)); });
            return (static_cast<double>(peak) - before) / bytes_per_mebibyte;
        };
        const double shorter = added_by(steps);
        const double longer = added_by(5 * steps);
        result.facts[where + "_peak_mib"] = {shorter, longer};
        result.targets.push_back({where + " memory that five times the steps add, in textures",
                                  (longer - shorter) / texture, 0.5});
        result.targets.push_back({where + " memory beyond the live textures, in textures",
                                  std::max(longer / texture - live_textures, 0.0),
                                  working_textures});
    };
    measure("host", resident_bytes);
    if (const auto card = card_memory_gauge(lead.lead_device().info().name)) measure("card", *card);
    return result;
}

}  // namespace

std::vector<Case> fl_cases() {
    using M = const Machine&;
    return {{"GPU: a 30-instruction filter", [](M m) { return on_gpu(m, filter_script, 10); }},
            {"GPU: a noise texture with perlin", [](M m) { return on_gpu(m, noise_script, 5); }},
            {"GPU: peak memory of a long script", peak_memory},
            {"CPU: a 30-instruction filter", [](M m) { return on_cpu(m, filter_script, 10); }},
            {"CPU: a noise texture with perlin", [](M m) { return on_cpu(m, noise_script, 5); }}};
}

}  // namespace yoke::bench
