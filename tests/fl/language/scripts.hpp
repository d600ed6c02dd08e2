#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "fl/language/fake_kernel_table.hpp"
#include "fl/language/loader.hpp"
#include "support/temp_dir.hpp"

namespace yoke::fl::detail {

inline std::string repeated(std::string_view text, std::size_t times) {
    std::string all;
    for (std::size_t time = 0; time < times; ++time) all += text;
    return all;
}

/// Parses scripts as the file "main.fl" of a scratch folder.
class Scripts : public testing::Test {
protected:
    [[nodiscard]] std::shared_ptr<const Program> parse(std::string_view text,
                                                       const ParseOptions& options = {}) const {
        return parse_program(text, folder.path() / "main.fl", options);
    }

    [[nodiscard]] std::string without_folder(std::string text) const {
        const std::string prefix = folder.path().string() + '/';
        for (auto at = text.find(prefix); at != std::string::npos; at = text.find(prefix, at)) {
            text.erase(at, prefix.size());
        }
        return text;
    }

    /// The first line of each diagnostic.
    [[nodiscard]] std::vector<std::string> problems(std::string_view text) const {
        std::vector<std::string> lines;
        for (const Diagnostic& diagnostic : check_program(*parse(text), kernel_table)) {
            const std::string all = without_folder(diagnostic.text());
            lines.push_back(all.substr(0, all.find('\n')));
        }
        return lines;
    }

    /// Such as "Main: Flip; Mul_v 2;".
    [[nodiscard]] std::string outline(std::string_view text,
                                      const ParseOptions& options = {}) const {
        const auto program = parse(text, options);
        for (const Diagnostic& diagnostic : program->diagnostics)
            ADD_FAILURE() << diagnostic.text();
        std::string all;
        for (const Function& function : program->functions) {
            all += (all.empty() ? "" : " ") + function.name + ':';
            for (const Instruction& instruction : function.body) {
                all += ' ' + instruction.name;
                for (const Operand& operand : instruction.operands) all += ' ' + operand.word;
                all += ';';
            }
        }
        return all;
    }

    struct Fault {
        std::string text;
        std::string message;  ///< A part of its only diagnostic.
    };

    void expect_faults(const std::string& before, const std::vector<Fault>& faults,
                       const std::string& after = {}) const {
        for (const Fault& fault : faults) {
            EXPECT_THAT(problems(std::string(before).append(fault.text).append(after)),
                        testing::ElementsAre(testing::HasSubstr(fault.message)))
                << fault.text.substr(0, 100);
        }
    }

    test::TempDir folder;
    FakeKernelTable kernel_table;
};

}  // namespace yoke::fl::detail
