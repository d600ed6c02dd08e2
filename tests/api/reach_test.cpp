#include <yoke/reach.hpp>

#include "infer/analyser.hpp"
#include "support/rig.hpp"

namespace yoke::test::reach_test {
namespace {

using testing::_;
using testing::ElementsAre;
using testing::FieldsAre;

TEST(Reach, IsWhatTheSourceShowsOrElseTheWholeArray) {
    if (detail::find_analyser().empty()) GTEST_SKIP() << "the analyser was not built";
    const Runtime rt = separate({1});
    const Program program = common_kernels(rt);
    const auto x = rt.array<std::uint32_t>(100);
    const auto y = rt.array<std::uint32_t>(100);
    const auto reach = [&](const char* name, int items, const std::vector<Argument>& arguments) {
        return reach_of(program.kernel(name), Range(items), arguments);
    };
    const auto none = FieldsAre(0, 0);
    EXPECT_THAT(reach("scale", 64, {2, x.part(10), y, 30}),
                ElementsAre(none, FieldsAre(120, 4), FieldsAre(120, 4), none));
    EXPECT_THAT(reach("scale", 0, {2, x, y, 30}), testing::Each(none));
    EXPECT_THAT(reach("shift", 8, {whole(x), y}), ElementsAre(FieldsAre(400, 0), _));
    EXPECT_THAT(reach("scatter", 8, {x, y}), ElementsAre(FieldsAre(32, 4), FieldsAre(400, 0)));
    EXPECT_THAT([&] { reach("axpy", 101, {2, x, y}); }, refuses("'x'", "only 100"));
    EXPECT_EQ(total(rt.report(), &DeviceReport::items), 0);
}

}  // namespace
}  // namespace yoke::test::reach_test
