#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "command.hpp"
#include "files.hpp"

namespace yoke::test {
namespace {

using testing::UnorderedElementsAre;

/// A command that is stopped at a known point, by a pipe that nobody reads.
class SignalledCommand : public CommandTest {
protected:
    SignalledCommand() {
        for (const char* name : {"out/first.npy", "out/first.png", "out/trace.json"})
            folder.write(name, "old");
    }

    /// The shell reads the arguments.
    [[nodiscard]] pid_t start(const std::string& arguments) const {
        std::string line = "cd " + shell_word(folder.path()) +
                           " && exec env -u YOKE_SHARES YOKE_DEVICES=0 YOKE_TRACE=out/trace.json " +
                           shell_word(YOKE_COMMAND) + " " + arguments;
        std::string shell = "/bin/sh";
        std::string flag = "-c";
        const std::array<char*, 4> words{shell.data(), flag.data(), line.data(), nullptr};
        // A test that runs in the background inherits ignored signals.
        posix_spawnattr_t attributes;
        posix_spawnattr_init(&attributes);
        sigset_t all;
        sigfillset(&all);
        posix_spawnattr_setsigdefault(&attributes, &all);
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
        pid_t child = 0;
        EXPECT_EQ(posix_spawn(&child, words[0], nullptr, &attributes, words.data(), environ), 0);
        posix_spawnattr_destroy(&attributes);
        return child;
    }

    /// Sends the signal once the command has written to the pipe, which it then fills. SIGPIPE
    /// comes of closing that.
    void expect_ended_by(int signal, const std::string& arguments) const {
        const std::filesystem::path pipe = file("pipe");
        std::filesystem::remove(pipe);
        ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
        pollfd reader{open(pipe.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC), POLLIN, 0};
        const pid_t child = start(arguments);
        ASSERT_GT(child, 0);
        EXPECT_EQ(poll(&reader, 1, 120'000), 1);
        if (signal == SIGPIPE)
            close(reader.fd);
        else
            kill(child, signal);
        int status = 0;
        waitpid(child, &status, 0);
        if (signal != SIGPIPE) close(reader.fd);

        EXPECT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == signal) << "status " << status;
        EXPECT_THAT(names_in(file("out")),
                    UnorderedElementsAre("first.npy", "first.png", "trace.json"));
        for (const std::string& name : names_in(file("out")))
            EXPECT_EQ(contents(file("out/" + name)), "old") << name;
    }

    [[nodiscard]] bool has_unnamed_files() const {
        const int probe = open(folder.path().c_str(), O_TMPFILE | O_WRONLY, 0600);
        return probe >= 0 && close(probe) == 0;
    }
};

TEST_F(SignalledCommand, ARunLeavesItsOldOutputsAndNoOtherFile) {
    std::filesystem::create_symlink("pipe", file("pipe.npy"));
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGKILL}) {
        SCOPED_TRACE(strsignal(signal));
        if (signal == SIGKILL && !has_unnamed_files()) continue;
        expect_ended_by(signal,
                        "run data/kernels.cl twice --global 24 x=zeros:1000000 --report out/r.json "
                        "--save x=out/first.npy --save x=out/second.npy --save x=pipe.npy");
    }
}

TEST_F(SignalledCommand, SoDoesAScript) {
    std::filesystem::create_symlink("pipe", file("pipe.png"));
    folder.write("noise.fl", "Main:\n rnd\n");
    expect_ended_by(SIGTERM,
                    "fl run noise.fl --size 512x512 --save in=out/first.png --output pipe.png");
}

TEST_F(SignalledCommand, ABatchLeavesNoEmptyFolder) {
    folder.write("in/a.png", contents(reference("rgba.png")));
    folder.write("talk.fl", "Main:\n gdef k 0\n jmp Talk\nTalk:\n print " + std::string(200, 'x') +
                                "\n inc k\n blt k 5000 Talk\n");
    expect_ended_by(SIGINT, "fl run talk.fl --input in --output out/new/folder >pipe");
}

TEST_F(SignalledCommand, OneThatEndsWellReplacesItsTrace) {
    ASSERT_TRUE(yoke("run data/kernels.cl twice --global 24 x=zeros:24 --trace out/trace.json")
                    .succeeded());
    EXPECT_THAT(contents(file("out/trace.json")),
                testing::AllOf(testing::HasSubstr("\"twice\""), testing::EndsWith("]}\n")));
}

}  // namespace
}  // namespace yoke::test
