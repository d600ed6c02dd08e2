#include <nlohmann/json.hpp>

#include <limits>

#include "command.hpp"
#include "files.hpp"
#include "infer/analyser.hpp"

namespace yoke::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;

class RunCommand : public CommandTest {
protected:
    /// Runs a kernel of data/kernels.cl.
    [[nodiscard]] Outcome run(const std::string& arguments) const {
        return yoke("run data/kernels.cl " + arguments);
    }

    /// The same in equal shares on three devices with separate memory, with a report.
    [[nodiscard]] Outcome run_divided(const std::string& arguments) const {
        return run(arguments + " --devices 0,0,0 --shares 1,1,1 --zero-copy 0 --report r.json");
    }

    /// Each device's value in the report.
    [[nodiscard]] std::vector<std::uint64_t> reported(const std::string& field) const {
        const json report = json::parse(contents(file("r.json")));
        std::vector<std::uint64_t> values;
        for (const json& device : report.at("devices")) values.push_back(device.at(field));
        return values;
    }

    [[nodiscard]] bool same_as_reference(const std::string& saved, const std::string& name) const {
        return contents(file(saved)) == contents(reference(name));
    }
};

TEST_F(RunCommand, ASavedArrayIsWhatNumPyWouldSave) {
    ASSERT_TRUE(
        run("twice --global 24 x=data/ramp_fortran_big_endian.npy --save x=x.npy").succeeded());
    EXPECT_TRUE(same_as_reference("x.npy", "ramp_doubled.npy"));
}

TEST_F(RunCommand, EightProcessesShareOneColdCache) {
    // Every driver's binary is kept of a program with one kernel.
    folder.write("twice.cl", "kernel void twice(global float* x) { x[get_global_id(0)] *= 2; }");
    const std::string each =
        "run twice.cl twice --global 24 x=data/ramp_fortran_big_endian.npy --cache-dir cold "
        "--save x={}.npy";
    folder.write("names", "a\nb\nc\nd\ne\nf\ng\nh\n");
    ASSERT_TRUE(yoke(each, "xargs --arg-file=names --max-procs=8 -I{}").succeeded());
    for (char name = 'a'; name <= 'h'; ++name)
        EXPECT_TRUE(same_as_reference(name + std::string(".npy"), "ramp_doubled.npy")) << name;
    const Outcome warm = yoke(each + " --log info");
    EXPECT_THAT(warm.err, testing::AllOf(testing::HasSubstr("from the cache"),
                                         testing::Not(testing::HasSubstr("built"))));
}

TEST_F(RunCommand, FlagsReachTheCompilerAndTheCachesKey) {
    folder.write("version.cl", "kernel void version(global int* y) { *y = __OPENCL_C_VERSION__; }");
    const std::string command = "run version.cl version --global 1 y=zeros:1 --save y=y.npy ";
    for (const int minor : {1, 2}) {
        ASSERT_TRUE(
            yoke(command + "--flags '-w -cl-std=CL1." + std::to_string(minor) + "'").succeeded());
        EXPECT_THAT(read_values<int>(file("y.npy")), ElementsAre(100 + 10 * minor));
    }
    EXPECT_TRUE(yoke(command + "--flags -cl-misspelt").failed(1, {"-cl-misspelt"}));
}

TEST_F(RunCommand, ZerosAreSavedFlatAndVectorsGetALastAxis) {
    ASSERT_TRUE(run("axpy --global 24 a=1 x=data/ramp.npy y=zeros:24 --save y=y.npy").succeeded());
    EXPECT_TRUE(same_as_reference("y.npy", "ramp_flat.npy"));
    ASSERT_TRUE(run("count_up --global 6 out=zeros:6 --save out=out.npy").succeeded());
    EXPECT_TRUE(same_as_reference("out.npy", "ramp_rows.npy"));
}

