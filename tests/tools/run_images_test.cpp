// How `yoke run` binds files to image parameters, and saves images.

#include "command.hpp"
#include "files.hpp"
#include "infer/analyser.hpp"

namespace yoke::test {
namespace {

class RunImages : public CommandTest {
protected:
    /// For pictures of 3 x 2.
    [[nodiscard]] Outcome copy(const std::string& arguments,
                               const std::string& rest = "how=sampler:nearest shift=0") const {
        return yoke("run data/images.cl copy_floats --global 3,2 " + arguments + " " + rest);
    }
};

TEST_F(RunImages, APictureKeepsItsSamplesThroughAnyWiderFormat) {
    const auto rgba = read_samples<std::uint8_t>(reference("rgba.png"), 4);
    for (const char* const formats : {"in=data/rgba.png out=zeros:2x3",
                                      "in=data/rgba.png@float32 out=zeros:2x3@rgba,float32"}) {
        ASSERT_TRUE(copy(formats + std::string(" --save out=out.png")).succeeded());
        EXPECT_EQ(read_samples<std::uint8_t>(file("out.png"), 4), rgba) << formats;
    }
    ASSERT_TRUE(
        copy("in=data/grey_16_bit.png out=zeros:2x3@r,unorm16 --save out=out.png").succeeded());
    EXPECT_EQ(io::ImageReader(file("out.png")).format(), (io::PixelFormat{1, 16}));
    EXPECT_EQ(read_samples<std::uint16_t>(file("out.png"), 1),
              read_samples<std::uint16_t>(reference("grey_16_bit.png"), 1));
}

TEST_F(RunImages, ATableIsAnImageAndASamplerRulesItsEdges) {
    folder.write("a.csv", "1,2,3\n4,5,6.5\n");
    const std::string arguments = "in=a.csv out=zeros:2x3x1@float32 --save out=out.npy";
    ASSERT_TRUE(copy(arguments, "how=sampler:clamp shift=1").succeeded());
    EXPECT_THAT(read_values<float>(file("out.npy")), testing::ElementsAre(2, 3, 0, 5, 6.5, 0));
    EXPECT_THAT(io::NpyReader(file("out.npy")).layout().shape, testing::ElementsAre(2, 3));
    ASSERT_TRUE(copy(arguments, "how=sampler:nearest,clamp_to_edge shift=1").succeeded());
    EXPECT_THAT(read_values<float>(file("out.npy")), testing::ElementsAre(2, 3, 3, 5, 6.5, 6.5));
}

TEST_F(RunImages, AnArrayOfThreeChannelsGetsAnOpaqueFourth) {
    const auto rgb = ramp<std::uint8_t>(18);
    io::OutputFile array(file("rgb.npy"));
    io::write_npy(array, {npy_type<std::uint8_t>(), {2, 3, 3}}, std::as_bytes(std::span(rgb)));
    array.commit();
    ASSERT_TRUE(copy("in=rgb.npy out=zeros:2x3 --save out=out.npy").succeeded());
    EXPECT_EQ(read_values<std::uint8_t>(file("out.npy")),
              read_samples<std::uint8_t>(reference("rgb.png"), 4));
}

TEST_F(RunImages, AKernelThatReadsIntegersGetsThePicturesOwn) {
    if (detail::find_analyser().empty()) GTEST_SKIP() << "the analyser was not built";
    for (const std::string format : {"", "@uint16", "@r,uint32"}) {
        ASSERT_TRUE(yoke("run data/images.cl first_channels --global 3,2,1 out=zeros:6 "
                         "--save out=out.npy in=data/grey.png" +
                         format)
                        .succeeded());
        EXPECT_EQ(read_values<std::uint32_t>(file("out.npy")), ramp<std::uint32_t>(6, 0, 40));
    }
}

TEST_F(RunImages, BadInputNamesTheCauseAndLeavesTheOutput) {
    folder.write("out.png", "old");
    const auto with = [&](const std::string& arguments) {
        return copy(arguments + " --save out=out.png");
    };
    EXPECT_TRUE(with("in=data/rgb.png out=zeros:2x3@rgba,flaot").failed(2, {"'flaot'", "float32"}));
    EXPECT_TRUE(
        with("in=data/rgb.png out=zeros:2x3@rgb").failed(1, {"'out'", "no format rgb unorm8"}));
    EXPECT_TRUE(with("in=data/ramp_flat.npy out=zeros:2x3").failed(1, {"'in'", "(height, width)"}));
    EXPECT_TRUE(with("in=data/rgb.png out=zeros:2x3@snorm8").failed(1, {"out.png", "as .npy"}));
    EXPECT_TRUE(with("in=data/rgb.png out=zeros:0x3").failed(1, {"'out'", "each side"}));
    EXPECT_TRUE(copy("in=data/rgb.png out=zeros:2x3", "how=sampler:linear,nearest shift=0")
                    .failed(2, {"cannot both"}));
    EXPECT_TRUE(copy("in=data/rgb.png out=zeros:2x3", "how=1 shift=0").failed(1, {"how=sampler:"}));
    EXPECT_EQ(contents(file("out.png")), "old");
}

}  // namespace
}  // namespace yoke::test
