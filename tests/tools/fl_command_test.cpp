#include <fmt/core.h>

#include "command.hpp"
#include "files.hpp"

namespace yoke::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::UnorderedElementsAre;
using Bytes = std::vector<std::uint8_t>;

constexpr const char* fill_kernel = R"(
kernel void fill(global uchar* image, int3 size, int channels, float most, global uchar* mask,
                 uchar value) {
    image[get_global_id(0)] = value;
})";

class FlCommand : public CommandTest {
protected:
    FlCommand() { folder.write("invert.fl", "Main:\n    invert\n"); }

    /// Runs a script with this text.
    [[nodiscard]] Outcome run(const std::string& text, const std::string& arguments) const {
        folder.write("script.fl", text);
        return yoke("fl run script.fl " + arguments);
    }

    void copy(const std::string& reference_name, const std::string& name) const {
        folder.write(name, contents(reference(reference_name)));
    }

    [[nodiscard]] io::ImageSize size_of(const std::string& name) const {
        return io::ImageReader(file(name)).size();
    }

    const Bytes inverted = ramp<std::uint8_t>(24, 255, -1);
};

TEST_F(FlCommand, AScriptFiltersAnImage) {
    for (const std::string flags : {"", "--no-fuse", "--devices 0,0 --shares 1,1 --zero-copy 0"}) {
        const Outcome outcome =
            yoke("fl run invert.fl --input data/rgba.png --output a.png " + flags);
        ASSERT_TRUE(outcome.succeeded());
        EXPECT_THAT(outcome.out + outcome.err, IsEmpty());
        EXPECT_EQ(read_pixels(file("a.png")), inverted);
    }
}

TEST_F(FlCommand, WithoutAnInputItStartsFromZeros) {
    ASSERT_TRUE(yoke("fl run invert.fl --size 5x3 --output a.png").succeeded());
    EXPECT_EQ(size_of("a.png"), (io::ImageSize{5, 3}));
    EXPECT_EQ(read_pixels(file("a.png")), Bytes(60, 255));
    ASSERT_TRUE(yoke("fl run invert.fl --output a.jpg").succeeded());
    EXPECT_EQ(size_of("a.jpg"), (io::ImageSize{256, 256}));
}

TEST_F(FlCommand, RoundedSamplesAndATransparentResultAreWarnedOf) {
    const Outcome outcome = run("--define texture deep: \"data/rgb_16_bit.png\"\nMain:\n  invert\n",
                                "--input data/grey_16_bit.png --output a.png");
    ASSERT_TRUE(outcome.succeeded());
    EXPECT_THAT(outcome.err,
                testing::AllOf(testing::ContainsRegex("script.fl:1:.*'s 16-bit"),
                               HasSubstr("grey_16_bit.png: its 16-bit"),
                               HasSubstr("a.png is transparent"), HasSubstr("setactive 3")));
}

TEST_F(FlCommand, TheSeedDecidesTheNoise) {
    const auto noise = [&](const std::string& flags) {
        EXPECT_TRUE(run("Main:\n rnd\n", "--size 4x4 --output a.png " + flags).succeeded());
        return read_pixels(file("a.png"));
    };
    const Bytes unseeded = noise("");
    EXPECT_EQ(noise("--seed 0"), unseeded);
    EXPECT_NE(noise("--seed 4294967295"), unseeded);
}

TEST_F(FlCommand, NamedBuffersAreSaved) {
    folder.write("table.csv", "1,2,3\n");
    const std::string script =
        "--define texture layer: \"data/rgba.png\"\n"
        "--define array table: csv \"table.csv\"\nMain:\n invert\n";
    const std::string flags = "--size 3x2 --output a.png --save ";
    EXPECT_TRUE(run(script, flags + "layr=b.png").failed(1, {"layr", "layer"}));
    EXPECT_TRUE(run(script, flags + "table=b.png").failed(1, {"is an array"}));
    EXPECT_TRUE(run(script, flags + "layer=b.npy").failed(1, {"is a texture"}));
    EXPECT_FALSE(exists(file("a.png")));
    ASSERT_TRUE(run(script, flags + "layer=b.png --save table=t.npy").succeeded());
    EXPECT_EQ(read_pixels(file("b.png")), ramp<std::uint8_t>(24));
    EXPECT_EQ(read_values<std::uint8_t>(file("t.npy")), (Bytes{1, 2, 3}));
}

