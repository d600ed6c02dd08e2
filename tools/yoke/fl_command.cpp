#include "fl_command.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <iostream>
#include <span>
#include <utility>

#include <yoke/fl/queue.hpp>
#include <yoke/fl/runner.hpp>

#include "console.hpp"
#include "fl_batch.hpp"
#include "io/image.hpp"
#include "io/npy.hpp"
#include "outputs.hpp"
#include "picture_warnings.hpp"
#include "progress.hpp"

namespace yoke::cli {
namespace {

fl::Runner make_runner(const FlWords& words, const Options& options, Console& console) {
    const auto print = [&console](std::string_view text) { console.print(text); };
    fl::RunnerOptions settings{.fuse = !words.no_fuse, .print = print};
    if (words.print_kernels) settings.on_kernel = print;
    const fl::Runner runner(Runtime(options), std::move(settings));
    for (const std::string& path : words.kernels) runner.add_kernels(path);
    std::error_code ignored;
    if (words.kernels.empty() && std::filesystem::exists(fl::default_kernel_folder, ignored)) {
        runner.add_kernels(fl::default_kernel_folder);
    }
    return runner;
}

/// Shares that are meant for other devices must not stand in the way where nothing runs.
Options without_shares(Options options) {
    options.shares = std::vector<double>();
    return options;
}

fl::Script checked_script(const std::string& path, const fl::ParseOptions& options,
                          const fl::Runner& runner, Console& console) {
    // Custom kernels are built here.
    const Progress progress(console, "Checking " + path);
    const fl::Script script = fl::Script::load(path, options);
    std::size_t errors = 0;
    for (const fl::Diagnostic& diagnostic : runner.check(script)) {
        console.report(diagnostic.text());
        if (!diagnostic.is_warning) ++errors;
    }
    if (errors > 0) {
        throw Error(fmt::format("{} has {} error{}", path, errors, errors == 1 ? "" : "s"));
    }
    return script;
}

void check_save(const NamedOutput& save, const fl::Script& script) {
    const auto names = save.is_array ? script.array_names() : script.texture_names();
    if (std::ranges::count(names, save.name) > 0) return;
    const auto others = save.is_array ? script.texture_names() : script.array_names();
    if (std::ranges::count(others, save.name) > 0) {
        throw ArgumentError(fmt::format(
            "--save: '{}' is {}", save.name,
            save.is_array ? "a texture: save it as .png or .jpg" : "an array: save it as .npy"));
    }
    throw ArgumentError(fmt::format(
        "--save: the script has no {} '{}'; it has {}", save.is_array ? "array" : "texture",
        save.name, names.empty() ? "none" : fmt::to_string(fmt::join(names, ", "))));
}

std::deque<io::OutputFile> write_drafts(const FlFiles& files, const fl::Result& result,
                                        Console& console) {
    std::deque<io::OutputFile> drafts;
    const auto write_picture = [&](const std::filesystem::path& path,
                                   std::span<const std::byte> rgba, std::string_view advice) {
        io::write_image(drafts.emplace_back(path), {result.size().width, result.size().height},
                        rgba);
        warn_if_transparent(console, path, rgba, io::rgba8, advice);
    };
    for (const NamedOutput& save : files.saves) {
        if (save.is_array) {
            const std::vector<std::uint8_t> bytes = result.array(save.name);
            io::write_npy(drafts.emplace_back(save.path),
                          {{io::NpyType::Kind::unsigned_integer, 1}, {bytes.size()}},
                          std::as_bytes(std::span(bytes)));
        } else {
            const fl::Image texture = result.texture(save.name);
            write_picture(save.path, std::as_bytes(std::span(texture.rgba)),
                          fmt::format("'setactive {} 3' and 'Set_v 1' make it opaque", save.name));
        }
    }
    const Array<std::uint8_t> pixels = result.pixels();
    write_picture(files.output, pixels.read_bytes(), script_alpha_advice);
    return drafts;
}

/// Refuses, from the input's header alone, what could not be saved.
void check_outputs(const FlFiles& files) {
    const io::ImageSize size =
        files.input
            ? io::ImageReader(*files.input, {fl::Size::most_side, fl::Size::most_pixels}).size()
            : io::ImageSize{files.size.width, files.size.height};
    io::check_image_output(files.output, size);
    for (const NamedOutput& save : files.saves) {
        if (!save.is_array) io::check_image_output(save.path, size);
    }
    for (const std::filesystem::path& path : files.outputs()) io::OutputFile::check_writable(path);
}

}  // namespace

void run_script(const FlWords& words, const Options& options) {
    const fl::ParseOptions parse_options = parse_script_options(words);
    const std::uint32_t seed = parse_seed(words);
    const FlFiles files = parse_files(words);
    std::optional<Batch> batch;
    if (files.is_folder) {
        batch.emplace(*files.input, files.output);
    } else {
        check_outputs(files);
    }

    Console console;
    const fl::Runner runner = make_runner(words, options, console);
    const fl::Script script = checked_script(words.script, parse_options, runner, console);
    for (const NamedOutput& save : files.saves) check_save(save, script);
    const auto run = [&](const auto& input) { return runner.run(script, input, seed); };
    if (batch) return batch->run(run, console);
    std::deque<io::OutputFile> drafts = with_progress(console, "Running " + words.script, [&] {
        return write_drafts(
            files, files.input ? run(load_input(*files.input, console)) : run(files.size), console);
    });
    commit_outputs(drafts, std::cout, "");
}

void check_script(const FlWords& words, const Options& options) {
    const fl::ParseOptions parse_options = parse_script_options(words);
    Console console;
    const fl::Runner runner = make_runner(words, without_shares(options), console);
    checked_script(words.script, parse_options, runner, console);
}

void list_instructions(const FlWords& words, const Options& options) {
    Console console;
    const fl::Runner runner = make_runner(words, without_shares(options), console);
    for (const fl::InstructionInfo& instruction : runner.instructions()) {
        console.print(fmt::format("{}{}{}{}", instruction.name,
                                  instruction.arguments.empty() ? "" : " ", instruction.arguments,
                                  instruction.is_custom ? "  # custom" : ""));
    }
}

}  // namespace yoke::cli
