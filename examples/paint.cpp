// Turns a picture into an oil painting several times over, to show the devices' shares settling.
//
//     paint OUTPUT.png [IMAGE]

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <span>
#include <string>
#include <vector>

#include <yoke/yoke.hpp>

#include "io/image.hpp"

namespace {

constexpr const char* paint_source =
#include "paint.cl.inc"
    ;
constexpr const char* landscape_source =
#include "landscape.cl.inc"
    ;

constexpr int brush_radius = 8;
constexpr int max_launches = 8;
constexpr double patience_seconds = 15;

struct Picture {
    yoke::io::ImageSize size;
    yoke::Array<std::uint8_t> rgba;
};

/// Every device, except that a lone CPU is cut in two so that there are shares to see.
yoke::Runtime make_runtime() {
    const yoke::Devices all = yoke::Devices::all();
    const bool lone_cpu = all.size() == 1 && all[0].info().kind == yoke::DeviceKind::cpu &&
                          all[0].info().compute_units > 1;
    if (!lone_cpu || std::getenv("YOKE_DEVICES") != nullptr) return {};
    return yoke::Runtime(all[0].partition(2));
}

Picture load(const yoke::Runtime& rt, const std::filesystem::path& path) {
    yoke::io::ImageReader reader(path);
    Picture picture{reader.size(), rt.array<std::uint8_t>(reader.size().bytes())};
    const yoke::View<std::byte> pixels = picture.rgba.overwrite_bytes();
    reader.read(pixels);
    return picture;
}

Picture draw_landscape(const yoke::Runtime& rt) {
    const yoke::io::ImageSize size{960, 540};
    Picture picture{size, rt.array<std::uint8_t>(size.bytes())};
    const yoke::Kernel landscape = rt.compile(landscape_source).kernel("landscape");
    landscape(yoke::Range(size.width, size.height), picture.rgba, size.width, size.height).wait();
    return picture;
}

/// yoke infers from the source which pixels each device reads, and which it sets.
yoke::Event apply(const yoke::Kernel& paint, const Picture& picture, const Picture& painting) {
    const auto [width, height] = picture.size;
    return paint(yoke::Range(width, height), picture.rgba, painting.rgba, width, height,
                 brush_radius);
}

/// One line for a launch, with a bar in which each device's index fills its share.
void print_shares(int launch, double seconds, const yoke::Report& report) {
    constexpr double bar_length = 40;
    std::string bar;
    std::string percentages;
    double so_far = 0;
    for (std::size_t i = 0; i < report.devices.size(); ++i) {
        so_far += report.devices[i].share;
        bar.resize(std::lround(so_far * bar_length), static_cast<char>('0' + i % 10));
        percentages += fmt::format(" {:5.1f}%", 100 * report.devices[i].share);
    }
    std::cout << fmt::format("launch {} {:8.1f} ms  [{}]{}", launch, 1e3 * seconds, bar,
                             percentages)
              << std::endl;
}

void paint_repeatedly(const yoke::Kernel& paint, const Picture& picture, const Picture& painting) {
    using Clock = std::chrono::steady_clock;
    yoke::Report report;
    double total_seconds = 0;
    for (int launch = 1; launch <= max_launches && total_seconds < patience_seconds; ++launch) {
        const Clock::time_point start = Clock::now();
        report = apply(paint, picture, painting).report();
        const double seconds = std::chrono::duration<double>(Clock::now() - start).count();
        print_shares(launch, seconds, report);
        total_seconds += seconds;
    }
    std::cout << "\nThe last launch:\n" << report << '\n';
}

/// Unlike devices may round floats differently, so a channel may be off by one.
bool look_alike(const Picture& a, const Picture& b) {
    return std::ranges::equal(a.rgba.read(), b.rgba.read(),
                              [](int x, int y) { return std::abs(x - y) <= 1; });
}

}  // namespace

int main(int argc, char** argv) try {
    const std::span<char*> words(argv, argc);
    if (words.size() != 2 && words.size() != 3) {
        std::cerr << "usage: paint OUTPUT.png [IMAGE]\n";
        return 2;
    }
    const std::filesystem::path output = words[1];
    yoke::io::OutputFile::check_writable(output);

    const yoke::Runtime rt = make_runtime();
    const Picture picture = words.size() == 3 ? load(rt, words[2]) : draw_landscape(rt);
    yoke::io::check_image_output(output, picture.size);
    std::cout << fmt::format("Painting {}x{} pixels on:\n", picture.size.width,
                             picture.size.height);
    for (std::size_t i = 0; i < rt.devices().size(); ++i) {
        std::cout << fmt::format("  {}  {}\n", i, rt.devices()[i].name());
    }
    std::cout << '\n';

    const yoke::Kernel paint = rt.compile(paint_source).kernel("paint");
    const Picture painting{picture.size, rt.array<std::uint8_t>(picture.size.bytes())};
    paint_repeatedly(paint, picture, painting);

    const std::vector<double> shares = paint.shares();
    const auto busiest = std::ranges::max_element(shares) - shares.begin();
    const Picture undivided{picture.size, rt.array<std::uint8_t>(picture.size.bytes())};
    apply(paint.on(std::to_string(busiest)), picture, undivided);
    if (!look_alike(painting, undivided)) {
        throw yoke::Error(fmt::format("the painting differs from device {}'s alone", busiest));
    }

    yoke::io::OutputFile file(output);
    yoke::io::write_image(file, painting.size, painting.rgba.read_bytes());
    file.commit();
    std::cout << fmt::format("Device {} alone paints the same picture. Saved {}\n", busiest,
                             output.string());
    return 0;
} catch (const std::exception& error) {
    std::cerr << "paint: " << error.what() << '\n';
    return 1;
}