TEST_F(FlCommand, PrintsAndKernelsGoToStandardOutputAndWarningsToStandardError) {
    const std::string script = "~warning mind\nMain:\n~if LOUD\n print hello 2\n~endif\n invert\n";
    EXPECT_THAT(run(script, "--output a.png").out, IsEmpty());
    const Outcome outcome = run(script, "--output a.png -D LOUD --print-kernels");
    ASSERT_TRUE(outcome.succeeded());
    EXPECT_THAT(outcome.out, HasSubstr("print: hello 2\n"));
    EXPECT_THAT(outcome.out, HasSubstr("kernel void"));
    EXPECT_THAT(outcome.err, HasSubstr("mind"));
}

TEST_F(FlCommand, TheDialectCanBeForced) {
    const auto first_byte = [&](const std::string& dialect) {
        EXPECT_TRUE(
            run("Main:\n circle 0 0 0 0.5\n", "--size 4x4 --output a.png --dialect " + dialect)
                .succeeded());
        return read_pixels(file("a.png")).at(0);
    };
    EXPECT_EQ(first_byte("older"), 255);
    EXPECT_EQ(first_byte("newer"), 127);
}

TEST_F(FlCommand, CustomKernelsComeFromTheNamedFolderOrTheDefaultOne) {
    const std::string flags = "--size 2x2 --output a.png";
    folder.write("mine/fill.cl", fill_kernel);
    EXPECT_TRUE(run("Main:\n fill 9\n", flags).failed(1, {"fill"}));
    EXPECT_TRUE(run("Main:\n fill 9\n", flags + " --kernels absent").failed(1, {"absent"}));
    ASSERT_TRUE(run("Main:\n fill 9\n", flags + " --kernels mine").succeeded());
    EXPECT_EQ(read_pixels(file("a.png")), Bytes(16, 9));

    EXPECT_THAT(yoke("fl instructions").out, Not(HasSubstr("custom")));
    folder.write("resources/kernel/fill.cl", fill_kernel);
    EXPECT_TRUE(yoke("fl check script.fl").succeeded());
    const std::string listing = yoke("fl instructions").out;
    EXPECT_THAT(listing, HasSubstr("\nperlin "));
    EXPECT_THAT(listing, testing::ContainsRegex("\nfill [^\n]*# custom\n"));
}

TEST_F(FlCommand, CheckGivesAllErrorsAtOnce) {
    EXPECT_TRUE(yoke("fl check invert.fl").succeeded());
    folder.write("bad.fl", "Main:\n    invertt\n    Mul_v\n");
    EXPECT_TRUE(yoke("fl check bad.fl").failed(1, {"bad.fl:2:5: error", "bad.fl:3:", "2 errors"}));
    EXPECT_TRUE(yoke("fl check absent.fl").failed(1, {"absent.fl"}));
}

TEST_F(FlCommand, AFailedRunLeavesItsOutputsUntouched) {
    folder.write("out/a.png", "old");
    const std::string flags = "--output out/a.png --save in=out/b.png";
    EXPECT_TRUE(run("Main:\n def x 1\n divide x 0\n", flags).failed(1, {"script.fl:3:"}));
    EXPECT_TRUE(run("Main:\n", flags + " --save absent=out/c.png").failed(1, {"absent"}));
    EXPECT_TRUE(run("Main:\n", flags + " --input invert.fl").failed(1, {"not a PNG"}));
    EXPECT_EQ(contents(file("out/a.png")), "old");
    EXPECT_THAT(names_in(file("out")), UnorderedElementsAre("a.png"));
}

TEST_F(FlCommand, AnUnwritableOutputIsRefusedBeforeTheWork) {
    for (const char* flags : {"--output no/a.png", "--output a.png --save in=no/b.png",
                              "--size 65536x1 --output a.jpg"}) {
        const Outcome outcome = run("Main:\n print ran\n", flags);
        EXPECT_EQ(outcome.status, 1) << flags;
        EXPECT_THAT(outcome.out, IsEmpty());
    }
}

