// How `yoke run` binds each kind of file and word to a parameter.

#include "command.hpp"
#include "files.hpp"
#include "infer/analyser.hpp"

namespace yoke::test {
namespace {

class RunFiles : public CommandTest {
protected:
    [[nodiscard]] Outcome run(const std::string& arguments) const {
        return yoke("run data/kernels.cl " + arguments);
    }

    [[nodiscard]] std::vector<std::uint64_t> shape_of(const std::string& name) const {
        return io::NpyReader(file(name)).layout().shape;
    }

    [[nodiscard]] io::PixelFormat format_of(const std::string& name) const {
        return io::ImageReader(file(name)).format();
    }
};

TEST_F(RunFiles, ArraysTablesAndRawBytesTakeTheParametersType) {
    folder.write("a.csv", "x;y\r\n0,5;1\r\n2;3\r\n4;5\r\n");
    folder.write("a.bin", contents(reference("ramp.npy")).substr(128));
    ASSERT_TRUE(run("axpy --global 6 a=2 x=a.bin y=a.csv --save y=y.npy").succeeded());
    EXPECT_THAT(read_values<float>(file("y.npy")), testing::ElementsAre(0.5, 3, 6, 9, 12, 15));
    EXPECT_THAT(shape_of("y.npy"), testing::ElementsAre(3, 2));

    ASSERT_TRUE(run("twice --global 24 x=data/ramp_float64.npy --save x=x.npy").succeeded());
    EXPECT_EQ(contents(file("x.npy")), contents(reference("ramp_doubled.npy")));
#ifdef YOKE_HAS_ZIP
    ASSERT_TRUE(run("twice --global 3 x=data/two.npz:labels --save x=x.npy").succeeded());
    EXPECT_EQ(read_values<float>(file("x.npy")), ramp<float>(3, -2, 2));
#endif
}

TEST_F(RunFiles, BadDataNamesTheArgumentAndLeavesTheOutput) {
    folder.write("out.npy", "old");
    folder.write("cut.bin", std::string(23, 'x'));
    EXPECT_TRUE(run("pick --global 1 in=data/scalar.npy out=zeros:1 step=1 --save out=out.npy")
                    .failed(1, {"'in'", "element 0 is -7", "uint8"}));
    EXPECT_TRUE(run("twice --global 5 x=cut.bin --save x=out.npy")
                    .failed(1, {"'x'", "cut.bin holds 23 bytes"}));
    EXPECT_EQ(contents(file("out.npy")), "old");
}

TEST_F(RunFiles, TheLaunchsReachChoosesAPicturesBytesAPixel) {
    if (detail::find_analyser().empty()) GTEST_SKIP() << "the analyser was not built";
    const auto picked = [&](const std::string& arguments, const char* warning = nullptr) {
        const Outcome outcome = run("pick out=zeros:6 --save out=out.png " + arguments);
        EXPECT_TRUE(outcome.succeeded());
        EXPECT_TRUE(warning != nullptr ? outcome.err.find(warning) != std::string::npos
                                       : outcome.err.empty())
            << arguments << ": " << outcome.err;
        EXPECT_EQ(format_of("out.png"), (io::PixelFormat{1, 8}));
        return read_samples<std::uint8_t>(file("out.png"), 1);
    };
    EXPECT_EQ(picked("--global 6 step=1 in=data/grey.png"), ramp<std::uint8_t>(6, 0, 40));
    EXPECT_EQ(picked("--global 6 step=4 in=data/grey.png"), ramp<std::uint8_t>(6, 0, 40));
    EXPECT_EQ(picked("--global 6 step=3 in=data/rgb.png"), ramp<std::uint8_t>(6, 0, 3));
    EXPECT_THAT(picked("--global 3 step=4 in=data/rgb.png"),
                testing::ElementsAre(0, 3, 6, 0, 0, 0));
    EXPECT_EQ(picked("--global 6 step=3 in=data/rgba.png", "read as RGBA"),
              ramp<std::uint8_t>(6, 0, 3));
    EXPECT_THAT(picked("--global 6 step=1 in=data/grey_16_bit.png", "16-bit"),
                testing::ElementsAre(0, 4, 8, 12, 16, 19));
}

TEST_F(RunFiles, SixteenBitPicturesKeepTheirSamples) {
    ASSERT_TRUE(
        run("halve --global 6 x=data/grey_16_bit.png --save x=x.png --save x=x.npy").succeeded());
    EXPECT_EQ(format_of("x.png"), (io::PixelFormat{1, 16}));
    EXPECT_EQ(read_samples<std::uint16_t>(file("x.png"), 1), ramp<std::uint16_t>(6, 0, 500));
    EXPECT_THAT(shape_of("x.npy"), testing::ElementsAre(2, 3));
}

TEST_F(RunFiles, ZerosHaveTheirShapeRowsFirst) {
    const Outcome outcome =
        run("invert --global 0 in=zeros:2x3 out=zeros:2x3 --save in=in.png --save out=out.npy");
    ASSERT_TRUE(outcome.succeeded());
    EXPECT_THAT(outcome.err, testing::HasSubstr("in.png is transparent"));
    EXPECT_EQ(io::ImageReader(file("in.png")).size(), (io::ImageSize{3, 2}));
    EXPECT_THAT(shape_of("out.npy"), testing::ElementsAre(2, 3, 4));
}

TEST_F(RunFiles, VectorsArePassedByValueAndNullIsNull) {
    const std::string vectors = "vectors --global 1 out=zeros:3 --save out=out.npy unused=null ";
    ASSERT_TRUE(run(vectors + "point=1,2,-0.5 pair=0xff,7").succeeded());
    EXPECT_THAT(read_values<float>(file("out.npy")), testing::ElementsAre(-0.5, 255, 1));
    EXPECT_TRUE(run(vectors + "point=1,2 pair=1,2").failed(1, {"'point'", "float3 takes 3"}));
    EXPECT_TRUE(run(vectors + "point=1,2,3 pair=1,256").failed(1, {"'pair'", "256", "uchar2"}));
    EXPECT_TRUE(run("mark --global 1 out=zeros:1 end=2,5").failed(1, {"end=NUMBER"}));
    if (detail::find_analyser().empty()) return;
    EXPECT_TRUE(run("twice --global 1 x=null").failed(1, {"'x'"}));
}

}  // namespace
}  // namespace yoke::test
