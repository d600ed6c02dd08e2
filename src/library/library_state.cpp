#include "library/library_state.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <map>
#include <system_error>
#include <thread>
#include <utility>

#include <fmt/core.h>

#include <yoke/error.hpp>

#include "support/nearest.hpp"

namespace yoke::detail {
namespace {

using Files = std::vector<std::shared_ptr<LibraryFile>>;

/// Each may hold a compiler's memory.
constexpr std::size_t max_builders = 8;

void read_all_contents(const Files& files) {
    std::atomic<std::size_t> next = 0;
    const auto work = [&] {
        for (std::size_t i = next++; i < files.size(); i = next++) (void)files[i]->contents();
    };
    const auto builders =
        std::min<std::size_t>({files.size(), std::thread::hardware_concurrency(), max_builders});
    std::vector<std::future<void>> others;
    while (others.size() + 1 < builders) others.push_back(std::async(std::launch::async, work));
    work();
    for (std::future<void>& other : others) other.get();
}

/// A kernel, and the file of the library that offers it.
struct Offer {
    LibraryFile* file;
    const KernelInfo* kernel;

    /// Such a place is no one else's, whatever its name.
    [[nodiscard]] bool is_in_a_string() const {
        return !file->text().is_on_disk && kernel->place.file == file->text().path;
    }

    /// Whether both come from one header, or from one file that was added twice.
    [[nodiscard]] bool is_same_definition(const Offer& other) const {
        const SourcePlace& here = kernel->place;
        const SourcePlace& there = other.kernel->place;
        if (here.line != there.line || is_in_a_string() || other.is_in_a_string()) return false;
        std::error_code ignored;
        return here.file == there.file ||
               std::filesystem::equivalent(here.file, there.file, ignored);
    }
};

/// By name, each definition once, in order of precedence.
using Offers = std::map<std::string_view, std::vector<Offer>>;

void add_offers(Offers& offers, LibraryFile& file, const std::vector<KernelInfo>& kernels) {
    for (const KernelInfo& kernel : kernels) {
        const Offer offer{&file, &kernel};
        std::vector<Offer>& rivals = offers[kernel.name];
        const auto is_same = [&](const Offer& rival) { return rival.is_same_definition(offer); };
        if (std::ranges::none_of(rivals, is_same)) rivals.push_back(offer);
    }
}

std::vector<Duplicate> duplicates_in(const Offers& offers) {
    std::vector<Duplicate> duplicates;
    for (const auto& [name, rivals] : offers) {
        for (std::size_t i = 1; i < rivals.size(); ++i) {
            duplicates.push_back(
                {std::string(name), rivals[0].kernel->place, rivals[i].kernel->place});
        }
    }
    return duplicates;
}

}  // namespace

LibraryState::LibraryState(std::shared_ptr<Core> core, BuildOptions options)
    : core_(std::move(core)), options_(std::move(options)) {
    (void)source_from_text("", options_);
}

std::shared_ptr<LibraryState> LibraryState::with(BuildOptions options) const {
    auto other = std::make_shared<LibraryState>(core_, std::move(options));
    for (const auto& file : files()) other->add({file->text()});
    return other;
}

void LibraryState::add(std::vector<LibraryText> texts) {
    Files added;
    for (LibraryText& text : texts) {
        added.push_back(std::make_shared<LibraryFile>(core_, std::move(text), options_));
    }
    const std::lock_guard lock(mutex_);
    files_.insert(files_.end(), added.begin(), added.end());
}

LibraryState::Files LibraryState::files() const {
    const std::lock_guard lock(mutex_);
    return files_;
}

std::optional<Kernel> LibraryState::find(std::string_view name) const {
    for (const auto& file : files()) {
        if (file->offers(name)) return file->program().kernel(name);
    }
    return std::nullopt;
}

void LibraryState::refuse(std::string_view name) const {
    std::vector<std::string> names;
    for (const KernelInfo& kernel : list_names().kernels) names.push_back(kernel.name);
    std::string message = fmt::format("the library has no kernel '{}'", name);
    message += names.empty() ? "; it has none"
                             : fmt::format("; the nearest name is '{}'", nearest(name, names));
    for (const auto& file : files()) {
        const std::string error = file->why_kernels_are_unknown();
        if (error.empty()) continue;
        message += fmt::format("\nIt may be in {}, but {}", file->text().path.string(), error);
    }
    throw ArgumentError(message);
}

LibraryListing LibraryState::list_names() const {
    const Files all = files();
    Files unsure = all;
    std::erase_if(unsure, [](const auto& file) { return file->is_plain(); });
    read_all_contents(unsure);

    Offers offers;
    for (const auto& file : all) add_offers(offers, *file, file->offered());
    LibraryListing listing{{}, duplicates_in(offers), {}};
    for (const auto& [name, rivals] : offers) listing.kernels.push_back(*rivals.front().kernel);
    return listing;
}

LibraryListing LibraryState::list() const {
    const Files all = files();
    read_all_contents(all);

    LibraryListing listing;
    Offers offers;
    for (const auto& file : all) {
        const auto& [kernels, error] = file->contents();
        add_offers(offers, *file, kernels);
        if (!error.empty()) listing.errors.push_back({file->text().path.string(), error});
    }
    listing.duplicates = duplicates_in(offers);
    for (const auto& [name, rivals] : offers) {
        const Offer& used = rivals.front();
        if (used.file->contents().error.empty()) listing.kernels.push_back(*used.kernel);
    }
    return listing;
}

}  // namespace yoke::detail