TEST_F(FlCommand, AWrongNameToSaveIsRefusedBeforeTheWork) {
    const std::string script =
        "--define texture layer: empty\n--define array table: empty 1\nMain:\n print ran\n";
    for (const auto& [save, advice] :
         {std::pair("layr=b.png", "no texture 'layr'; it has in, layer"),
          {"tabel=b.npy", "no array 'tabel'; it has table"},
          {"in=b.npy", "is a texture"}}) {
        const Outcome outcome = run(script, std::string("--output a.png --save ") + save);
        EXPECT_TRUE(outcome.failed(1, {advice}));
        EXPECT_THAT(outcome.out, IsEmpty());
    }
}

TEST_F(FlCommand, WrongUsageHasStatusTwo) {
    const auto with = [&](const std::string& flags) {
        return yoke("fl run invert.fl --output a.png " + flags);
    };
    EXPECT_TRUE(yoke("fl").failed(2, {"run, check or instructions"}));
    EXPECT_TRUE(yoke("fl run invert.fl").failed(2, {"--output"}));
    EXPECT_TRUE(yoke("fl run invert.fl --output a.gif").failed(2, {".png"}));
    EXPECT_TRUE(yoke("fl run invert.fl --input data --output ''").failed(2, {"--output needs"}));
    EXPECT_TRUE(with("--size 3x2 --input data/rgb.png").failed(2, {"not both"}));
    for (const std::string size : {"3", "0x2", "3x", "3x2x1", "1.5x2"}) {
        EXPECT_TRUE(with("--size " + size).failed(2, {"512x256"})) << size;
    }
    EXPECT_TRUE(with("--size 20000x20000").failed(2, {"past the limit"}));
    EXPECT_TRUE(with("--seed 4294967296").failed(2, {"--seed"}));
    EXPECT_TRUE(with("--dialect latest").failed(2, {"older or newer"}));
    EXPECT_TRUE(with("-D A=1").failed(2, {"no values"}));
    EXPECT_TRUE(with("--save in").failed(2, {"NAME=FILE"}));
    EXPECT_TRUE(with("--save in=./a.png").failed(2, {"two outputs"}));
    EXPECT_TRUE(with("--input data").failed(2, {"needs a folder"}));
}

TEST_F(FlCommand, AFolderGoesOnPastABadImage) {
    constexpr int count = 20;
    for (int i = 0; i < count; ++i) copy("rgba.png", fmt::format("in/{}.png", i));
    copy("orange.jpg", "in/photo.JPG");
    folder.write("in/3_bad.png", "no image");
    folder.write("in/notes.txt", "");
    folder.write("in/._0.png", "");
    const Outcome outcome = yoke("fl run invert.fl --input in --output new/out");
    EXPECT_TRUE(outcome.failed(1, {"3_bad.png: not a PNG", "1 of 22 images failed"}));
    EXPECT_THAT(outcome.err, Not(HasSubstr("\r")));
    EXPECT_EQ(names_in(file("new/out")).size(), count + 1);
    EXPECT_EQ(size_of("new/out/photo.png"), (io::ImageSize{24, 16}));
    for (int i = 0; i < count; ++i) {
        EXPECT_EQ(read_pixels(file(fmt::format("new/out/{}.png", i))), inverted);
    }
}

TEST_F(FlCommand, AFolderWhoseNamesWouldCollideIsRefused) {
    create_directory(file("in"));
    EXPECT_TRUE(yoke("fl run invert.fl --input in --output out").failed(1, {"holds no"}));
    copy("rgba.png", "in/a.png");
    EXPECT_TRUE(yoke("fl run invert.fl --input in --output ./in/").failed(1, {"of their own"}));
    copy("orange.jpg", "in/a.jpg");
    EXPECT_TRUE(yoke("fl run invert.fl --input in --output out").failed(1, {"a.jpg", "both"}));
    EXPECT_FALSE(exists(file("out")));
}

}  // namespace
}  // namespace yoke::test
