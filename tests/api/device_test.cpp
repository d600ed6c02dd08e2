#include <yoke/opencl.hpp>

#include <cstdlib>

#include "support/rig.hpp"

namespace yoke::test::device_test {
namespace {

using testing::ElementsAre;
using testing::ElementsAreArray;
using testing::HasSubstr;

std::vector<Device> listed(const Devices& devices) {
    return {devices.begin(), devices.end()};
}

TEST(Devices, ASelectorHasALimitOnItsLength) {
    EXPECT_THAT([] { (void)Devices().select(std::string(4097, ',')); },
                testing::ThrowsMessage<ArgumentError>(HasSubstr("limit of 4096")));
}

TEST(Devices, AreSelectedByIndexKindAndName) {
    const Devices all = Devices::all();
    const Device& first = all[0];
    EXPECT_THAT(listed(all.select("0, 0")), ElementsAre(first, first));
    EXPECT_EQ(all.select("0," + std::string(to_string(first.info().kind)))[0], first);
    EXPECT_EQ(all.select(first.name().substr(1, 6))[0], first);
    EXPECT_THAT(listed(all.select("CPU,cpu")),
                ElementsAreArray(listed(
                    all.filter([](const auto& info) { return info.kind == DeviceKind::cpu; }))));
    for (const char* selector : {"nonesuch", "99", "0,", "", "cpu/x"}) {
        EXPECT_THAT([&] { (void)all.select(selector); },
                    refuses("no device matches", first.name()));
    }
    EXPECT_THAT([&] { (void)all[all.size()]; }, refuses("no device"));
}

TEST(Devices, ACpuIsCutIntoPartsThatShareALaunch) {
    const std::size_t cores = cpu().info().compute_units;
    if (cores < 2) GTEST_SKIP() << "the CPU has one core";
    const Devices halves = Devices(cpu()).select("cpu/2");
    ASSERT_EQ(halves.size(), 2U);
    EXPECT_EQ(halves[0].info().compute_units + halves[1].info().compute_units, cores);
    EXPECT_NE(halves[0].name(), halves[1].name());
    EXPECT_THAT(
        listed((cpu().with_cores(1) + cpu()).sorted_by(&DeviceInfo::compute_units).first(1)),
        ElementsAre(cpu()));
    EXPECT_THAT([&] { (void)cpu().partition(cores + 1); },
                refuses(std::to_string(cores) + " cores"));

    const Runtime rt(halves, {.shares = {{1, 1}}});
    std::vector<std::uint32_t> y(4096, 1);
    const Event done = common_kernels(rt).kernel("shift")(Range(4096), split(y), split(y));
    EXPECT_THAT(each(done.report(), &DeviceReport::items), ElementsAre(2048, 2048));
    EXPECT_THAT(y, testing::Each(2));
}

TEST(Devices, AreRankedWithThoseThatFailLast) {
    const auto broken = std::make_shared<Spy>();
    broken->before_build = [](std::string_view) { throw BuildError("out of order"); };
    broken->disguise = [](DeviceInfo&, detail::DriverTraits& driver) {
        driver.build_identity = "broken";
    };
    const Devices devices = spied(cpu(), broken) + Devices::all();
    const auto ranking = devices.ranking();
    EXPECT_THAT(ranking.back().error, HasSubstr("out of order"));
    for (std::size_t i = 0; i + 1 < ranking.size(); ++i) {
        EXPECT_EQ(ranking[i].error, "");
        EXPECT_GT(ranking[i].interactions_per_second, ranking[i + 1].interactions_per_second);
    }
    EXPECT_EQ(devices.fastest_first().size(), devices.size() - 1);
}

TEST(Devices, LendTheirRawHandles) {
    const Runtime rt(cpu(), {.shares = {{1}}});
    cl_device_id device = nullptr;
    cl_context context = nullptr;
    cl_platform_id platform = nullptr;
    clGetCommandQueueInfo(opencl::queue(rt, 0), CL_QUEUE_DEVICE, sizeof(void*),
                          static_cast<void*>(&device), nullptr);
    clGetCommandQueueInfo(opencl::queue(rt, 0), CL_QUEUE_CONTEXT, sizeof(void*),
                          static_cast<void*>(&context), nullptr);
    clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(void*), static_cast<void*>(&platform),
                    nullptr);
    EXPECT_EQ(device, opencl::device(cpu()));
    EXPECT_EQ(context, opencl::context(rt, 0));
    EXPECT_EQ(platform, opencl::platform(cpu()));
}

TEST(Options, AreReadFromText) {
    Options options;
    options.set("shares", "1, 2.5")
        .set("zero_copy", "0")
        .set("pin_limit", "1.5K")
        .set("log", "Debug");
    EXPECT_THAT(*options.shares, ElementsAre(1, 2.5));
    EXPECT_EQ(options.zero_copy, false);
    EXPECT_EQ(options.pin_limit, 1536U);
    EXPECT_EQ(options.log_level, LogLevel::debug);
    EXPECT_THAT([&] { options.set("shares", "1,-1"); }, refuses("'1,-1'"));
    EXPECT_THAT([&] { options.set("pin_limit", "2X"); }, refuses("512M"));
    EXPECT_THAT([&] { options.set("sharez", "1"); }, refuses("'sharez'", "shares"));
    EXPECT_THAT([] { Runtime(cpu(), {.shares = {{1, 2}}}); }, refuses("2 weights for 1"));
    EXPECT_THAT([] { Runtime(cpu(), {.shares = std::vector{0.0}}); }, refuses("not all 0"));
}

// NOLINTBEGIN(concurrency-mt-unsafe): no other thread reads the environment here.
TEST(Options, WinOverTheEnvironment) {
    setenv("YOKE_DEVICES", "0,0,0", 1);
    EXPECT_EQ(Runtime().devices().size(), 3U);
    EXPECT_EQ(Runtime(Options{.devices = "0"}).devices().size(), 1U);
    unsetenv("YOKE_DEVICES");
    setenv("YOKE_LOG", "loud", 1);
    EXPECT_THAT([] { Runtime(); }, refuses("YOKE_LOG", "'loud'"));
    unsetenv("YOKE_LOG");
}
// NOLINTEND(concurrency-mt-unsafe)

TEST(Log, GoesToTheGivenSink) {
    std::vector<std::string> lines;
    const Runtime rt(cpu(),
                     {.log = [&](LogLevel, std::string_view line) { lines.emplace_back(line); }});
    EXPECT_THAT(lines, ElementsAre("using " + cpu().name()));
}

TEST(Report, ReadsAsATable) {
    const Report report{"blur",
                        "the shares are fixed",
                        {{"A", 750, 0.75, 3 << 20, 100, 1, 0.0021, 0.0005, 2e-6, false}, {"Bee"}}};
    EXPECT_EQ(to_string(report),
              "blur: the shares are fixed\n"
              "  device   share         items     kernel               uploaded             "
              "downloaded  memory\n"
              "  A        75.0%           750     2.1 ms      3.0 MiB in 500 us          100 B in "
              "2 us  own copy\n"
              "  Bee       0.0%             0          -                      -                    "
              "  -  -\n");
}

}  // namespace
}  // namespace yoke::test::device_test