TEST_F(RunCommand, TheReportSumsRepeatsAndTheOutputsDownload) {
    const Outcome outcome = run_divided(
        "axpy --global 24 --local 4 --repeat 5 --access x=split --access y=split --save y=y.npy "
        "y=zeros:24 x=data/ramp.npy a=2");
    ASSERT_TRUE(outcome.succeeded());
    EXPECT_EQ(read_values<float>(file("y.npy")), ramp<float>(24, 0, 10));
    EXPECT_THAT(reported("items"), ElementsAre(40, 40, 40));
    EXPECT_THAT(reported("uploaded"), ElementsAre(32, 32, 32));
    EXPECT_THAT(reported("downloaded"), ElementsAre(32, 32, 32));
    const std::string reason = json::parse(contents(file("r.json"))).at("reason");
    EXPECT_THAT(outcome.out, testing::HasSubstr(reason));
}

TEST_F(RunCommand, FoldedRepeatsCountEveryItem) {
    if (detail::find_analyser().empty()) GTEST_SKIP() << "the analyser was not built";
    const std::string command =
        "axpy --global 24 --local 4 --repeat 8 --save y=y.npy y=zeros:24 x=data/ramp.npy a=2";
    for (const auto& [flag, reason] :
         {std::pair("", "all 8 launches were folded"), std::pair(" --fold 0", "not folded")}) {
        const Outcome outcome = run_divided(command + flag);
        ASSERT_TRUE(outcome.succeeded());
        EXPECT_EQ(read_values<float>(file("y.npy")), ramp<float>(24, 0, 16));
        EXPECT_THAT(reported("items"), ElementsAre(64, 64, 64));
        EXPECT_THAT(outcome.out, testing::HasSubstr(reason));
    }
}

TEST_F(RunCommand, TheReportGivesEachArraysFootprint) {
    ASSERT_TRUE(run_divided("scatter --global 24 --local 4 to=data/ramp.npy out=zeros:24 "
                            "--access out=split")
                    .succeeded());
    EXPECT_THAT(reported("items"), ElementsAre(8, 8, 8));
    const json arguments = json::parse(contents(file("r.json"))).at("arguments");
    ASSERT_EQ(arguments.size(), 2);
    EXPECT_EQ(arguments[1].at("name"), "out");
    EXPECT_EQ(arguments[1].at("inferred"), false);
    EXPECT_NE(arguments[1].at("footprint"), "");
}

TEST_F(RunCommand, WithNothingDeclaredOnlyTheAnalyserDividesALaunch) {
    if (detail::find_analyser().empty()) GTEST_SKIP() << "the analyser was not built";
    const std::string twice = "twice --global 24 --local 4 x=data/ramp.npy --save x=x.npy";
    ASSERT_TRUE(run_divided(twice).succeeded());
    EXPECT_THAT(reported("items"), ElementsAre(8, 8, 8));
    EXPECT_TRUE(same_as_reference("x.npy", "ramp_doubled.npy"));
    ASSERT_TRUE(run_divided(twice + " --analyser off").succeeded());
    EXPECT_THAT(reported("items"), testing::UnorderedElementsAre(24, 0, 0));
}

TEST_F(RunCommand, AnArrayThatIsDeclaredWholeKeepsAScatterOnOneDevice) {
    ASSERT_TRUE(run_divided("scatter --global 24 --local 4 to=data/ramp.npy out=zeros:24 "
                            "--access out=whole")
                    .succeeded());
    EXPECT_THAT(reported("items"), testing::UnorderedElementsAre(24, 0, 0));
}

TEST_F(RunCommand, TheCheckRefusesAWrongAccess) {
    const std::string scatter = "scatter --global 24 --local 4 out=zeros:48 --access out=split:1 ";
    EXPECT_TRUE(run(scatter + "--check to=data/ramp.npy").succeeded());
    EXPECT_TRUE(run(scatter + "--check to=data/ramp_doubled.npy")
                    .failed(1, {"'out'", "writes element 4,"}));
    EXPECT_TRUE(run(scatter + "--check=0 --devices 0 to=data/ramp_doubled.npy").succeeded());
}

