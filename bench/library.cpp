#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <random>
#include <stdexcept>
#include <system_error>

#include <fmt/core.h>

#include <yoke/library.hpp>

#include "benchmarks.hpp"
#include "harness/race.hpp"

namespace yoke::bench {
namespace {

namespace fs = std::filesystem;

/// A folder that is removed, with all it holds, at the end of the scope.
class Scratch {
public:
    Scratch() {
        if (::mkdtemp(path_.data()) == nullptr) {
            throw std::system_error(errno, std::generic_category(), "cannot create " + path_);
        }
    }
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch() {
        std::error_code ignored;
        fs::remove_all(path_, ignored);
    }

    fs::path operator/(const std::string& name) const { return fs::path(path_) / name; }

private:
    std::string path_ = (fs::temp_directory_path() / "yoke-bench-XXXXXX").string();
};

std::string kernel_name(std::size_t index) {
    return fmt::format("filter_{:03}", index);
}

/// Each file has a number that no earlier run had, so the driver's own cache does not know it.
void write_files(const fs::path& folder, std::size_t count) {
    fs::create_directories(folder);
    const unsigned salt = std::random_device()();
    for (std::size_t index = 0; index < count; ++index) {
        std::ofstream(folder / (kernel_name(index) + ".cl")) << fmt::format(
            "float shape(float x) {{ return x * x + as_float({}u); }}\n"
            "kernel void {}(global const float* x, global float* y, float gain) {{\n"
            "    y[get_global_id(0)] = gain * shape(x[get_global_id(0)]);\n"
            "}}\n",
            salt, kernel_name(index));
    }
}

void check_listing(const LibraryListing& listing, std::size_t count) {
    listing.throw_if_errors();
    const ElementType real = ElementType::of<float>();
    const std::vector<Parameter> parameters{{"x", "float", real, AddressSpace::global, true},
                                            {"y", "float", real, AddressSpace::global, false},
                                            {"gain", "float", real, AddressSpace::value, false}};
    if (listing.kernels.size() != count) throw std::runtime_error("kernels are missing");
    for (std::size_t index = 0; index < count; ++index) {
        const KernelInfo& kernel = listing.kernels[index];
        if (kernel.name != kernel_name(index) || kernel.parameters != parameters ||
            kernel.place.line != 2 || fs::path(kernel.place.file).stem() != kernel.name) {
            throw std::runtime_error(kernel.name + " is listed wrongly");
        }
    }
}

/// A folder is cold only once, so those times are single. `driver_warm` has only the driver's
/// cache.
Result listing(const Machine& machine) {
    const auto count = machine.pick<std::size_t>(3, 100, 100);
    const Scratch scratch;
    write_files(scratch / "kernels", count);
    const auto list = [&](const std::string& cache) {
        const Runtime runtime = make_runtime(machine.gpu_only(), {.cache_dir = scratch / cache});
        LibraryListing found;
        const double seconds =
            seconds_of([&] { found = Library(runtime).add_folder(scratch / "kernels").list(); });
        check_listing(found, count);
        return seconds;
    };
    const double cold = list("cache");
    const double driver_warm = list("other_cache");
    std::vector<double> warm(11);
    for (double& seconds : warm) seconds = list("cache");

    Result result;
    result.timings = {{"yoke", median(warm)}, {"cold", cold}, {"driver_warm", driver_warm}};
    result.expect_within(0.1, "cold");
    result.facts["files"] = count;
    return result;
}

}  // namespace

Case library_case() {
    return {"library listing", listing};
}

}  // namespace yoke::bench
