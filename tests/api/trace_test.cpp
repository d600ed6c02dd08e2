#include <fstream>
#include <map>
#include <set>

#include <nlohmann/json.hpp>

#include "support/rig.hpp"
#include "support/temp_dir.hpp"

namespace yoke::test::trace_test {
namespace {

TEST(Trace, ShowsEveryCommandAndBuildOnItsRow) {
    const TempDir folder;
    const auto path = folder.path() / "trace.json";
    constexpr std::size_t n = 4096;
    const Runtime first(cpu(), {.trace = path});
    const Runtime rt(some_devices(2), {.shares = {{1, 1}}, .zero_copy = false, .trace = path});
    const Kernel shift = common_kernels(rt).kernel("shift");
    const auto y = rt.array(iota<std::uint32_t>(n));
    for (int i = 0; i < 10; ++i) {
        shift(Range(n), split(y), split(y));
        rt.wait();
    }
    (void)y.read();
    rt.wait();

    using Row = std::pair<int, int>;
    std::map<Row, std::string> names;
    std::map<Row, double> ends;
    std::map<std::string, std::uint64_t> amounts;
    std::set<Row> kernel_rows;
    int builds = 0;
    const auto trace = nlohmann::json::parse(std::ifstream(path));
    for (const auto& event : trace["traceEvents"]) {
        const Row row{event["pid"], event.value("tid", 0)};
        if (event["ph"] == "M") {
            names[row] = event["args"]["name"];
            continue;
        }
        EXPECT_GE(event["ts"], ends[row]);
        ends[row] = event["ts"].get<double>() + event["dur"].get<double>();
        amounts[event["name"]] += event["args"].value("bytes", event["args"].value("items", 0));
        if (event["cat"] == "kernel") kernel_rows.insert(row);
        if (event["cat"] == "build") ++builds;
    }
    EXPECT_EQ(amounts["shift"], 10 * n);
    EXPECT_EQ(amounts["upload"], 4 * n);
    EXPECT_EQ(amounts["download"], 4 * n);
    EXPECT_GE(builds, 2);
    ASSERT_EQ(kernel_rows.size(), 2U);
    EXPECT_EQ(names[*kernel_rows.begin()], "queue 0");
    EXPECT_EQ(names[Row(kernel_rows.begin()->first, 0)], rt.devices()[0].name());
}

TEST(Trace, ThatCannotBeWrittenIsRefusedAtOnce) {
    const TempDir folder;
    EXPECT_THAT([&] { Runtime(cpu(), {.trace = folder.path() / "missing" / "trace.json"}); },
                refuses("YOKE_TRACE", "missing", "No such file"));
}

}  // namespace
}  // namespace yoke::test::trace_test
