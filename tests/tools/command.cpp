#include "command.hpp"

#include <sys/wait.h>

#include <cstdlib>

#include "files.hpp"

namespace yoke::test {

std::string shell_word(const std::filesystem::path& path) {
    std::string word = "'";
    for (const char c : path.string()) word += c == '\'' ? "'\\''" : std::string(1, c);
    return word + "'";
}

testing::AssertionResult Outcome::succeeded() const {
    if (status == 0) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "status " << status << ": " << err;
}

testing::AssertionResult Outcome::failed(int expected_status,
                                         std::initializer_list<const char*> texts) const {
    if (status != expected_status) {
        return testing::AssertionFailure() << "status " << status << ": " << err;
    }
    for (const char* text : texts) {
        if (err.find(text) == std::string::npos) {
            return testing::AssertionFailure() << "no \"" << text << "\" in: " << err;
        }
    }
    return testing::AssertionSuccess();
}

CommandTest::CommandTest() {
    std::filesystem::copy(reference(""), file("data"));
}

Outcome CommandTest::yoke(const std::string& arguments, const std::string& variables) const {
    return run_program(YOKE_COMMAND, arguments, variables);
}

Outcome CommandTest::run_program(const std::filesystem::path& program, const std::string& arguments,
                                 const std::string& variables) const {
    const TempDir streams;
    const std::filesystem::path out = streams.path() / "out";
    const std::filesystem::path err = streams.path() / "err";
    const std::string command = "cd " + shell_word(folder.path()) +
                                " && env -u YOKE_SHARES YOKE_DEVICES=0 " + variables + " " +
                                shell_word(program) + " " + arguments + " >" + shell_word(out) +
                                " 2>" + shell_word(err);
    // NOLINTNEXTLINE(bugprone-command-processor): tests are written as shell lines.
    const int status = std::system(command.c_str());
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, contents(out), contents(err)};
}

}  // namespace yoke::test
