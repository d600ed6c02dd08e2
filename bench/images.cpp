#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <random>
#include <stdexcept>

#include <fmt/format.h>

#include <yoke/yoke.hpp>

#include "benchmarks.hpp"
#include "contenders/plain_program.hpp"
#include "harness/card_memory.hpp"
#include "harness/race.hpp"

namespace yoke::bench {
namespace {

constexpr const char* filters_source =
#include "images.cl.inc"
    ;

using Channels = std::vector<std::uint8_t>;
constexpr std::size_t channels_per_pixel = 4;
/// A resident round is so many launches.
constexpr int resident_launches = 20;

struct PictureSize {
    std::size_t width;
    std::size_t height;

    [[nodiscard]] std::size_t bytes() const { return width * height * channels_per_pixel; }
    [[nodiscard]] std::array<std::size_t, 3> region() const { return {width, height, 1}; }
};

/// A filter in plain OpenCL on one device, with the group size left to the driver.
class PlainFilter {
public:
    PlainFilter(const Device& device, const std::string& name, PictureSize from, PictureSize to)
        : program_(device, filters_source),
          queue_(program_.make_queue()),
          kernel_(program_.make_kernel(name)),
          from_(from),
          to_(to),
          in_(program_.context(), CL_MEM_READ_ONLY, {CL_RGBA, CL_UNORM_INT8}, from.width,
              from.height),
          out_(program_.context(), CL_MEM_WRITE_ONLY, {CL_RGBA, CL_UNORM_INT8}, to.width,
               to.height) {
        kernel_.setArg(0, in_);
        kernel_.setArg(1, out_);
    }

    void round_trip(const Channels& in, Channels& out) {
        queue_.enqueueWriteImage(in_, CL_FALSE, {}, from_.region(), 0, 0, in.data());
        launch();
        queue_.enqueueReadImage(out_, CL_TRUE, {}, to_.region(), 0, 0, out.data());
    }

    void resident_round() {
        for (int i = 0; i < resident_launches; ++i) launch();
        queue_.finish();
    }

private:
    void launch() { queue_.enqueueNDRangeKernel(kernel_, {}, {to_.width, to_.height}); }

    PlainProgram program_;
    cl::CommandQueue queue_;
    cl::Kernel kernel_;
    PictureSize from_;
    PictureSize to_;
    cl::Image2D in_;
    cl::Image2D out_;
};

/// PoCL aborts if plain OpenCL transfers an image on a part of a CPU.
Device plain_device(const Machine& machine) {
    const Device& lead = machine.lead_device();
    return lead.info().kind == DeviceKind::cpu ? Devices::all().select("cpu")[0] : lead;
}

/// Two pictures of noise, which rounds take in turn, and what plain OpenCL makes of each.
struct FilterJob {
    FilterJob(const Machine& machine, const std::string& filter)
        : name(filter),
          from(machine.pick<PictureSize>({128, 96}, {1024, 768}, {8192, 6144})),
          to(filter == "resize" ? PictureSize{from.width * 5 / 8, from.height * 5 / 8} : from),
          plain(plain_device(machine), filter, from, to) {
        std::minstd_rand random(1);
        for (std::size_t i = 0; i < 2; ++i) {
            pictures.at(i).resize(from.bytes());
            std::ranges::generate(pictures.at(i),
                                  [&] { return static_cast<std::uint8_t>(random()); });
            expected.at(i).resize(to.bytes());
            plain.round_trip(pictures.at(i), expected.at(i));
        }
    }

    /// Unlike devices may round differently, and weigh a linear filter's pixels less finely.
    void require_right(std::span<const std::uint8_t> result, std::size_t picture, Check check) {
        const int tolerance = name == "resize" ? 2 : 1;
        const std::size_t stride = check == Check::thorough ? 1 : 4099;
        for (std::size_t at = 0; at < result.size(); at += stride) {
            const int error = std::abs(result[at] - expected.at(picture)[at]);
            largest_error = std::max(largest_error, error);
            if (error <= tolerance) continue;
            throw std::runtime_error(fmt::format("byte {} is {}, and should be {}", at, result[at],
                                                 expected.at(picture)[at]));
        }
    }

    void describe(Result& result) const {
        result.facts["megapixels"] = static_cast<double>(from.width * from.height) / 1e6;
        result.facts["largest_difference"] = largest_error;
    }

    std::string name;
    PictureSize from;
    PictureSize to;
    PlainFilter plain;
    std::array<Channels, 2> pictures;
    std::array<Channels, 2> expected;
    int largest_error = 0;
};

/// The job on images that wrap ordinary vectors.
class YokeFilter {
public:
    YokeFilter(const Runtime& runtime, FilterJob& job)
        : job_(&job),
          runtime_(runtime),
          kernel_(runtime.compile(filters_source).kernel(job.name)),
          source_(job.pictures[0]),
          target_(job.to.bytes()),
          in_(runtime.wrap({job.from.width, job.from.height}, rgba8, source_)),
          out_(runtime.wrap({job.to.width, job.to.height}, rgba8, target_)) {}

