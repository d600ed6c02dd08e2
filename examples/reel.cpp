// Runs the pictures of a folder through a pipeline of six stages, as the frames of a film.
//
//     reel INPUT_FOLDER OUTPUT_FOLDER

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <iostream>
#include <span>
#include <string>
#include <vector>

#include <yoke/yoke.hpp>

#include "io/file_format.hpp"
#include "io/image.hpp"

namespace {

namespace fs = std::filesystem;
using Byte = std::uint8_t;
using Turn = std::array<int, 2>;

constexpr const char* source =
#include "reel.cl.inc"
    ;

constexpr std::size_t w = 640;
constexpr std::size_t h = 360;

struct Folder {
    std::vector<fs::path> pictures;
    std::uint64_t max_bytes = 0;
};

Folder list_pictures(const fs::path& path) {
    Folder folder;
    for (const fs::directory_entry& entry : fs::directory_iterator(path)) {
        const bool is_hidden = entry.path().filename().string().starts_with('.');
        if (is_hidden || !entry.is_regular_file() || !yoke::io::is_image_name(entry.path()))
            continue;
        folder.pictures.push_back(entry.path());
        folder.max_bytes =
            std::max(folder.max_bytes, yoke::io::ImageReader(entry.path()).size().bytes());
    }
    if (folder.pictures.empty()) throw yoke::Error(path.string() + " has no PNG or JPEG pictures");
    std::ranges::sort(folder.pictures);
    return folder;
}

/// Black bars above and below, and clear between them.
std::vector<Byte> letterbox() {
    std::vector<Byte> rgba(4 * w * h);
    for (std::size_t i = 0; i < w * h / 12; ++i)
        rgba[4 * i + 3] = rgba[rgba.size() - 1 - 4 * i] = 255;
    return rgba;
}

Turn turn_by(double radians) {
    return {static_cast<int>(4096 * std::cos(radians)), static_cast<int>(4096 * std::sin(radians))};
}

/// Writes a frame, and moves the progress bar on.
void save(const fs::path& folder, std::size_t index, std::size_t count,
          std::span<const Byte> rgba) {
    yoke::io::OutputFile file(folder / fmt::format("frame{:05}.png", index));
    yoke::io::write_image(file, {w, h}, std::as_bytes(rgba));
    file.commit();
    const std::size_t done = index + 1;
    std::cerr << fmt::format("\r[{:40}] {}/{}{}", std::string(40 * done / count, '#'), done, count,
                             done == count ? "\n" : "");
}

yoke::PipelineReport make_film(const Folder& folder, const fs::path& output) {
    const yoke::Runtime rt;
    const auto kernel = [program = rt.compile(source)](auto name) { return program.kernel(name); };
    const yoke::Range all(w, h);
    const std::size_t n = 4 * w * h;
    // NOLINTBEGIN(readability-isolate-declaration)
    const yoke::Input<Byte> picture("picture", folder.max_bytes), overlay("overlay", n);
    const yoke::InputValue<std::uint64_t> width("width"), height("height"), gain("gain");
    const yoke::InputValue<Turn> turn("turn");
    const yoke::Link<Byte> sized("sized", n), lit("lit", n), streaked("streaked", n);
    const yoke::Link<Byte> soft("soft", n), turned("turned", n), mixed("mixed", n);
    // NOLINTEND(readability-isolate-declaration)
    const yoke::Output<Byte> frame("frame", n);
    const auto trail = rt.array<std::uint16_t>(n);

    const yoke::Pipeline line({
        yoke::Stage("resize").add(kernel("resize"), all, picture, width, height, sized, w, h),
        yoke::Stage("expose")
            .initialise(kernel("grey_out"), yoke::Range(w * h), trail)
            .add(kernel("expose"), all, sized, gain, trail, lit, w),
        yoke::Stage("blur")
            .add(kernel("blur_rows"), all, lit, streaked, w)
            .add(kernel("blur_columns"), all, streaked, soft, w, h),
        yoke::Stage("rotate").add(kernel("rotate_about_centre"), all, soft, turn, turned, w, h),
        yoke::Stage("blend").add(kernel("blend"), all, turned, overlay, mixed, w),
        yoke::Stage("finish").add(kernel("finish"), all, mixed, frame, w, h),
    });
    const std::size_t count = folder.pictures.size();
    for (std::size_t i = 0; i < count; ++i) {
        yoke::io::ImageReader reader(folder.pictures[i]);
        auto item = line.item().set(width, reader.size().width).set(height, reader.size().height);
        item.set(gain, 224 + 64 * i / count).set(turn, turn_by(0.02 * static_cast<double>(i)));
        if (i == 0) item.set(overlay, letterbox());  // It stays until it is set again.
        reader.read(std::as_writable_bytes(
            std::span<Byte>(item.overwrite(picture).data(), reader.size().bytes())));
        line.push(item);
        while (const auto done = line.try_pop())
            save(output, done->index(), count, done->read(frame));
    }
    for (const auto& done : line.drain()) save(output, done.index(), count, done.read(frame));
    return line.report();
}

}  // namespace

int main(int argc, char** argv) try {
    const std::span<char*> words(argv, argc);
    if (words.size() != 3) {
        std::cerr << "usage: reel INPUT_FOLDER OUTPUT_FOLDER\n";
        return 2;
    }
    const Folder folder = list_pictures(words[1]);
    fs::create_directories(words[2]);
    if (fs::equivalent(words[1], words[2]))
        throw yoke::Error("the frames would mingle with the pictures; give another output folder");
    std::cout << make_film(folder, words[2]);
    return 0;
} catch (const std::exception& error) {
    std::cerr << "reel: " << error.what() << '\n';
    return 1;
}
