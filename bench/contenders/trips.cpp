#include "contenders/trips.hpp"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "contenders/plain_program.hpp"
#include "harness/sampling.hpp"

namespace yoke::bench {
namespace {

constexpr const char* trip_source =
#include "stream.cl.inc"
    ;

double run_trips(const Trip& trip, std::size_t count, std::uint64_t seed) {
    std::vector<float> inputs(count * trip_size);
    std::vector<float> outputs(inputs.size());
    for (std::size_t index = 0; index < inputs.size(); ++index) {
        inputs[index] = random_fraction(seed, index);
    }

    const double seconds = seconds_of([&] {
        for (std::size_t first = 0; first < inputs.size(); first += trip_size) {
            trip({&inputs[first], trip_size}, {&outputs[first], trip_size});
        }
    });

    for (std::size_t index = 0; index < inputs.size(); ++index) {
        const float expected = 2 * inputs[index] + 1;
        if (outputs[index] == expected) continue;
        throw std::runtime_error(fmt::format("in trip {}, element {} is {}, but should be {}",
                                             index / trip_size, index % trip_size, outputs[index],
                                             expected));
    }
    return seconds;
}

}  // namespace

Kernel trip_kernel(const Runtime& runtime) {
    return runtime.compile(trip_source).kernel("stream");
}

Trip trip_on_vectors(const Kernel& kernel) {
    std::vector<float> a(trip_size);
    std::vector<float> b(trip_size);
    return [=](std::span<const float> in, std::span<float> out) mutable {
        std::ranges::copy(in, a.begin());
        kernel(Range(trip_size), a, b);
        std::ranges::copy(b, out.begin());
    };
}

Trip trip_on_arrays(const Runtime& runtime, const Kernel& kernel) {
    const Array<float> a = runtime.array<float>(trip_size);
    const Array<float> b = runtime.array<float>(trip_size);
    return [=](std::span<const float> in, std::span<float> out) {
        std::ranges::copy(in, a.overwrite().begin());
        kernel(Range(trip_size), a, b);
        std::ranges::copy(b.read(), out.begin());
    };
}

Trip plain_trip(const Device& device) {
    constexpr std::size_t bytes = trip_size * sizeof(float);
    const PlainProgram program(device, trip_source);
    cl::CommandQueue queue = program.make_queue();
    cl::Buffer device_a(program.context(), CL_MEM_READ_ONLY, bytes);
    cl::Buffer device_b(program.context(), CL_MEM_WRITE_ONLY, bytes);
    cl::Kernel kernel = program.make_kernel("stream");
    kernel.setArg(0, device_a);
    kernel.setArg(1, device_b);

    std::vector<float> a(trip_size);
    std::vector<float> b(trip_size);
    return [=](std::span<const float> in, std::span<float> out) mutable {
        std::ranges::copy(in, a.begin());
        queue.enqueueWriteBuffer(device_a, CL_FALSE, 0, bytes, a.data());
        queue.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(trip_size));
        queue.enqueueReadBuffer(device_b, CL_TRUE, 0, bytes, b.data());
        std::ranges::copy(b, out.begin());
    };
}

RunRound rounds_of_trips(Trip trip, std::size_t count) {
    return [trip = std::move(trip), count, round = std::make_shared<std::uint64_t>(0)](Check) {
        return run_trips(trip, count, ++*round);
    };
}

}  // namespace yoke::bench
