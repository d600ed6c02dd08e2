#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include <array>
#include <csignal>
#include <cstdlib>
#include <future>

#include "command.hpp"
#include "files.hpp"

namespace yoke::test {
namespace {

/// Commands whose standard error is a pseudo-terminal.
class OnATerminal : public CommandTest {
protected:
    void SetUp() override {
        ASSERT_EQ(::unlockpt(terminal_), 0);
        name_ = ::ptsname(terminal_);
        // Without this, reads would fail whenever no command has the terminal open.
        other_end_ = ::open(name_.c_str(), O_RDWR | O_NOCTTY | O_CLOEXEC);
        ASSERT_GE(other_end_, 0);
    }

    void TearDown() override {
        ::close(other_end_);
        ::close(terminal_);
    }

    /// The command's process id goes to the file "pid".
    [[nodiscard]] std::future<Outcome> start(const std::string& arguments) const {
        return std::async(std::launch::async, [this, arguments] {
            return yoke(arguments, "sh -c 'echo $$ >pid && exec \"$@\" 2>" + name_ + "' sh");
        });
    }

    /// Adds to `shown` until it matches. False if nothing comes for so long.
    bool shows(const testing::Matcher<const std::string&>& expected, int milliseconds = 30'000) {
        pollfd request{terminal_, POLLIN, 0};
        while (!expected.Matches(shown)) {
            if (::poll(&request, 1, milliseconds) != 1) return false;
            std::array<char, 256> block{};
            const ssize_t count = ::read(terminal_, block.data(), block.size());
            if (count <= 0) return false;
            shown.append(block.data(), count);
        }
        return true;
    }

    std::string shown;

private:
    int terminal_ = ::posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    int other_end_ = -1;
    std::string name_;
};

TEST_F(OnATerminal, ALongCommandShowsALineAndErasesItButIsSilentInAPipe) {
    // Each waits to save until its named pipe is read.
    for (const char* name : {"a.npy", "b.npy"}) ASSERT_EQ(::mkfifo(file(name).c_str(), 0600), 0);
    const std::string command =
        "run data/kernels.cl axpy --global 24 --repeat 2500 --fold 0 a=1 x=data/ramp.npy "
        "y=zeros:24 ";
    auto piped = std::async(std::launch::async, [&] { return yoke(command + "--save y=a.npy"); });
    auto watched = start(command + "--save y=b.npy --report r.json");
    EXPECT_TRUE(shows(testing::HasSubstr("Saving the outputs ("))) << shown;
    const std::string expected = contents(file("a.npy"));
    EXPECT_EQ(contents(file("b.npy")), expected);
    EXPECT_EQ(read_values<float>(folder.write("y.npy", expected)), ramp<float>(24, 0, 2500));

    EXPECT_EQ(piped.get().err, "");
    EXPECT_TRUE(watched.get().succeeded());
    EXPECT_EQ(nlohmann::json::parse(contents(file("r.json")))["devices"][0]["items"], 24 * 2500);
    EXPECT_FALSE(shows(testing::HasSubstr("\n"), 0)) << shown;
    EXPECT_THAT(shown, testing::ContainsRegex("s\\)\r +\r$"));
}

TEST_F(OnATerminal, RepeatsShowHowFarTheyHaveCome) {
    auto watched =
        start("run data/kernels.cl twice --global 24 --repeat 10000000 --fold 0 x=zeros:24");
    EXPECT_TRUE(shows(testing::ContainsRegex("] +[1-9][0-9]?% Running twice"))) << shown;
    ::kill(std::stoi(contents(file("pid"))), SIGKILL);
    watched.wait();
}

TEST_F(OnATerminal, AQuickCommandShowsNothing) {
    const auto before = std::chrono::steady_clock::now();
    EXPECT_TRUE(start("run data/kernels.cl twice --global 24 x=zeros:24").get().succeeded());
    if (std::chrono::steady_clock::now() - before >= std::chrono::seconds(1)) {
        GTEST_SKIP() << "the command was not quick";
    }
    EXPECT_FALSE(shows(testing::Not(testing::IsEmpty()), 0)) << shown;
}

}  // namespace
}  // namespace yoke::test
