#include <algorithm>
#include <functional>
#include <set>
#include <stdexcept>

#include <fmt/format.h>

#include <yoke/yoke.hpp>

#include "benchmarks.hpp"
#include "contenders/plain_film.hpp"
#include "harness/card_memory.hpp"
#include "harness/race.hpp"

namespace yoke::bench {
namespace {

using Byte = std::uint8_t;
using Show = std::function<void(std::size_t frame, std::span<const Byte> result)>;

class PipedFilm {
public:
    PipedFilm(const Machine& machine, const Film& film)
        : film_(film), runtime_(make_runtime(machine)) {}

    [[nodiscard]] Subject subject(RunRound run_round) const {
        return {std::move(run_round), runtime_, program_.kernel("finish")};
    }
    [[nodiscard]] PipelineReport report() const { return line_.report(); }

    void rewind() const { program_.kernel("grey_out")(Range(film_.bytes() / 4), trail_).wait(); }

    void run_round(std::size_t frames, const Show& show) {
        std::size_t shown = 0;
        for (std::size_t frame = 0; frame < frames; ++frame) {
            Pipeline::Item item = line_.item();
            item.set(gain_, Film::gain(frame)).set(turn_, Film::turn(frame));
            if (filled_.empty()) item.set(overlay_, Film::noise(film_.bytes(), 2));
            decode(item.overwrite(picture_), frame);
            line_.push(item);
            while (const auto result = line_.try_pop()) show(shown++, result->read(result_));
        }
        while (const auto result = line_.pop()) show(shown++, result->read(result_));
    }

private:
    void decode(const View<Byte>& slot, std::size_t frame) {
        if (filled_.insert(slot.data()).second) std::ranges::copy(background_, slot.begin());
        film_.stamp(slot, frame);
    }

    [[nodiscard]] Pipeline build() const {
        const int w = film_.w;
        const int h = film_.h;
        const Range all = Range(w, h).group(Film::group[0], Film::group[1]);
        const auto kernel = [&](const char* name) { return program_.kernel(name); };
        std::vector<Link<Byte>> links;
        while (links.size() < 6)
            links.emplace_back(fmt::format("link {}", links.size()), film_.bytes());
        return Pipeline({
            Stage("resize").add(kernel("resize"), all, picture_, film_.in_w, film_.in_h, links[0],
                                w, h),
            Stage("expose").add(kernel("expose"), all, links[0], gain_, trail_, links[1], w),
            Stage("blur")
                .add(kernel("blur_rows"), all, links[1], links[2], w)
                .add(kernel("blur_columns"), all, links[2], links[3], w, h),
            Stage("rotate").add(kernel("rotate_about_centre"), all, links[3], turn_, links[4], w,
                                h),
            Stage("blend").add(kernel("blend"), all, links[4], overlay_, links[5], w),
            Stage("finish").add(kernel("finish"), all, links[5], result_, w, h),
        });
    }

    Film film_;
    Runtime runtime_;
    Program program_ = runtime_.compile(Film::source);
    Input<Byte> picture_{"picture", film_.in_bytes()};
    Input<Byte> overlay_{"overlay", film_.bytes()};
    InputValue<int> gain_{"gain"};
    InputValue<std::array<int, 2>> turn_{"turn"};
    Output<Byte> result_{"result", film_.bytes()};
    Array<std::uint16_t> trail_ = runtime_.array<std::uint16_t>(film_.bytes());
    Pipeline line_ = build();
    std::vector<Byte> background_ = Film::noise(film_.in_bytes(), 1);
    std::set<const Byte*> filled_;  ///< The slots that have the background.
};

/// The digests of a round's frames, as plain OpenCL makes them.
class Answers {
public:
    Answers(const Film& film, PlainFilm& plain) : film_(film) {
        plain.rewind();
        for (std::size_t frame = 0; frame < film.frames; ++frame) {
            const auto result = plain.run_round(frame);
            digests_.push_back({film.digest(result, frame, Check::light),
                                film.digest(result, frame, Check::thorough)});
        }
    }