TEST_F(RunCommand, StridesDeclareReversedOrderAndColumns) {
    ASSERT_TRUE(run_divided("mirror --global 24 --local 4 x=data/ramp.npy y=zeros:24 --analyser "
                            "off --access y=overwrite:strided:23:-1:1 --save y=y.npy")
                    .succeeded());
    EXPECT_THAT(reported("items"), ElementsAre(8, 8, 8));
    EXPECT_EQ(read_values<float>(file("y.npy")), ramp<float>(24, 23, -1));

    ASSERT_TRUE(run_divided("twice_columns --global 6,1 --local 2,1 x=data/ramp.npy height=4 "
                            "--analyser off --access x=strided:0:1:1:4:6@0 --save x=x.npy")
                    .succeeded());
    EXPECT_THAT(reported("items"), ElementsAre(2, 2, 2));
    EXPECT_TRUE(same_as_reference("x.npy", "ramp_doubled.npy"));
}

TEST_F(RunCommand, HalosSendTheirMarginsAndOverwriteSendsNothing) {
    ASSERT_TRUE(run_divided("smooth --global 24 --local 4 x=data/ramp.npy y=data/ramp_doubled.npy "
                            "--access x=halo:1 --access y=overwrite:split:1 --save y=y.npy")
                    .succeeded());
    EXPECT_TRUE(same_as_reference("y.npy", "ramp.npy"));
    EXPECT_THAT(reported("uploaded"), ElementsAre(9 * 4, 10 * 4, 9 * 4));
}

TEST_F(RunCommand, ReductionsAreMerged) {
    ASSERT_TRUE(run_divided("statistics --global 24 --local 4 x=data/ramp.npy sum=zeros:1 "
                            "least=zeros:1 most=zeros:1 --access sum=reduce:sum "
                            "--access least=reduce:min --access most=reduce:max "
                            "--save sum=sum.npy --save least=least.npy --save most=most.npy")
                    .succeeded());
    EXPECT_THAT(reported("items"), ElementsAre(8, 8, 8));
    EXPECT_THAT(read_values<int>(file("sum.npy")), ElementsAre(276));
    EXPECT_THAT(read_values<int>(file("least.npy")), ElementsAre(-23));
    EXPECT_THAT(read_values<int>(file("most.npy")), ElementsAre(23));
}

TEST_F(RunCommand, BitwiseReductionsAreMerged) {
    ASSERT_TRUE(run_divided("bits --global 24 --local 4 x=data/ramp.npy all=zeros:1 any=zeros:1 "
                            "odd=zeros:1 --access all=reduce:and --access any=reduce:or "
                            "--access odd=reduce:xor --save all=all.npy --save any=any.npy "
                            "--save odd=odd.npy")
                    .succeeded());
    EXPECT_THAT(reported("items"), ElementsAre(8, 8, 8));
    EXPECT_THAT(read_values<int>(file("all.npy")), ElementsAre(0));
    EXPECT_THAT(read_values<int>(file("any.npy")), ElementsAre(31));
    EXPECT_THAT(read_values<int>(file("odd.npy")), ElementsAre(24));
}

TEST_F(RunCommand, GroupsGetLocalMemoryAndTheirOwnOutputs) {
    ASSERT_TRUE(run_divided("group_sums --global 24 --local 4 x=data/ramp.npy scratch=local:4 "
                            "sums=zeros:6 --access sums=per_group:1 --save sums=sums.npy")
                    .succeeded());
    EXPECT_THAT(reported("items"), ElementsAre(8, 8, 8));
    EXPECT_EQ(read_values<float>(file("sums.npy")), ramp<float>(6, 6, 16));
}

TEST_F(RunCommand, TheRangeCanBeOffsetAndRoundedUp) {
    const std::string mark = "mark --global 3 --local 4 --offset 2 out=zeros:6 end=5";
    EXPECT_TRUE(run(mark).failed(1, {"3", "4", "--round-up"}));
    ASSERT_TRUE(run(mark + " --round-up --save out=out.npy").succeeded());
    EXPECT_THAT(read_values<int>(file("out.npy")), ElementsAre(0, 0, 4, 4, 4, 0));
}

