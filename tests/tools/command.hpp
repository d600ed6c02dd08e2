#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <initializer_list>
#include <string>

#include "support/temp_dir.hpp"

namespace yoke::test {

/// Quoted, so that the shell takes it as it is.
[[nodiscard]] std::string shell_word(const std::filesystem::path& path);

struct Outcome {
    int status = 0;
    std::string out;
    std::string err;

    [[nodiscard]] testing::AssertionResult succeeded() const;

    /// Whether it ended with this status, with all these texts on standard error.
    [[nodiscard]] testing::AssertionResult failed(int expected_status,
                                                  std::initializer_list<const char*> texts) const;
};

/// Runs the yoke command in a folder of its own, where data/ holds the reference files.
class CommandTest : public testing::Test {
protected:
    CommandTest();

    /// Both strings are read by the shell. Unless they say otherwise, only device 0 is used.
    /// The variables may be followed by a program that starts the command.
    [[nodiscard]] Outcome yoke(const std::string& arguments,
                               const std::string& variables = "") const;

    /// The same for another program.
    [[nodiscard]] Outcome run_program(const std::filesystem::path& program,
                                      const std::string& arguments,
                                      const std::string& variables) const;

    [[nodiscard]] std::filesystem::path file(const std::string& name) const {
        return folder.path() / name;
    }

    TempDir folder;
};

}  // namespace yoke::test
