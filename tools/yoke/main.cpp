#include <CLI/CLI.hpp>

#include <algorithm>
#include <cstdint>
#include <exception>
#include <iostream>
#include <map>
#include <new>
#include <span>
#include <string>
#include <string_view>

#include <yoke/yoke.hpp>

#include "cluster.hpp"
#include "devices_command.hpp"
#include "exec_command.hpp"
#include "fl_command.hpp"
#include "io/signal_cleanup.hpp"
#include "kernels_command.hpp"
#include "outputs.hpp"
#include "run_command.hpp"
#include "run_request.hpp"
#include "support/text.hpp"
#include "usage_error.hpp"

namespace yoke::cli {
namespace {

constexpr int exit_success = 0;
constexpr int exit_failure = 1;
constexpr int exit_usage = 2;

/// `texts` gets each option as it was written, by its field.
void add_runtime_flags(CLI::App& command, Options& options,
                       std::map<std::string, std::string>& texts) {
    constexpr const char* group = "Runtime options, which override the variables";
    const auto add = [&](const std::string& field, const char* value, const char* help) {
        std::string flag = "--" + field;
        std::ranges::replace(flag, '_', '-');
        const auto set = [&options, &texts, field, flag](const std::string& text) {
            texts[field] = text;
            try {
                options.set(field, text);
            } catch (const ArgumentError& error) {
                throw UsageError(flag + ": " + error.what());
            }
        };
        command.add_option_function<std::string>(flag, set, help)->type_name(value)->group(group);
    };
    add("devices", "LIST", "Indices, kinds or parts of names; cpu/2 cuts the CPU (YOKE_DEVICES)");
    add("shares", "LIST", "Fixed weights such as 1,3, in place of balancing (YOKE_SHARES)");
    add("zero_copy", "0|1", "Whether CPUs work on host memory in place (YOKE_ZERO_COPY)");
    add("memory_limit", "BYTES", "Memory to hold on each device (YOKE_MEMORY_LIMIT)");
    add("queues", "1-16", "Queues for each device (YOKE_QUEUES)");
    add("fold", "0|1", "Whether repeats may run as one launch (YOKE_FOLD)");
    add("trace", "FILE", "Write a timeline, for Perfetto (YOKE_TRACE)");
    add("pin_limit", "BYTES", "Memory to pin for each GPU, with K, M or G (YOKE_PIN_LIMIT)");
    const auto set_check = [&options, &texts](std::int64_t count) {
        options.check = count > 0;
        texts["check"] = count > 0 ? "1" : "0";
    };
    command.add_flag_function("--check", set_check, "Verify footprints first, slowly (YOKE_CHECK)")
        ->group(group);
    add("analyser", "FILE", "The program that infers footprints, or off (YOKE_ANALYSER)");
    add("cache_dir", "DIR", "Where built kernels are kept; '' for nowhere (YOKE_CACHE_DIR)");
    add("log", "LEVEL", "off, error, warning, info or debug (YOKE_LOG)");
}

void add_optional(CLI::App& command, const char* flag, std::optional<std::string>& target,
                  const char* value, const char* help) {
    const auto set = [&target](const std::string& text) { target = text; };
    command.add_option_function<std::string>(flag, set, help)->type_name(value);
}

void add_repeatable(CLI::App& command, const char* flag, std::vector<std::string>& target,
                    const char* value, const char* help) {
    command.add_option(flag, target, help)->type_name(value)->allow_extra_args(false);
}

void add_build_flags(CLI::App& command, BuildWords& words) {
    add_repeatable(command, "-D", words.defines, "NAME[=VALUE]", "Define a macro");
    add_repeatable(command, "-I", words.include_dirs, "DIR", "Search a folder for #include");
    add_repeatable(command, "--flags", words.flags, "TEXT",
                   "Options for the OpenCL compiler, such as -cl-std=CL2.0");
}

CLI::App& add_devices_command(CLI::App& app, DevicesRequest& request) {
    CLI::App& command = *app.add_subcommand("devices", "List the OpenCL devices");
    command.add_flag("--json", request.json, "Print JSON");
    command.add_flag("--rank", request.rank, "Time an n-body step, and list the fastest first");
    command.add_flag("--test", request.test, "Check that each device gives right answers");
    return command;
}

CLI::App& add_kernels_command(CLI::App& app, KernelsRequest& request) {
    CLI::App& command = *app.add_subcommand("kernels", "List the kernels in a folder");
    command.add_option("DIR", request.folder, "Searched for .cl files")->required()->type_name("");
    command.add_flag("--json", request.json, "Print JSON");
    add_build_flags(command, request.build);
    add_optional(command, "--type", request.type, "TYPE", "Define T as a type such as uchar4");
    return command;
}

CLI::App& add_run_command(CLI::App& app, RunWords& words) {
    CLI::App& command = *app.add_subcommand("run", "Run a kernel on all the devices");
    command.add_option("FILE", words.file, "OpenCL C source")->required()->type_name("");
    command.add_option("KERNEL", words.kernel, "The kernel's name")->required()->type_name("");
    command.add_option("ARG", words.arguments, "NAME=VALUE for each parameter")->type_name("");
    command.add_option("--global", words.global, "Work-items")->required()->type_name("X[,Y[,Z]]");
    add_optional(command, "--local", words.local, "X[,Y[,Z]]", "Work-group size");
    add_optional(command, "--offset", words.offset, "X[,Y[,Z]]", "The first global ids");
    command.add_flag("--round-up", words.round_up, "Pad the range to whole work-groups");
    add_build_flags(command, words.build);
    add_repeatable(command, "--access", words.accesses, "NAME=ACCESS",
                   "Declare what the kernel touches");
    add_repeatable(command, "--save", words.saves, "NAME=FILE",
                   "Save an array or image as .npy, .png or .jpg");
    command.add_option("--repeat", words.repeat, "Launch N times on the same arrays")
        ->type_name("N");
    add_optional(command, "--report", words.report, "FILE", "Write the report as JSON too");
    command.footer(
        R"(VALUE is a number; a vector such as 1,-2,0.5,4; FILE.npy, FILE.npz[:KEY], FILE.csv,
FILE.bin or an image (.png, .jpg, .bmp); zeros:COUNT or zeros:ROWSxCOLUMNS; null;
or local:COUNT. Sizes are in elements of the parameter's type.

An image parameter takes a picture, a NumPy array or zeros:HEIGHTxWIDTH. Add
@ORDER,TYPE to choose its format, as in zeros:480x640@rgba,float32. A sampler is
sampler:WORDS, from nearest, linear, none, clamp_to_edge, clamp, repeat,
mirrored_repeat and normalised.

ACCESS is for an array whose footprint yoke cannot infer: split[:K], halo:R[:K],
per_group:K, strided:OFFSET:STRIDE:EXTENT[:ROWS:PITCH][@DIM], whole or
reduce:sum|min|max|and|or|xor. Put overwrite: before it if the kernel sets every
element.

Example:
  yoke run saxpy.cl saxpy --global 1000000 a=2.5 x=x.npy y=y.npy --save y=out.npy)");
    return command;
}

CLI::App& add_exec_command(CLI::App& app, ExecRequest& request) {
    CLI::App& command =
        *app.add_subcommand("exec", "Run any OpenCL program on all the devices, as one");
    const auto add = [&](const std::string& name, const char* value, const char* help) {
        const auto set = [&request, name](const std::string& text) {
            request.settings[name] = text;
        };
        return command.add_option_function<std::string>("--" + name, set, help)->type_name(value);
    };
    const auto check_bytes = [](const std::string& text) -> std::string {
        return detail::parse_bytes(text) > 0U
                   ? ""
                   : "'" + text + "' is no number of bytes, such as 512M or 2G";
    };
    add("memory", "BYTES", "The memory that the device says it has (YOKE_MEMORY)")
        ->check(check_bytes);
    add("type", "gpu|cpu", "The type that it says it is; by default gpu (YOKE_TYPE)")
        ->check(CLI::IsMember({"gpu", "cpu"}).description(""));
    add("report", "FILE", "Write what each kernel's launches did, as JSON (YOKE_REPORT)");
    command.add_option("PROGRAM", request.command, "A program, and then its own arguments")
        ->type_name("");
    command.footer("Example:\n  yoke exec --report report.json python segment.py");
    return command;
}

/// How many of the words are yoke's own. The parser would look for flags among the program's.
int count_own_words(const CLI::App& exec, std::span<const char* const> words) {
    if (words.size() < 2 || words[1] != exec.get_name()) return static_cast<int>(words.size());
    std::size_t next = 2;
    while (next < words.size() && words[next][0] == '-') {
        const std::string word = words[next++];
        if (word == "--") break;
        const CLI::Option* const option = exec.get_option_no_throw(word);
        if (option != nullptr && option->get_items_expected_max() > 0) ++next;
    }
    return static_cast<int>(std::min(next, words.size()));
}

void add_fl_kernels_flag(CLI::App& command, FlWords& words) {
    add_repeatable(command, "--kernels", words.kernels, "DIR",
                   "Custom kernels; by default resources/kernel, if it exists");
}

void add_script_flags(CLI::App& command, FlWords& words) {
    command.add_option("SCRIPT", words.script, "An FL script")->required()->type_name("");
    add_fl_kernels_flag(command, words);
    add_repeatable(command, "-D", words.symbols, "SYMBOL", "Define a symbol for ~if");
    add_optional(command, "--dialect", words.dialect, "older|newer",
                 "By default, each script is judged by its words");
}

CLI::App& add_fl_run_command(CLI::App& fl, FlWords& words) {
    CLI::App& command = *fl.add_subcommand("run", "Run a script, and save its result");
    add_optional(command, "--input", words.input, "IMAGE",
                 "A PNG, JPEG or BMP, or a folder of them");
    add_optional(command, "--size", words.size, "WxH", "Start from zeros; by default 256x256");
    command.add_option("--output", words.output, "A .png or .jpg, or a folder for a folder")
        ->required()
        ->type_name("IMAGE");
    add_repeatable(command, "--save", words.saves, "NAME=FILE",
                   "Save a texture as .png or .jpg, or an array as .npy");
    command.add_option("--seed", words.seed, "Of all randomness; by default 0")->type_name("N");
    add_script_flags(command, words);
    command.add_flag("--no-fuse", words.no_fuse, "Launch each instruction on its own");
    command.add_flag("--print-kernels", words.print_kernels, "Print the generated OpenCL C");
    command.footer(R"(Examples:
  yoke fl run wood.fl --size 1024x1024 --seed 7 --output wood.png
  yoke fl run filter.fl --input photos --output filtered)");
    return command;
}

CLI::App& add_fl_check_command(CLI::App& fl, FlWords& words) {
    CLI::App& command = *fl.add_subcommand("check", "Report a script's errors and warnings");
    add_script_flags(command, words);
    return command;
}

CLI::App& add_fl_instructions_command(CLI::App& fl, FlWords& words) {
    CLI::App& command = *fl.add_subcommand("instructions", "List what scripts may use");
    add_fl_kernels_flag(command, words);
    return command;
}

/// Parses a command line. False if there is no more to do, as after printing help.
bool parse(CLI::App& app, int argc, const char* const* argv) {
    try {
        app.parse(argc, argv);
        return true;
    } catch (const std::exception&) {
        // The parser may have stopped short of the flag.
        const std::span words(argv, static_cast<std::size_t>(argc));
        const bool is_rank = std::ranges::count(words, std::string_view("--cluster")) > 0;
        if (is_rank && !call_off_cluster()) return false;
        try {
            throw;
        } catch (const CLI::Success& help_or_version) {
            app.exit(help_or_version);
            return false;
        } catch (const CLI::ParseError& error) {
            throw UsageError(error.what());
        }
    }
}

/// Carries out a command line, and gives the status to exit with. Failures are thrown.
int execute(int argc, const char* const* argv) {
    CLI::App app("Runs OpenCL kernels on every GPU and CPU at hand, as one device.", "yoke");
    app.set_version_flag("--version", "yoke " + std::string(version()));
    app.require_subcommand(0, 1);

    Options options;
    DevicesRequest devices_request;
    KernelsRequest kernels_request;
    RunWords run_words;
    FlWords fl_words;
    ExecRequest exec_request;
    bool on_cluster = false;
    CLI::App& devices = add_devices_command(app, devices_request);
    CLI::App& kernels = add_kernels_command(app, kernels_request);
    CLI::App& run = add_run_command(app, run_words);
    CLI::App& exec = add_exec_command(app, exec_request);
    CLI::App& fl = *app.add_subcommand("fl", "Run and check FL texture scripts");
    fl.require_subcommand(0, 1);
    CLI::App& fl_run = add_fl_run_command(fl, fl_words);
    CLI::App& fl_check = add_fl_check_command(fl, fl_words);
    CLI::App& fl_instructions = add_fl_instructions_command(fl, fl_words);
    for (CLI::App* command : {&devices, &run, &exec}) {
        command->add_flag("--cluster", on_cluster, "Use the devices of all ranks of an MPI job");
    }
    for (CLI::App* command :
         {&devices, &kernels, &run, &exec, &fl_run, &fl_check, &fl_instructions}) {
        add_runtime_flags(*command, options, exec_request.settings);
    }

    const int own_words = count_own_words(exec, {argv, argv + argc});
    if (!parse(app, own_words, argv)) return exit_success;
    if (exec.parsed()) {
        exec_request.command.assign(argv + own_words, argv + argc);
        exec_request.on_cluster = on_cluster;
        if (exec_request.command.empty()) throw UsageError("expected a program after exec");
        return exec_program(exec_request);
    }

    const auto carry_out = [&](const std::optional<ClusterDevices>& cluster, const Options& own) {
        if (devices.parsed()) {
            list_devices(devices_request, cluster, own, std::cout);
        } else if (kernels.parsed()) {
            list_kernels(kernels_request, own, std::cout);
        } else if (run.parsed()) {
            run_kernel(parse_run_request(run_words), cluster, own, std::cout);
        } else if (fl_run.parsed()) {
            run_script(fl_words, own);
        } else if (fl_check.parsed()) {
            check_script(fl_words, own);
        } else if (fl_instructions.parsed()) {
            list_instructions(fl_words, own);
        } else if (fl.parsed()) {
            throw UsageError("expected a command after fl: run, check or instructions");
        } else {
            throw UsageError("expected a command: devices, exec, fl, kernels or run");
        }
    };
    const auto lead = [&](const std::optional<ClusterDevices>& cluster, const Options& given) {
        with_draft_trace(given, [&](const Options& own) { carry_out(cluster, own); });
    };
    if (on_cluster) {
        run_on_cluster(options, lead);
    } else {
        lead(std::nullopt, options);
    }
    if (!std::cout.flush()) throw Error("cannot write to standard output");
    return exit_success;
}

}  // namespace
}  // namespace yoke::cli

int main(int argc, char** argv) {
    using namespace yoke::cli;
    yoke::io::remove_temporary_paths_on_signals();
    try {
        return execute(argc, argv);
    } catch (const UsageError& error) {
        std::cerr << "yoke: " << error.what() << "\nSee 'yoke --help' or 'yoke COMMAND --help'.\n";
        return exit_usage;
    } catch (const yoke::fl::ScriptError& error) {
        // Its lines start with a file and a line, where editors look for them.
        std::cerr << error.what() << '\n';
    } catch (const std::bad_alloc&) {
        std::cerr << "yoke: out of host memory\n";
    } catch (const std::exception& error) {
        std::cerr << "yoke: " << error.what() << '\n';
    }
    return exit_failure;
}