TEST_F(RunCommand, AnEmptyRangeAndArraySucceed) {
    ASSERT_TRUE(run("twice --global 0 x=data/empty.npy --save x=x.npy").succeeded());
    EXPECT_TRUE(same_as_reference("x.npy", "empty.npy"));
}

TEST_F(RunCommand, OneFileForTwoParametersIsTwoArrays) {
    ASSERT_TRUE(run("axpy --global 24 a=1 x=data/ramp.npy y=data/ramp.npy --save x=x.npy "
                    "--save y=data/ramp.npy")
                    .succeeded());
    EXPECT_TRUE(same_as_reference("x.npy", "ramp.npy"));
    EXPECT_TRUE(same_as_reference("data/ramp.npy", "ramp_doubled.npy"));
}

TEST_F(RunCommand, SixtyFourBitIntegersAreExact) {
    const std::string numbers = "numbers --global 1 out=zeros:4 --save out=out.npy ";
    ASSERT_TRUE(
        run(numbers + "s=-9007199254740993 u=18446744073709551615 i=0x10 f=+2.5e-1").succeeded());
    EXPECT_THAT(read_values<std::int64_t>(file("out.npy")),
                ElementsAre(-9007199254740993, -1, 16, 250));
    ASSERT_TRUE(run(numbers + "s=-9223372036854775808 u=010 i=1e3 f=-2").succeeded());
    EXPECT_THAT(read_values<std::int64_t>(file("out.npy")),
                ElementsAre(std::numeric_limits<std::int64_t>::min(), 10, 1000, -2000));
}

TEST_F(RunCommand, NumbersThatDoNotFitAreRefused) {
    const std::string numbers = "numbers --global 1 out=zeros:4 u=0 ";
    EXPECT_TRUE(run(numbers + "s=-9223372036854775809 i=0 f=0").failed(1, {"'s'", "long"}));
    EXPECT_TRUE(run(numbers + "s=9007199254740993.0 i=0 f=0").failed(1, {"'s'", "exact"}));
    EXPECT_TRUE(run(numbers + "s=0 i=0 f=1e999").failed(1, {"'f'", "out of range"}));
    EXPECT_TRUE(run(numbers + "s=0 i=2147483648 f=0").failed(1, {"2147483648"}));
    EXPECT_TRUE(run(numbers + "s=0 i=2.5 f=0").failed(1, {"2.5"}));
}

TEST_F(RunCommand, ComplexBoolHalfAndPaddedVectorsBind) {
    ASSERT_TRUE(run("touch --global 1 pairs=data/complex_big_endian.npy flags=data/bool.npy "
                    "halves=data/half.npy points=data/ramp_rows.npy --save pairs=pairs.npy "
                    "--save flags=flags.npy --save halves=halves.npy --save points=points.npy")
                    .succeeded());
    EXPECT_TRUE(same_as_reference("pairs.npy", "complex.npy"));
    EXPECT_TRUE(same_as_reference("halves.npy", "half.npy"));
    EXPECT_TRUE(same_as_reference("points.npy", "ramp_rows.npy"));
    EXPECT_EQ(io::NpyReader(file("flags.npy")).layout().type.name(), "uint8");
    EXPECT_THAT(read_values<std::uint8_t>(file("flags.npy")), ElementsAre(2, 0, 1));
}

TEST_F(RunCommand, RecordsBindToAStruct) {
    ASSERT_TRUE(run("weigh --global 2 records=data/records.npy out=zeros:2 --save out=out.npy")
                    .succeeded());
    EXPECT_THAT(read_values<float>(file("out.npy")), ElementsAre(4, 12));
}