    [[nodiscard]] Show checker(Check check) const {
        return [this, check](std::size_t frame, std::span<const Byte> result) {
            if (film_.digest(result, frame, check) !=
                digests_[frame][static_cast<std::size_t>(check)])
                throw std::runtime_error(fmt::format("frame {} is wrong", frame));
        };
    }

private:
    Film film_;
    std::vector<std::array<std::uint64_t, 2>> digests_;
};

Film film_for(const Machine& machine) {
    return machine.pick(Film{80, 50, 64, 48, 12}, Film{512, 270, 480, 272, 20},
                        Film{4096, 2160, 3840, 2160, 150});
}

Result six_stages(const Machine& machine) {
    const Film film = film_for(machine);
    PlainFilm plain(machine.lead_device(), film);
    const Answers answers(film, plain);
    PipedFilm yoke(machine, film);

    const auto piped = [&](Check check) {
        yoke.rewind();
        return seconds_of([&] { yoke.run_round(film.frames, answers.checker(check)); }) /
               static_cast<double>(film.frames);
    };
    const auto serial = [&](Check check) {
        constexpr std::size_t frames = 12;
        plain.rewind();
        return seconds_of([&] {
                   for (std::size_t frame = 0; frame < frames; ++frame)
                       answers.checker(check)(frame, plain.run_round(frame));
               }) /
               frames;
    };
    std::vector<double> kernels;
    std::vector<double> transfers;
    const auto bound = [&](Check) {
        return std::max(kernels.emplace_back(plain.kernel_seconds()),
                        transfers.emplace_back(plain.transfer_seconds()));
    };
    Result result = race(machine, yoke.subject(piped), {{"bound", bound}, {"serial", serial}},
                         {.settling_rounds = 2, .turns = 7});

    const PipelineReport report = yoke.report();
    std::uint64_t uploaded = 0;
    for (const DeviceReport& device : report.stages.front().devices) uploaded += device.uploaded;
    if (machine.has_gpu() && uploaded < report.items * film.in_bytes())
        throw std::runtime_error("not every frame was uploaded in full");
    result.facts["frame"] = fmt::format("{}x{} to {}x{}", film.in_w, film.in_h, film.w, film.h);
    result.facts["kernel_seconds"] = median(kernels);
    result.facts["transfer_seconds"] = median(transfers);
    result.facts["overlap"] = report.overlap;
    if (machine.has_gpu()) {
        result.expect_within(1.15, "bound");
        result.expect_faster(4, "serial");
    }
    return result;
}

Result level_memory(const Machine& machine) {
    Film film = film_for(machine);
    if (!machine.has_gpu()) film = {80, 50, 64, 48, 12};
    const auto frames = machine.pick<std::size_t>(50, 10'000, 10'000);
    PipedFilm yoke(machine, film);
    const std::optional<MemoryGauge> card = card_memory_gauge(machine.lead_device().name());
    const auto mebibytes = [&] {
        return std::array{static_cast<double>(resident_bytes()) / bytes_per_mebibyte,
                          card ? static_cast<double>((*card)()) / bytes_per_mebibyte : 0};
    };

    // The accumulator forgets a hundred frames, so the film repeats after 6,400: stamps do every
    // 256, and parameters every 100.
    constexpr std::size_t period = 6400;
    std::vector<std::uint64_t> digests;
    std::array<double, 2> early{};
    std::array<double, 2> late{};
    digests.reserve(frames);
    const double seconds = seconds_of([&] {
        yoke.run_round(frames, [&](std::size_t frame, std::span<const Byte> result) {
            digests.push_back(film.digest(result, frame, Check::light));
            if (frame >= period + 100 && digests[frame] != digests[frame - period])
                throw std::runtime_error(fmt::format("frame {} is wrong", frame));
            if (frame == frames / 20) early = mebibytes();
            if (frame == frames - 1) late = mebibytes();
        });
    });

    Result result{
        .timings = {{"yoke", seconds / static_cast<double>(frames)}}, .targets = {}, .rounds = {}};
    result.facts["frames"] = frames;
    result.facts["host_mib"] = {early[0], late[0]};
    result.targets.push_back({"growth of the host's MiB", late[0] - early[0], 8});
    if (card) {
        result.facts["card_mib"] = {early[1], late[1]};
        result.targets.push_back({"growth of the card's MiB", late[1] - early[1], 8});
    }
    return result;
}

}  // namespace

std::vector<Case> pipeline_cases() {
    return {{"six stages, for each frame", six_stages}, {"memory over a long film", level_memory}};
}

}  // namespace yoke::bench
