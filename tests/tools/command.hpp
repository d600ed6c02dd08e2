#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <initializer_list>
#include <string>

#include "support/temp_dir.hpp"

namespace yoke::test {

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
    [[nodiscard]] Outcome yoke(const std::string& arguments,
                               const std::string& variables = "") const;

    [[nodiscard]] std::filesystem::path file(const std::string& name) const {
        return folder.path() / name;
    }

    TempDir folder;
};

}  // namespace yoke::test
