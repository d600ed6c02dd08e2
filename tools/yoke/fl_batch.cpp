#include "fl_batch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <deque>
#include <forward_list>
#include <future>
#include <map>
#include <string>
#include <thread>
#include <utility>

#include "io/file_error.hpp"
#include "io/file_format.hpp"
#include "io/image.hpp"
#include "picture_warnings.hpp"
#include "progress.hpp"

namespace yoke::cli {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> images_in(const fs::path& folder) {
    std::error_code error;
    const fs::directory_iterator entries(folder, error);
    if (error) throw io::FileError(folder, "cannot read: " + error.message());
    std::vector<fs::path> images;
    for (const fs::directory_entry& entry : entries) {
        const bool is_hidden = entry.path().filename().string().starts_with('.');
        if (io::is_image_name(entry.path()) && !is_hidden && !entry.is_directory(error)) {
            images.push_back(entry.path());
        }
    }
    if (images.empty()) throw io::FileError(folder, "it holds no .png, .jpg, .jpeg or .bmp file");
    std::ranges::sort(images);
    return images;
}

/// It holds on to the pixels alone, so the run's other buffers are freed.
std::future<void> start_saving(const fl::Result& result, const fs::path& path, Console& console) {
    return std::async(std::launch::async,
                      [pixels = result.pixels(), size = result.size(), path, &console] {
                          io::OutputFile file(path);
                          const View<const std::byte> rgba = pixels.read_bytes();
                          io::write_image(file, {size.width, size.height}, rgba);
                          file.commit();
                          warn_if_transparent(console, path, rgba, io::rgba8, script_alpha_advice);
                      });
}

/// Counts the images that have ended, and reports those that failed.
class Tally {
public:
    Tally(Console& console, std::size_t total) : console_(console), total_(total) {}

    /// Waits for an image's last stage.
    void settle(const fs::path& input, std::future<void> outcome) {
        try {
            outcome.get();
        } catch (const io::FileError& error) {
            fail(error.what());
        } catch (const std::exception& error) {
            // A script's fault is likely to be that of every image.
            const bool is_repeat = std::exchange(last_problem_, error.what()) == error.what();
            fail(input.string() + ": " + (is_repeat ? "the same failure" : last_problem_));
        }
        ++done_;
    }

    [[nodiscard]] std::size_t done() const { return done_; }

    /// Any thread may ask.
    [[nodiscard]] Progress::Status status() const {
        const std::size_t done = done_;
        return {fmt::format("{} of {} images", done, total_),
                static_cast<double>(done) / static_cast<double>(total_)};
    }

    void check() const {
        if (failed_ > 0) throw Error(fmt::format("{} of {} images failed", failed_, total_));
    }

private:
    void fail(const std::string& message) {
        ++failed_;
        console_.report("yoke: " + message);
    }

    Console& console_;
    std::size_t total_;
    std::atomic<std::size_t> done_ = 0;
    std::size_t failed_ = 0;
    std::string last_problem_;
};

/// The folders that are missing from a path. Those that stay empty are removed again.
class NewFolders {
public:
    explicit NewFolders(const fs::path& folder) {
        fs::path so_far;
        for (const fs::path& part : folder) {
            so_far /= part;
            std::error_code error;
            if (fs::is_directory(so_far, error)) continue;
            made_.emplace_front(so_far, [&] {
                fs::create_directory(so_far, error);
                if (error)
                    throw io::FileError(folder, "cannot make the folder: " + error.message());
            });
        }
    }

private:
    std::forward_list<io::TemporaryPath> made_;  ///< The innermost first.
};

std::future<void> current_failure() {
    std::promise<void> promise;
    promise.set_exception(std::current_exception());
    return promise.get_future();
}

}  // namespace

fl::Image load_input(const fs::path& path, Console& console) {
    fl::Image image = fl::Image::load(path);
    warn_if_rounded(console, path, io::ImageReader(path).format(), io::rgba8, "");
    return image;
}

Batch::Batch(const fs::path& inputs, fs::path outputs) : folder_(std::move(outputs)) {
    std::error_code ignored;
    if (fs::equivalent(inputs, folder_, ignored)) {
        throw io::FileError(folder_, "the outputs need a folder of their own, not the inputs'");
    }
    std::map<fs::path, fs::path> sources;
    for (const fs::path& input : images_in(inputs)) {
        const fs::path output = folder_ / input.filename().replace_extension(".png");
        if (const auto [first, is_new] = sources.emplace(output, input); !is_new) {
            throw Error(fmt::format("{} and {} would both be saved as {}: rename one",
                                    first->second.string(), input.string(), output.string()));
        }
        items_.push_back({input, output});
    }
}

std::size_t Batch::images_per_stage() const {
    constexpr std::uint64_t max_bytes = std::uint64_t{512} << 20;
    constexpr unsigned max_images = 8;
    std::uint64_t largest = 1;
    for (const Item& item : items_) {
        try {
            largest = std::max(largest, io::ImageReader(item.input).size().bytes());
        } catch (const io::FileError&) {
            // It is reported in its turn.
        }
    }
    const unsigned threads = std::clamp(std::thread::hardware_concurrency(), 1U, max_images);
    return std::clamp<std::uint64_t>(max_bytes / largest, 1, threads);
}

void Batch::run(const std::function<fl::Result(const fl::Image&)>& compute,
                Console& console) const {
    const NewFolders folders(folder_);
    for (const Item& item : items_) io::OutputFile::check_writable(item.output);
    const std::size_t depth = images_per_stage();
    Tally tally(console, items_.size());
    const Progress progress(console, [&] { return tally.status(); });
    std::deque<std::future<fl::Image>> loading;
    std::deque<std::future<void>> saving;
    std::size_t loads = 0;
    const auto load_ahead = [&] {
        while (loading.size() < depth && loads < items_.size()) {
            loading.push_back(std::async(std::launch::async, load_input, items_[loads++].input,
                                         std::ref(console)));
        }
    };
    const auto save_down_to = [&](std::size_t count) {
        for (; saving.size() > count; saving.pop_front()) {
            tally.settle(items_[tally.done()].input, std::move(saving.front()));
        }
    };

    load_ahead();
    for (const Item& item : items_) {
        std::future<fl::Image> image = std::move(loading.front());
        loading.pop_front();
        image.wait();
        load_ahead();
        try {
            saving.push_back(start_saving(compute(image.get()), item.output, console));
        } catch (const std::exception&) {
            saving.push_back(current_failure());
        }
        save_down_to(depth);
    }
    save_down_to(0);
    tally.check();
}

}  // namespace yoke::cli
