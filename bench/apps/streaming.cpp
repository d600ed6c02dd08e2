#include <numeric>

#include "apps/application.hpp"
#include "apps/inputs.hpp"

namespace yoke::bench {

Application batches_app(const Machine& machine) {
    constexpr int group = 64;
    const int max_groups = machine.pick(1 << 5, 1 << 8, 1 << 16);
    const auto batches = tabulate<int>(machine.pick(4, 60, 60), [=](int batch) {
        return max_groups / 2 + random_below(max_groups / 2, batch);
    });
    const auto samples =
        tabulate<float>(max_groups * group, [](int i) { return random_below(100, i); });
    const auto run = [=, zeros = std::vector<float>(max_groups)](Host& host, Answer& answer) {
        std::span<float> rest = answer.floats;
        for (const int groups : batches) {
            const ArrayId x = host.make(std::span(samples).first(groups * group));
            const ArrayId sums = host.make(std::span(zeros).first(groups));
            host.run("batch_sums", line(groups * group, group), {x, sums});
            host.get(sums, rest.first(groups));
            host.clear();
            rest = rest.subspan(groups);
        }
    };
    return {.floats = std::accumulate(batches.begin(), batches.end(), std::size_t{0}), .run = run};
}

Application frames_app(const Machine& machine) {
    const int width = machine.pick(60, 240, 1920);
    const int height = machine.pick(34, 135, 1080);
    const int frames = machine.pick(3, 24, 24);
    const int pixels = width * height;
    // Each frame starts one row further down.
    const auto scene =
        tabulate<float>(pixels + frames * width, [](int i) { return random_below(256, i); });
    const auto run = [=, zeros = std::vector<float>(pixels)](Host& host, Answer& answer) {
        const ArrayId input = host.make(zeros);
        const ArrayId filtered = host.make(zeros);
        const ArrayId mean = host.make(zeros);
        for (int frame = 0; frame < frames; ++frame) {
            const float gain = 0.5F + static_cast<float>(frame) / 64;
            host.put(input, std::span(scene).subspan(frame * width, pixels));
            host.run("blur", tiles(width, height), {input, filtered, width, height});
            host.run("sharpen", line(pixels, 256), {input, filtered, gain, pixels});
            host.run("blend", line(pixels, 256), {filtered, mean, frame, pixels});
            host.get(mean, std::span(answer.floats).subspan(frame * pixels, pixels));
        }
    };
    return {.floats = static_cast<std::size_t>(frames) * pixels, .run = run};
}

Application round_trip_app(const Machine& machine) {
    const int size = machine.pick(1 << 18, 1 << 24, 1 << 27);
    const auto run = [size, values = tabulate<float>(size, [](int i) {
                                return random_below(1000, i);
                            })](Host& host, Answer& answer) {
        const ArrayId in = host.make(values);
        const ArrayId out = host.make_unset(size);
        host.run("twice_plus_one", line(size, 256), {in, out});
        host.get(out, answer.floats);
    };
    return {.floats = static_cast<std::size_t>(size), .run = run};
}

}  // namespace yoke::bench