TEST_F(RunCommand, AWrongElementTypeNamesBothTypes) {
    EXPECT_TRUE(run("mark --global 24 end=24 out=data/ramp_float64.npy")
                    .failed(1, {"'out'", "ramp_float64.npy holds float64", "int*", "int32"}));
    EXPECT_TRUE(run("twice --global 6 x=data/rgba.png").failed(1, {"uint8", "float*"}));
    EXPECT_TRUE(run("weigh --global 2 records=data/ramp.npy out=zeros:2")
                    .failed(1, {"float32", "Record*", "12-byte"}));
    EXPECT_TRUE(
        run("invert --global 1 in=data/bool.npy out=zeros:1").failed(1, {"3 values", "uchar4"}));
    EXPECT_TRUE(run("touch --global 1 pairs=zeros:1 flags=zeros:1 halves=zeros:1 "
                    "points=data/ramp_flat.npy")
                    .failed(1, {"float3", "last axis of 4"}));
}

TEST_F(RunCommand, AnImageIsFilteredOnSeveralDevices) {
    ASSERT_TRUE(run_divided("invert --global 3,2 --local 3,1 in=data/rgba.png out=zeros:6 "
                            "--access out=split:3 --save out=out.png --save in=in.npy")
                    .succeeded());
    EXPECT_THAT(reported("items"), testing::UnorderedElementsAre(3, 3, 0));
    EXPECT_EQ(read_pixels(file("out.png")), ramp<std::uint8_t>(24, 255, -1));
    EXPECT_TRUE(same_as_reference("in.npy", "rgba.npy"));
}

TEST_F(RunCommand, AnImagesSizeIsItsInputsElseTheRangesElseAnotherInputs) {
    const auto size_of = [&](const char* name) { return io::ImageReader(file(name)).size(); };
    const std::string invert =
        "invert in=data/rgba.png out=zeros:6 --save in=in.jpg --save out=out.png --global ";
    ASSERT_TRUE(run(invert + "2,3").succeeded());
    EXPECT_EQ(size_of("in.jpg"), (io::ImageSize{3, 2}));
    EXPECT_EQ(size_of("out.png"), (io::ImageSize{2, 3}));
    ASSERT_TRUE(run(invert + "6").succeeded());
    EXPECT_EQ(size_of("out.png"), (io::ImageSize{3, 2}));
}

TEST_F(RunCommand, WhatIsNoImageCannotBeSavedAsOne) {
    EXPECT_TRUE(run("invert --global 6 in=zeros:6 out=zeros:6 --save out=out.png")
                    .failed(1, {"out.png", "size is unknown"}));
    EXPECT_TRUE(run("twice --global 3,2 x=zeros:6 --save x=x.png").failed(1, {"uchar", "float"}));
}

TEST_F(RunCommand, KernelFilesFromWindowsInOddFoldersWork) {
    folder.write("mes noyaux/été 1.cl",
                 "\xEF\xBB\xBF#include \"près.h\"\r\n#include \"far.h\"\r\n"
                 "kernel void run(global int* out) {\r\n"
                 "    out[0] = NEAR + \\\r\n FAR + FLAG + SUM;\r\n}\r\n");
    folder.write("mes noyaux/près.h", "\xEF\xBB\xBF#define NEAR 1000\r\n");
    folder.write("en-têtes à part/far.h", "#define FAR 100\r\n");
    ASSERT_TRUE(yoke("run 'mes noyaux/été 1.cl' run --global 1 -I 'en-têtes à part' -DFLAG "
                     "-D 'SUM=max(10, 20)' out=zeros:1 --save 'out=mes noyaux/a=b, é.NPY'")
                    .succeeded());
    EXPECT_THAT(read_values<int>(file("mes noyaux/a=b, é.NPY")), ElementsAre(1121));
}

TEST_F(RunCommand, ABuildErrorNamesTheFileAndLine) {
    folder.write("bad.cl", "kernel void k(global int* x) {\n    x[0] = nowhere;\n}\n");
    EXPECT_TRUE(yoke("run bad.cl k --global 1 x=zeros:1").failed(1, {"bad.cl:2", "nowhere"}));
}

