#include "self_test.hpp"

#include <fmt/core.h>

#include <functional>
#include <numeric>

#include <yoke/yoke.hpp>

namespace yoke::cli {
namespace {

constexpr const char* source =
#include "self_test.cl.inc"
    ;

/// Large enough to be sent in several chunks, and odd so that no work-group size divides it.
constexpr int count = (1 << 22) + 1;

Array<int> ramp(const Runtime& runtime, int first) {
    Array<int> array = runtime.array<int>(count);
    const View<int> values = array.overwrite();
    std::iota(values.begin(), values.end(), first);
    return array;
}

void expect_contents(const Array<int>& array, const std::function<int(int)>& expected) {
    const View<const int> values = array.read();
    for (int i = 0; i < count; ++i) {
        if (values[i] != expected(i)) {
            throw Error(fmt::format("element {} is {}, not {}", i, values[i], expected(i)));
        }
    }
}

void test_buffers(const Runtime& runtime) {
    constexpr int filled = 100;
    const Array<int> original = ramp(runtime, 0);
    const Array<int> copy = runtime.array<int>(count);
    original.prefetch(runtime.devices()[0]);
    copy.copy_from(original);
    copy.fill(-1, 0, filled);
    copy.prefetch(runtime.devices()[0]).wait();
    expect_contents(copy, [](int i) { return i < filled ? -1 : i; });
}

void test_streaming_add(const Runtime& runtime) {
    const Kernel add = runtime.compile(source).kernel("add");
    const Array<int> sum = runtime.array<int>(count);
    add(Range(count), split(ramp(runtime, 0)), split(ramp(runtime, 7)), overwrite(split(sum)));
    expect_contents(sum, [](int i) { return 2 * i + 7; });
}

/// Why the test failed, or nothing. The shares are equal, so that every device takes part.
std::string error_of(void (*test)(const Runtime&), const Devices& devices, Options options) {
    options.shares = std::vector<double>(devices.size(), 1.0);
    try {
        test(Runtime(devices, options));
        return {};
    } catch (const Error& error) {
        return error.what();
    }
}

}  // namespace

std::vector<TestResult> self_test(const Devices& devices, Options options) {
    options.devices.reset();  // They are already selected.
    // Working in place would leave the transfers untested.
    options.zero_copy = options.zero_copy.value_or(false);

    std::vector<TestResult> results;
    for (std::size_t i = 0; i < devices.size(); ++i) {
        const Devices one = devices[i];
        const std::string index = std::to_string(i);
        results.push_back({"buffers", index, error_of(test_buffers, one, options)});
        results.push_back({"streaming add", index, error_of(test_streaming_add, one, options)});
        results.push_back({"n-body", index, one.ranking().front().error});
    }
    if (devices.size() > 1) {
        results.push_back({"streaming add", "all", error_of(test_streaming_add, devices, options)});
    }
    return results;
}

}  // namespace yoke::cli
