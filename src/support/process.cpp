#include "support/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>

#include <fmt/core.h>

#include <yoke/error.hpp>

namespace yoke::detail {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t max_output = std::size_t{256} << 20;

/// A child whose input and output are one socket. Unlike a pipe, that raises no SIGPIPE.
class Child {
public:
    explicit Child(std::vector<std::string>& command) {
        std::array<int, 2> ends{};
        if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) refuse(errno);
        std::vector<char*> words;
        words.reserve(command.size() + 1);
        for (std::string& word : command) words.push_back(word.data());
        words.push_back(nullptr);

        posix_spawn_file_actions_t actions;
        posix_spawn_file_actions_init(&actions);
        posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
        posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
        const int code = posix_spawn(&id_, words[0], &actions, nullptr, words.data(), environ);
        posix_spawn_file_actions_destroy(&actions);
        close(ends[1]);
        if (code != 0) {
            close(ends[0]);
            refuse(code);
        }
        socket_ = ends[0];
    }
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;

    ~Child() {
        close(socket_);
        if (id_ == 0) return;
        kill(id_, SIGKILL);
        reap();
    }

    [[nodiscard]] int socket() const { return socket_; }

    /// Its status; or success, if the host program has its children reaped for it.
    int reap() {
        int status = 0;
        while (waitpid(id_, &status, 0) < 0 && errno == EINTR) continue;
        id_ = 0;
        return status;
    }

private:
    [[noreturn]] static void refuse(int code) {
        throw Error("it cannot be started: " + std::generic_category().message(code));
    }

    pid_t id_ = 0;
    int socket_ = -1;
};

}  // namespace

std::string run_process(std::vector<std::string> command, std::string_view input,
                        std::chrono::milliseconds timeout) {
    Child child(command);
    const Clock::time_point deadline = Clock::now() + timeout;
    std::string output;
    for (bool sending = true;;) {
        const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
        if (left.count() <= 0) throw Error(fmt::format("it took more than {} ms", timeout.count()));
        pollfd ready{child.socket(), static_cast<short>(sending ? POLLIN | POLLOUT : POLLIN), 0};
        if (poll(&ready, 1, static_cast<int>(left.count())) <= 0) continue;

        if ((ready.revents & POLLOUT) != 0) {
            const ssize_t sent =
                send(child.socket(), input.data(), input.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
            if (sent > 0) input.remove_prefix(static_cast<std::size_t>(sent));
            sending = !input.empty() && (sent >= 0 || errno == EAGAIN || errno == EINTR);
            if (!sending) shutdown(child.socket(), SHUT_WR);
        }
        std::array<char, 65536> block{};
        const ssize_t got = recv(child.socket(), block.data(), block.size(), MSG_DONTWAIT);
        if (got == 0 || (got < 0 && errno != EAGAIN && errno != EINTR)) break;
        if (got > 0) output.append(block.data(), static_cast<std::size_t>(got));
        if (output.size() > max_output) throw Error("it wrote more than 256 MiB");
    }
    const int status = child.reap();
    if (WIFSIGNALED(status))
        throw Error(fmt::format("it was ended by signal {}", WTERMSIG(status)));
    if (status != 0) throw Error(fmt::format("it ended with status {}", WEXITSTATUS(status)));
    return output;
}

std::string host_name() {
    std::array<char, 256> name{};
    gethostname(name.data(), name.size() - 1);
    return name.data();
}

}  // namespace yoke::detail
