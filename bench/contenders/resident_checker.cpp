#include "contenders/resident_checker.hpp"

#include <memory>
#include <stdexcept>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "contenders/plain_resident.hpp"
#include "harness/sampling.hpp"

namespace yoke::bench {

ResidentChecker::ResidentChecker(const Device& device, ResidentJob job)
    : job_(std::move(job)), program_(device, job_.source) {}

RunRound ResidentChecker::rounds_of(ResidentContender& contender) const {
    return [this, &contender, runs = std::make_shared<std::size_t>(0)](Check check) {
        const double seconds = seconds_of([&] { contender.run(); });
        ++*runs;
        if (check == Check::thorough) verify(contender, *runs);
        return seconds;
    };
}

void ResidentChecker::verify(ResidentContender& contender, std::size_t runs) const {
    PlainResident reference(program_, job_);
    for (std::size_t run = 0; run < runs; ++run) reference.run();

    for (std::size_t array = 0; array < job_.arrays; ++array) {
        const std::vector<float> expected = reference.fetch(array);
        const std::vector<float> actual = contender.fetch(array);
        parallel_for(expected.size(), [&](std::size_t index) {
            if (actual[index] == expected[index]) return;
            throw std::runtime_error(
                fmt::format("after {} runs, element {} of array {} is {}, but should be {}", runs,
                            index, array, actual[index], expected[index]));
        });
    }
}

}  // namespace yoke::bench