    [[nodiscard]] Subject subject(double (YokeFilter::*round)(Check)) {
        return {[this, round](Check check) { return (this->*round)(check); }, runtime_, kernel_};
    }

    double round_trip(Check check) {
        picture_ = 1 - picture_;
        std::ranges::copy(job_->pictures.at(picture_), in_.overwrite<std::uint8_t>().begin());
        return checked(seconds_of([&] {
                           launch(in_, out_);
                           (void)out_.read_bytes();
                       }),
                       out_, check);
    }

    /// It makes both images, the first as a copy.
    double round_trip_on_new_images(Check check) {
        Image out;
        const double seconds = seconds_of([&] {
            out = runtime_.image(out_.image_size(), rgba8);
            launch(runtime_.image(in_.image_size(), rgba8, job_->pictures.at(picture_)), out);
            (void)out.read_bytes();
        });
        return checked(seconds, out, check);
    }

    double resident_round(Check check) {
        const double seconds = seconds_of([&] {
            for (int i = 0; i < resident_launches; ++i) launch(in_, out_);
            runtime_.wait();
        });
        return check == Check::thorough ? checked(seconds, out_, check) : seconds;
    }

private:
    void launch(const Image& in, const Image& out) const {
        kernel_(Range(job_->to.width, job_->to.height), in, out);
    }

    double checked(double seconds, const Image& out, Check check) const {
        const View<const std::uint8_t> result = out.read<std::uint8_t>();
        job_->require_right(result, picture_, check);
        return seconds;
    }

    FilterJob* job_;
    Runtime runtime_;
    Kernel kernel_;
    Channels source_;
    Channels target_;
    Image in_;
    Image out_;
    std::size_t picture_ = 0;
};

Baseline plain_round_trips(FilterJob& job) {
    return {"plain", [&job, out = Channels(job.to.bytes())](Check) mutable {
                return seconds_of([&] { job.plain.round_trip(job.pictures[0], out); });
            }};
}

Result filter_from_host(const Machine& machine, const std::string& filter) {
    FilterJob job(machine, filter);
    YokeFilter yoke(make_runtime(machine), job);
    YokeFilter anew(make_runtime(machine), job);
    Result result = race(machine, yoke.subject(&YokeFilter::round_trip),
                         {plain_round_trips(job), {"yoke_new_images", [&](Check check) {
                                                       return anew.round_trip_on_new_images(check);
                                                   }}});
    job.describe(result);
    result.expect_faster(2, "plain");
    return result;
}

Result resident_filter(const Machine& machine, const std::string& filter) {
    FilterJob job(machine, filter);
    YokeFilter yoke(make_runtime(machine), job);
    Result result =
        race(machine, yoke.subject(&YokeFilter::resident_round),
             {{"plain", [&](Check) { return seconds_of([&] { job.plain.resident_round(); }); }}});
    job.describe(result);
    result.facts["launches"] = resident_launches;
    result.expect_within(1.05, "plain");
    return result;
}

Result filter_through_a_limit(const Machine& machine, const std::string& filter) {
    const Machine gpu = machine.gpu_only();
    FilterJob job(gpu, filter);
    const std::size_t limit = (job.from.bytes() + job.to.bytes()) / 4;
    YokeFilter yoke(make_runtime(gpu, {.memory_limit = limit}), job);
    std::optional<double> peak;
    if (const std::optional<MemoryGauge> gauge = card_memory_gauge(gpu.lead_device().name())) {
        const std::size_t idle = (*gauge)();
        const auto rounds = [&] {
            for (int round = 0; round < 3; ++round) yoke.round_trip(Check::light);
        };
        peak = static_cast<double>(peak_bytes(*gauge, rounds) - idle) / bytes_per_mebibyte;
    }
    Result result = race(gpu, yoke.subject(&YokeFilter::round_trip), {plain_round_trips(job)},
                         {.settling_rounds = 1, .turns = 5});
    job.describe(result);
    const double limit_mebibytes = static_cast<double>(limit) / bytes_per_mebibyte;
    result.facts["limit_mib"] = limit_mebibytes;
    if (peak) {
        result.targets.push_back(
            {"the card's peak MiB over an idle runtime's", *peak, limit_mebibytes});
    } else {
        result.facts["skipped"] = "the card's memory, which needs NVML";
    }
    return result;
}

}  // namespace

std::vector<Case> images_cases() {
    std::vector<Case> cases;
    for (const auto& [how, run] :
         {std::pair("from host memory", &filter_from_host), std::pair("resident", &resident_filter),
          std::pair("through a memory limit", &filter_through_a_limit)}) {
        for (const char* const filter : {"blur", "sharpen", "resize"}) {
            cases.push_back(
                {fmt::format("{}, {}", filter, how),
                 [run = run, filter](const Machine& machine) { return run(machine, filter); }});
        }
    }
    return cases;
}

}  // namespace yoke::bench
