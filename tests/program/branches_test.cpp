#include "program/branches.hpp"

#include <gtest/gtest.h>

namespace yoke::detail {
namespace {

TEST(Branches, ResolvingBlanksWhatIsNotReadAndMovesNothing) {
    const std::string text =
        "a\n#if 1\nb\n#if 2\nc\n#else\nd\n#endif\n#elif 3\ne\n#else\nf\n#endif\ng";
    const auto letters_left = [&](const Branches::Taken& taken) {
        const std::string resolved = Branches(text).resolved(taken);
        std::string letters;
        for (std::size_t at = 0; at < text.size(); ++at) {
            EXPECT_TRUE(resolved.at(at) == text[at] || (resolved[at] == ' ' && text[at] != '\n'));
            if (resolved[at] > ' ') letters += resolved[at];
        }
        return letters;
    };
    EXPECT_EQ(letters_left({0, 1}), "abcg");
    EXPECT_EQ(letters_left({0}), "abdg");
    EXPECT_EQ(letters_left({2}), "aeg");
    EXPECT_EQ(letters_left({}), "afg");
}

}  // namespace
}  // namespace yoke::detail