TEST_F(RunCommand, MismatchesWithTheKernelAreFailures) {
    EXPECT_TRUE(yoke("run absent.cl k --global 1").failed(1, {"absent.cl"}));
    EXPECT_TRUE(run("thrice --global 1").failed(1, {"thrice"}));
    EXPECT_TRUE(run("twice --global 1").failed(1, {"twice(global float* x)", "missing", "'x'"}));
    EXPECT_TRUE(run("twice --global 1 z=zeros:1").failed(1, {"no parameter 'z'"}));
    EXPECT_TRUE(run("twice --global 1 x=3").failed(1, {"x=FILE or x=zeros:COUNT"}));
    EXPECT_TRUE(run("twice --global 1 x=absent.npy").failed(1, {"absent.npy"}));
    EXPECT_TRUE(run("twice --global 1 x=zeros:18446744073709551615").failed(1, {"184467440737"}));
}

TEST_F(RunCommand, AFailedRunLeavesEveryOutputAsItWas) {
    folder.write("out/x.npy", "old");
    folder.write("out/r.json", "old");
    const std::string twice = "twice x=data/ramp.npy --access x=split:1 --save x=out/x.npy ";
    EXPECT_TRUE(run(twice + "--global 4096 --report out/r.json").failed(1, {"24"}));
    EXPECT_TRUE(run(twice + "--global 24 --report absent/r.json").failed(1, {"absent/r.json"}));
    EXPECT_EQ(contents(file("out/x.npy")), "old");
    EXPECT_EQ(contents(file("out/r.json")), "old");
    EXPECT_THAT(names_in(file("out")), testing::SizeIs(2));
}

TEST_F(RunCommand, WrongUsageIsRefusedBeforeAnyFileIsOpened) {
    const std::vector<std::pair<std::string, const char*>> cases{
        {"", "--global"},
        {"--global -4", "'-4'"},
        {"--global 4,", "''"},
        {"--global 1,1,1,1", "3 dimensions"},
        {"--global 18446744073709551616", "whole number"},
        {"--global 4,4 --local 4", "--global is 2-dimensional"},
        {"--global 4 --local 0", "empty"},
        {"--global 4 --repeat 0", "at least 1"},
        {"--global 4 --shares fast", "--shares"},
        {"--global 4 -D =1", "no macro"},
        {"--global 4 x", "NAME=VALUE"},
        {"--global 4 x=1 x=2", "twice"},
        {"--global 4 x=2,", "x=2,"},
        {"--global 4 x=--1", "x=--1"},
        {"--global 4 x=table.xlsx", ".csv"},
        {"--global 4 x=zeros:3x", "''"},
        {"--global 4 x=zeros:4294967296x4294967296", "past"},
        {"--global 4 x=zeros:-1", "'-1'"},
        {"--global 4 x=zeros:4 --access x=halo", "halo:R[:K]"},
        {"--global 4 x=zeros:4 --access x=reduce:mean", "sum|min|max"},
        {"--global 4 x=zeros:4 --access x=strided:0:1:1:4", "EXTENT[:ROWS:PITCH]"},
        {"--global 4 x=zeros:4 --access x=strided:0:1.5:1", "'1.5'"},
        {"--global 4 x=zeros:4 --access x=strided:0:1:-1", "'-1'"},
        {"--global 4 x=zeros:4 --access x=strided:0:1:1@3", "0, 1 or 2"},
        {"--global 4 x=zeros:4 --access x=overwrite:halo:1", "only before"},
        {"--global 4 x=zeros:4 --access x=split --access x=whole", "twice"},
        {"--global 4 x=zeros:4 --access y=split", "'y'"},
        {"--global 4 x=zeros:4 --save x=x.txt", ".npy"},
        {"--global 4 x=1 --save x=x.npy", "neither a file"},
        {"--global 4 x=zeros:4 --save x=x.npy --report ./x.npy", "two outputs"},
    };
    for (const auto& [arguments, cause] : cases) {
        EXPECT_TRUE(yoke("run absent.cl k " + arguments).failed(2, {cause})) << arguments;
    }
}

}  // namespace
}  // namespace yoke::test
