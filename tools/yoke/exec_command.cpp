#include "exec_command.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <system_error>

#include <fmt/core.h>

#include <yoke/error.hpp>

#include "cluster.hpp"
#include "device/opencl/icd_files.hpp"
#include "support/text.hpp"
#include "vendors_folder.hpp"

namespace yoke::cli {
namespace {

// As a shell's.
constexpr int exit_cannot_run = 126;
constexpr int exit_not_found = 127;
constexpr int exit_by_signal = 128;

void set_variable(const std::string& name, const std::string& value) {
    setenv(name.c_str(), value.c_str(), 1);
}

void export_settings(const std::map<std::string, std::string>& settings) {
    for (auto [name, value] : settings) {
        // The program may change its folder. An empty variable counts as unset.
        const bool is_path = name == "report" || name == "trace" || name == "cache_dir" ||
                             (name == "analyser" && value != "off");
        if (is_path && !value.empty()) value = std::filesystem::absolute(value);
        if (name == "cache_dir" && value.empty()) value = "/dev/null";
        std::string variable = "YOKE_" + name;
        std::ranges::transform(variable, variable.begin(),
                               [](unsigned char c) { return std::toupper(c); });
        set_variable(variable, value);
    }
}

/// Each of the program's processes adds to it.
void start_report(const std::string& file) {
    std::error_code ignored;
    if (file.empty() || std::filesystem::is_other(file, ignored)) return;
    if (std::ofstream(file) << "{\"kernels\": [], \"devices\": []}\n" << std::flush) return;
    throw Error(fmt::format("the report cannot be written to {}: {}", file,
                            std::generic_category().message(errno)));
}

/// Shows every loader one of yoke's drivers alone, and that the real ones.
void redirect_loaders(const std::string& driver) {
    std::vector<std::string> libraries;
    for (const auto& [source, library] : detail::opencl::registered_drivers()) {
        if (library.empty()) continue;
        libraries.push_back(library.find('/') != std::string::npos
                                ? std::filesystem::absolute(library).string()
                                : library);
    }
    set_variable(detail::opencl::drivers_variable, detail::join(libraries, ":"));
    // An empty one corrupts the heap of ocl-icd 2.3.5, and old loaders of Khronos's add no slash.
    unsetenv("OCL_ICD_FILENAMES");
    set_variable("OCL_ICD_VENDORS", vendors_folder_for(driver).string() + '/');
}

std::vector<char*> words_of(std::vector<std::string>& command) {
    std::vector<char*> words;
    words.reserve(command.size() + 1);
    for (std::string& word : command) words.push_back(word.data());
    words.push_back(nullptr);
    return words;
}

int refuse_program(const std::string& program, int code) {
    std::cerr << fmt::format("yoke: cannot run '{}': {}\n", program,
                             std::generic_category().message(code));
    return code == ENOENT ? exit_not_found : exit_cannot_run;
}

/// Runs the program as a child, passes signals on to it, and gives its status.
int run_child(std::vector<std::string> command) {
    static volatile std::sig_atomic_t child = 0;
    pid_t id = 0;
    const std::vector<char*> words = words_of(command);
    if (const int code = posix_spawnp(&id, words[0], nullptr, nullptr, words.data(), environ))
        return refuse_program(command[0], code);
    child = id;
    for (const int number : {SIGHUP, SIGINT, SIGTERM, SIGUSR1, SIGUSR2})
        (void)std::signal(number, [](int received) { kill(child, received); });
    int status = 0;
    while (waitpid(id, &status, 0) < 0 && errno == EINTR) continue;
    for (const int number : {SIGHUP, SIGINT, SIGTERM, SIGUSR1, SIGUSR2})
        (void)std::signal(number, SIG_DFL);
    return WIFSIGNALED(status) ? exit_by_signal + WTERMSIG(status) : WEXITSTATUS(status);
}

/// Rank 0 must not start MPI, which is left to the program's process. So it goes by what launchers
/// tell their processes.
bool is_first_rank() {
    for (const char* const name :
         {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"}) {
        if (const char* const rank = std::getenv(name)) return std::string_view(rank) == "0";
    }
    return true;
}

/// The first of the program's processes that asks for devices joins the job, and removes the
/// ticket.
int lead_cluster(const std::vector<std::string>& command) {
    const std::filesystem::path ticket = private_folder() / fmt::format("cluster-{}", getpid());
    if (!std::ofstream(ticket)) throw Error(fmt::format("{} cannot be written", ticket.string()));
    set_variable("YOKE_CLUSTER_TICKET", ticket);
    const int status = run_child(command);
    if (!std::filesystem::remove(ticket)) return status;
    // None did, so the other ranks are still waiting. This process joins them, with no driver.
    set_variable("OCL_ICD_VENDORS", private_folder().string() + '/');
    join_world();
    return status;
}

}  // namespace

int exec_program(const ExecRequest& request) {
    export_settings(request.settings);
    if (request.on_cluster) {
        require_mpi();
        if (!is_first_rank()) return join_world(), EXIT_SUCCESS;
    }
    redirect_loaders(request.on_cluster ? "yoke_platform_mpi" : "yoke_platform");
    if (const auto report = request.settings.find("report"); report != request.settings.end())
        start_report(report->second);
    if (request.on_cluster) return lead_cluster(request.command);
    std::vector<std::string> command = request.command;
    execvp(command[0].c_str(), words_of(command).data());
    return refuse_program(command[0], errno);
}

}  // namespace yoke::cli
