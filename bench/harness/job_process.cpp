#include "harness/job_process.hpp"

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <system_error>
#include <vector>

namespace yoke::bench {

namespace {

std::vector<std::string> copy_environment() {
    std::vector<std::string> variables;
    for (char** variable = environ; *variable != nullptr; ++variable)
        variables.emplace_back(*variable);
    return variables;
}

/// Khronos's older loaders cut OCL_ICD_FILENAMES at its first colon as they read it, and a child
/// would then find only one driver.
const std::vector<std::string> first_environment = copy_environment();

std::vector<char*> null_terminated(std::vector<std::string>& words) {
    std::vector<char*> pointers;
    pointers.reserve(words.size() + 1);
    for (std::string& word : words) pointers.push_back(word.data());
    pointers.push_back(nullptr);
    return pointers;
}

}  // namespace

JobProcess::JobProcess(std::vector<std::string> words, const std::vector<std::string>& own_words) {
    words.push_back(std::filesystem::read_symlink("/proc/self/exe"));
    words.insert(words.end(), own_words.begin(), own_words.end());
    const std::vector<char*> arguments = null_terminated(words);
    std::vector<std::string> environment = first_environment;

    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
        throw std::system_error(errno, std::generic_category(), "socketpair");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO})
        posix_spawn_file_actions_adddup2(&actions, ends[1], stream);
    const int error = posix_spawnp(&launcher_, arguments[0], &actions, nullptr, arguments.data(),
                                   null_terminated(environment).data());
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    socket_ = ends[0];
    if (error == 0) return;
    close(socket_);
    throw std::system_error(error, std::generic_category(), words[0]);
}

JobProcess::~JobProcess() {
    shutdown(socket_, SHUT_WR);
    waitpid(launcher_, nullptr, 0);
    close(socket_);
}

double JobProcess::run_round(Check check) {
    const std::string request = std::to_string(static_cast<int>(check)) + "\n";
    send(socket_, request.data(), request.size(), MSG_NOSIGNAL);
    std::string line;
    for (char c = 0; c != '\n'; line += c) {
        if (read(socket_, &c, 1) != 1) throw std::runtime_error("its other process failed");
    }
    const auto reply = nlohmann::json::parse(line);
    if (check == Check::light) latest_ = reply;
    return reply.at("seconds");
}

}  // namespace yoke::bench
