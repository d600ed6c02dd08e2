#include "program/expanded_text.hpp"

#include <algorithm>
#include <string>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "program/expander.hpp"

namespace yoke::detail::expanded_text_test {
namespace {

/// Each token, after its line's number.
std::string tokens_of(std::string_view text) {
    std::string all;
    for (const Line& line : lex(text)) {
        all += fmt::format("{}:", line.number);
        for (const Token& token : whole_tokens(line.tokens)) all += token.text + ' ';
    }
    return all;
}

/// The definitions must leave only their lines.
void expect_expansion(const std::string& definitions, const std::string& code,
                      const std::string& expected) {
    const std::string blank(std::ranges::count(definitions, '\n') + 1, '\n');
    EXPECT_EQ(tokens_of(expand_macros(definitions + '\n' + code)), tokens_of(blank + expected));
}

// The results are those of the examples in C99, 6.10.3.5.
TEST(ExpandedText, FollowsTheStandardsExamples) {
    expect_expansion(R"(#define str(s) # s
#define xstr(s) str(s)
#define INCFILE(n) vers ## n
#define glue(a, b) a ## b
#define xglue(a, b) glue(a, b)
#define HIGHLOW "hello"
#define LOW LOW ", world"
#define t(x,y,z) x ## y ## z
#define showlist(...) puts(#__VA_ARGS__)
#define report(test, ...) ((test)?puts(#test): printf(__VA_ARGS__)))",
                     R"(str(strncmp("abc\0d", "abc", '\4') == 0)
xstr(INCFILE(2).h) glue(HIGH, LOW); xglue(HIGH, LOW)
t(1,2,3), t(,4,5), t(6,,7), t(8,9,), t(10,,), t(,11,), t(,,12), t(,,)
showlist(The first, second, and third items.); report(x>y, "x is %d", x);)",
                     R"("strncmp(\"abc\\0d\", \"abc\", '\\4') == 0"
"vers2.h" "hello"; "hello" ", world"
123, 45, 67, 89, 10, 11, 12,
puts("The first, second, and third items."); ((x>y)?puts("x>y"): printf("x is %d", x));)");
}

TEST(ExpandedText, KeepsTokensApartAndLinesInPlace) {
    expect_expansion(
        "#define NEG -1\n#define ADD(a, b) a +\\\n= b\n#define CAT(a, b) a##b\n#define F ADD",
        "-NEG CAT(<<, =) CAT(1, .5f)\nF(x,\n.5f);\ny", "- - 1 <<= 1.5f\nx += .5f\n;\ny");
    expect_expansion("#define N 1", "N\n#undef N\nN\n#define N 2\nN", "1\n#undef N\nN\n\n2");
}

TEST(ExpandedText, LeavesWhatACompilerCouldReadOtherwise) {
    for (const char* text : {
             "#define f(x) f(x + 1)\nf(2)",
             "#define A B\n#define B A\nA",
             "#define f(x) x\n#define OPEN (\nf OPEN 1)",
             "#define C(a, b) a##b\n#define X(a, b) C(a, b)\nX(f_, __OPENCL_VERSION__)",
             "#define S(a) #a\n#define X(a) S(a)\nX(FLT_MAX)",
             "#define TWICE(a) a + a\n#define NEXT __COUNTER__\nTWICE(NEXT)",
             "#define AT(a) a + __LINE__\nAT(\n1)",
             "#define P(a, ...) p(a, ##__VA_ARGS__)\nP(1)",
             "#define f(x) x\nf(\n#line 9\n1)",
             "#define f(x) x\nf(1",
             "#define N M\n#define M 4\n#pragma unroll N",
             "#define N 4\n_Pragma(\"unroll N\")",
             "#define N 1\n#pragma push_macro(\"N\")\nN",
             "#if A\n#define N 1\n#endif\nN",
         }) {
        EXPECT_EQ(expand_macros(text), text);
    }
}

TEST(ExpandedText, GivesUpOnRunawayMacros) {
    for (const std::size_t length : {1, 3000}) {
        std::string text = fmt::format("#define M40 {}\n", std::string(length, 'x'));
        for (int i = 0; i < 40; ++i) text += fmt::format("#define M{0} M{1} M{1}\n", i, i + 1);
        text += "M0";
        EXPECT_EQ(expand_macros(text), text);
    }
}

}  // namespace
}  // namespace yoke::detail::expanded_text_test
