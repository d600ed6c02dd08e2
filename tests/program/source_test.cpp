#include "program/source.hpp"

#include <string>

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/temp_dir.hpp"

namespace yoke::detail {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

std::size_t occurrences(std::string_view text, std::string_view part) {
    std::size_t count = 0;
    for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
    return count;
}

class SourceTest : public testing::Test {
protected:
    std::string flatten(std::string_view text, const BuildOptions& options = {}) {
        return source_from_file(dir.write("main.cl", text), options).text;
    }

    [[nodiscard]] std::string path(std::string_view name) const { return dir.path() / name; }

    [[nodiscard]] std::string line(int number, std::string_view name) const {
        return fmt::format("#line {} \"{}\"\n", number, path(name));
    }

    test::TempDir dir;
};

TEST_F(SourceTest, DefinesComeFirstAndFlagsAreKept) {
    const Source source = source_from_text(
        "code", {.defines = {{"N", "4"}, {"F(x, y)", "x /* y */"}}, .flags = "-cl-mad-enable -w"});
    EXPECT_EQ(source.name, "<source>");
    EXPECT_EQ(source.flags, "-cl-mad-enable -w");
    EXPECT_EQ(source.text,
              "#line 1 \"<defines>\"\n#define F(x, y) x /* y */\n#define N 4\n"
              "#line 1 \"<source>\"\ncode\n");
}

TEST_F(SourceTest, ByteOrderMarkAndLineEndsAreNormalised) {
    EXPECT_EQ(flatten("\xEF\xBB\xBFx\r\ny\rz\r\n\nw"), line(1, "main.cl") + "x\ny\nz\n\nw\n");
    EXPECT_EQ(flatten(""), line(1, "main.cl") + "\n");
}

TEST_F(SourceTest, UnreadableFilesAreRefusedWithTheCause) {
    const auto fails_with = [](const std::filesystem::path& file, const std::string& cause) {
        EXPECT_THAT([&] { (void)source_from_file(file, {}); },
                    ThrowsMessage<BuildError>(AllOf(HasSubstr(file.string()), HasSubstr(cause))));
    };
    fails_with(path("absent.cl"), "No such file");
    fails_with(dir.path(), "Is a directory");
    fails_with(dir.write("wide.cl", std::string_view("\xFF\xFEk\0", 4)), "UTF-16");
    fails_with(dir.write("huge.cl", std::string((16 << 20) + 1, ' ')), "16 MiB");
}

TEST_F(SourceTest, DefinesCannotSpillIntoTheProgram) {
    const auto refused = [](const std::string& name, const std::string& value, const char* why) {
        const BuildOptions options{.defines = {{name, value}}};
        EXPECT_THAT([&] { (void)source_from_text("", options); },
                    ThrowsMessage<ArgumentError>(HasSubstr(why)))
            << name << "=" << value;
    };
    for (const char* name : {"", "1N", "A B", " A", "A=1", "F(x", "F (x)", "F(x)y", "A\n", "/*"}) {
        refused(name, "1", "identifier");
    }
    refused("N", "1\n2", "line break");
    refused("N", "1 \\", "backslash");
    refused("N", "1 // \\ ", "backslash");
    refused("N", "1 /* open", "comment");
    EXPECT_THAT(flatten("", {.defines = {{"S", "\"/*\""}}}), HasSubstr("#define S \"/*\"\n"));
}

TEST_F(SourceTest, PreprocessorFlagsPointToTheRightField) {
    for (const auto& [flags, field] :
         {std::pair{"-w -DN=1", "defines"}, std::pair{"-U N", "defines"},
          std::pair{"\"-Ia b\"", "include_dirs"}, std::pair{"-include a.h", "#include"}}) {
        const BuildOptions options{.flags = flags};
        EXPECT_THAT([&] { (void)source_from_text("", options); },
                    ThrowsMessage<ArgumentError>(HasSubstr(field)));
    }
}

TEST_F(SourceTest, IncludesAreInlinedBetweenLineDirectives) {
    dir.write("a.h", "inner \\");
    EXPECT_EQ(flatten("before\n # inc\\\nlude \"a.h\" /* two\nlines */\nafter\n"),
              line(1, "main.cl") + "before\n" + line(1, "a.h") + "inner \\\n\n" +
                  line(5, "main.cl") + "after\n");
}

TEST_F(SourceTest, QuotesSearchTheIncludingFolderFirstAndBracketsNever) {
    dir.write("a.h", "beside_main");
    dir.write("lib/a.h", "in_lib");
    dir.write("sub/a.h", "in_sub");
    dir.write("sub/b.h", "#include \"a.h\"");
    const BuildOptions options{.include_dirs = {path("lib")}};
    EXPECT_THAT(flatten("#include \"a.h\"", options), HasSubstr("beside_main"));
    EXPECT_THAT(flatten("#include <a.h>", options), HasSubstr("in_lib"));
    EXPECT_THAT(flatten("#include \"sub/b.h\"", options), HasSubstr("in_sub"));
    EXPECT_THAT(source_from_text("#include \"a.h\"", options).text, HasSubstr("in_lib"));
}

TEST_F(SourceTest, IncludesInCommentsAndStringsAreLeftAlone) {
    const std::string text =
        "/*\n#include \"x\"\n*/\n// \\\n#include \"x\"\n\"\\\n#include <x>\"\n#error don't /*\n";
    dir.write("a.h", "inner");
    EXPECT_THAT(flatten(text + "#include \"a.h\""), AllOf(HasSubstr(text), HasSubstr("inner")));
}

TEST_F(SourceTest, PathsAreEscaped) {
    EXPECT_THAT(source_from_file(dir.write("a \"é\"\\.cl", ""), {}).text,
                HasSubstr(R"(/a \"\303\251\"\\.cl")"));
}

TEST_F(SourceTest, LinesAreRestatedAfterBranchesThatMayBeSkipped) {
    dir.write("a.h", "inner");
    EXPECT_THAT(flatten("#if A\n#if B\n#include \"a.h\"\n#endif\n#else\nx\n#endif\ny\n"),
                HasSubstr("#endif\n" + line(5, "main.cl") + "#else\n" + line(6, "main.cl") +
                          "x\n#endif\n" + line(8, "main.cl") + "y\n"));
}

TEST_F(SourceTest, TheUsersOwnLineDirectivesHold) {
    dir.write("a.h", "inner");
    EXPECT_THAT(flatten("#line 70 \"made.fl\"\n#include \"a.h\"\nx"),
                HasSubstr("#line 71 \"made.fl\"\nx"));
}

TEST_F(SourceTest, BadIncludesBecomeErrorsInPlace) {
    EXPECT_THAT(flatten("#if 0\n#include \"no.h\"\n#endif", {.include_dirs = {"lib"}}),
                HasSubstr(fmt::format("#if 0\n#error \"cannot find 'no.h' in '{}' or 'lib';",
                                      dir.path().string())));
    dir.write("comment.h", "\n/* open");
    dir.write("if.h", "#if A");
    dir.write("endif.h", "#endif");
    EXPECT_THAT(flatten("#include \"comment.h\""), HasSubstr("comment on line 2 is never closed"));
    EXPECT_THAT(flatten("#include \"if.h\""), HasSubstr("#if on line 1 has no #endif"));
    EXPECT_THAT(flatten("#include \"endif.h\""), HasSubstr("#endif on line 1 has no #if"));
}

TEST_F(SourceTest, PragmaOnceBecomesAGuard) {
    dir.write("a.h", "#pragma once\ninner");
    const std::string text = flatten("#include \"a.h\"\n#include \"./a.h\"");
    EXPECT_THAT(text, HasSubstr("#ifndef YOKE_ONCE_0\n" + line(1, "a.h") +
                                "#define YOKE_ONCE_0\ninner\n\n#endif\n"));
    EXPECT_EQ(occurrences(text, "inner"), 1);
}

TEST_F(SourceTest, AGuardedFileIsInlinedAgainUnlessSurelyRead) {
    dir.write("a.h", "#ifndef A_H\n#define A_H\ninner\n#endif");
    dir.write("b.h", "#ifndef B_H\n#define B_H\n#include \"a.h\"\n#endif");
    const auto copies = [&](const std::string& before) {
        return occurrences(flatten(before + "\n#include \"a.h\""), "inner");
    };
    EXPECT_EQ(copies("#include \"a.h\""), 1);
    EXPECT_EQ(copies("#include \"b.h\""), 1);
    EXPECT_EQ(copies("#if X\n#include \"a.h\"\n#endif"), 2);
    EXPECT_EQ(copies("#include \"a.h\"\n#undef A_H"), 2);
    EXPECT_EQ(copies("#define B_H\n#include \"b.h\""), 2);
}

TEST_F(SourceTest, GuardedFilesThatAllIncludeEachOtherAppearOnce) {
    constexpr int count = 30;
    std::string includes;
    for (int i = 0; i < count; ++i) includes += fmt::format("#include \"{}.h\"\n", i);
    for (int i = 0; i < count; ++i) {
        dir.write(fmt::format("{}.h", i),
                  i % 2 == 0 ? fmt::format("#pragma once\n{}inner", includes)
                             : fmt::format("#if !defined(H{0})\n#define H{0}\n{1}inner\n#endif", i,
                                           includes));
    }
    const std::string text = flatten(includes);
    EXPECT_EQ(occurrences(text, "inner"), count);
    EXPECT_THAT(text, Not(HasSubstr("#error")));
}

TEST_F(SourceTest, AnUnguardedCycleIsNamed) {
    dir.write("a.h", "#include \"b.h\"");
    dir.write("b.h", "#include \"a.h\"");
    EXPECT_THAT(flatten("#include \"a.h\""),
                HasSubstr(fmt::format("{0} -> {1} -> {0}", path("a.h"), path("b.h"))));
}

TEST_F(SourceTest, MacrosNameAFile) {
    dir.write("a.h", "from_a");
    dir.write("b.h", "from_b");
    const std::string with_default = "#ifndef H\n#define H \"a.h\"\n#endif\n#include H";
    EXPECT_THAT(flatten(with_default), HasSubstr("from_a"));
    EXPECT_THAT(flatten(with_default, {.defines = {{"H", "\"b.h\""}}}), HasSubstr("from_b"));
    EXPECT_THAT(flatten("#define S(a) #a\n#define X(a) S(a)\n#define N b\n#include X(N.h)"),
                AllOf(HasSubstr("from_b"), Not(HasSubstr("#if"))));
    EXPECT_THAT(flatten("#if X\n#define H \"a.h\"\n#else\n#define H \"b.h\"\n#endif\n#include H"),
                AllOf(HasSubstr("from_a"), HasSubstr("from_b")));
    EXPECT_THAT(flatten("#include H"),
                HasSubstr("#error \"cannot tell which file '#include H' means"));
}

TEST_F(SourceTest, HasIncludeIsAnswered) {
    dir.write("a.h", "");
    EXPECT_THAT(flatten("#if __has_include(\"a.h\")&&__has_include(<no.h>)\n#endif"),
                HasSubstr("#if  1 && 0 \n"));
}

TEST_F(SourceTest, AFileThatIsRefusedIsReadOnlyOnce) {
    dir.write("binary.h", std::string(8 << 20, '\0'));
    std::string text;
    for (int i = 0; i < 10'000; ++i) text += "#include \"binary.h\"\n";
    EXPECT_EQ(occurrences(flatten(text), "NUL byte"), 10'000);
}

TEST_F(SourceTest, RunawayIncludesAreRefused) {
    for (int i = 0; i < 70; ++i) {
        dir.write(fmt::format("deep{}.h", i), fmt::format("#include \"deep{}.h\"", i + 1));
    }
    for (int i = 0; i < 40; ++i) {
        dir.write(fmt::format("wide{}.h", i),
                  fmt::format("#include \"wide{0}.h\"\n#include \"wide{0}.h\"", i + 1));
    }
    EXPECT_THAT([&] { flatten("#include \"deep0.h\""); },
                ThrowsMessage<BuildError>(HasSubstr("64 levels")));
    EXPECT_THAT([&] { flatten("#include \"wide0.h\""); },
                ThrowsMessage<BuildError>(HasSubstr("10000 includes")));
}

}  // namespace
}  // namespace yoke::detail
