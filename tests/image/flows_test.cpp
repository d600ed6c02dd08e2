// Images in sequences, pipelines and pools.

#include "image/pictures.hpp"

namespace yoke::test {
namespace {

TEST(ImageFlows, ASequenceSwapsImages) {
    const Runtime rt = separate({1, 1});
    Pixels expected = noise(1);
    Pixels wrapped(picture_pixels);
    const Image front = rt.image(picture_size(), rgba_bytes, expected);
    for (const Image& back :
         {rt.image(picture_size(), rgba_bytes), rt.wrap(picture_size(), rgba_bytes, wrapped)}) {
        Sequence step;
        step.add(filters(rt).kernel("erode"), picture_range(), front, back).swap(front, back);
        step.run(3);
        expected = eroded(eroded(eroded(expected)));
        EXPECT_EQ(front.to_vector<uchar4>(), expected);
    }
    EXPECT_THAT(
        [&] {
            Sequence().swap(front, rt.image({picture_height, picture_width}, rgba_bytes));
        },
        refuses("kind, size and format"));
}

TEST(ImageFlows, APipelinesPortsAreImages) {
    const Runtime rt = separate({1, 1});
    const Program program = filters(rt);
    const Input<uchar4> frame("frame", picture_size(), rgba_bytes);
    const Link<uchar4> thin("thin", picture_size(), rgba_bytes);
    const Output<uchar4> shown("shown", picture_size(), rgba_bytes);
    const Pipeline line(
        {Stage("erode").add(program.kernel("erode"), picture_range(), frame, thin).on("0"),
         Stage("brighten").add(program.kernel("brighten"), picture_range(), thin, shown, 2)});
    for (unsigned seed = 1; seed <= 6; ++seed) line.push(line.item().set(frame, noise(seed)));
    const std::vector<Pipeline::Result> results = line.drain();
    ASSERT_EQ(results.size(), 6);
    for (const Pipeline::Result& result : results) {
        const Pixels pushed = noise(static_cast<unsigned>(result.index()) + 1);
        EXPECT_THAT(result.read(shown), testing::ElementsAreArray(brightened(eroded(pushed), 2)));
    }
}

TEST(ImageFlows, APoolsTasksTakeImages) {
    const Runtime rt = separate({1, 1});
    const Kernel erode = filters(rt).kernel("erode");
    std::vector<Image> results;
    Batch batch;
    for (unsigned seed = 1; seed <= 6; ++seed) {
        results.push_back(rt.image(picture_size(), rgba_bytes));
        batch.add(erode, picture_range(), rt.image(picture_size(), rgba_bytes, noise(seed)),
                  results.back());
    }
    EXPECT_EQ(Pool(rt).submit(batch).size(), 6);
    for (unsigned seed = 1; seed <= 6; ++seed)
        EXPECT_EQ(results[seed - 1].to_vector<uchar4>(), eroded(noise(seed)));
}

}  // namespace
}  // namespace yoke::test
