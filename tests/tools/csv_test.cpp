#include "io/csv.hpp"

#include <cmath>
#include <cstring>
#include <limits>

#include "files.hpp"
#include "support/temp_dir.hpp"

namespace yoke::test {
namespace {

class Csv : public testing::Test {
protected:
    template <class T = float>
    std::vector<T> read(std::string_view text) {
        const io::CsvTable table = io::read_csv(folder.write("a.csv", text), npy_type<T>());
        shape = table.layout.shape;
        std::vector<T> values(table.data.size() / sizeof(T));
        std::memcpy(values.data(), table.data.data(), table.data.size());
        return values;
    }

    template <class T = float>
    void expect_refused(std::string_view text, const std::string& cause) {
        EXPECT_THAT([&] { read<T>(text); }, IsRefusedWith("a.csv: " + cause)) << text;
    }

    TempDir folder;
    std::vector<std::uint64_t> shape;
};

TEST_F(Csv, ATableIsTheSameHoweverItIsSaved) {
    for (const char* text : {
             "1.5,-2,3.25\n400,0.125,6",
             "\uFEFF1,5;-2;3,25\r\n400;0,125;6\r\n",
             "1,5\t\u22122\t3,25\r400\t0,125\t6\r",
             "# x y z\n 1.500e+00  -2.0e+00 3.25e+00\n4e2 1.25e-01 6\n# the end; of it\n",
             "x,y,z\r\r\n1.5,-2,3.25\r\r\n400,.125,+6\r\r\n",
             "Sizes; all of them\n\n\"x, in m\",y 2,Gr\xF6\xDF\n1.5,-2,3.25,\n,,,\n400,0.125,6,\n",
             "\"1,5\",\"-2\",\"3,25\"\n\"400\",\"0,125\",\"6\"\n",
             "sep=|\n1.5|-2|3.25\n400|0.125|6\n",
         }) {
        EXPECT_THAT(read(text), testing::ElementsAre(1.5, -2, 3.25, 400, 0.125, 6)) << text;
        EXPECT_THAT(shape, testing::ElementsAre(2, 3)) << text;
    }
}

TEST_F(Csv, OneColumnMayHaveANameOfSeveralWords) {
    EXPECT_THAT(read("Sensor 1, in V\n0.5\n7\n\n"), testing::ElementsAre(0.5, 7));
    EXPECT_THAT(shape, testing::ElementsAre(2, 1));
}

TEST_F(Csv, ValuesTakeTheTypeExactly) {
    EXPECT_THAT(read<std::int64_t>("-9007199254740993,7.000e+00"),
                testing::ElementsAre(-9007199254740993, 7));
    EXPECT_THAT(read<std::uint64_t>("18446744073709551615"),
                testing::ElementsAre(std::numeric_limits<std::uint64_t>::max()));
    EXPECT_THAT(read<std::uint8_t>("True,FALSE"), testing::ElementsAre(1, 0));
    EXPECT_THAT(read<double>("nan,-inf,0.1"),
                testing::ElementsAre(testing::IsNan(), -HUGE_VAL, 0.1));
    expect_refused<std::int32_t>("1\n2.5", "line 2, field 1: '2.5' does not fit int32");
    expect_refused<std::int8_t>("1,128", "line 1, field 2: '128' does not fit int8");
    expect_refused<std::int64_t>("9007199254740993.0", "line 1, field 1: '9007199254740993.0'");
    expect_refused("1e39", "line 1, field 1: '1e39' does not fit float32");
}

TEST_F(Csv, AMissingValueIsRefusedWithItsPlace) {
    expect_refused("1,2,3\n4,,6", "line 2, field 2: a value is missing");
    expect_refused("1,2,3\n4,5,", "line 2, field 3: a value is missing");
    expect_refused("1,2,\n4,5,6", "line 1, field 3: a value is missing");
    expect_refused("x,y,z\n1,2,\n4,5,", "line 2, field 3: a value is missing");
    expect_refused("1\n\n3", "line 2, field 1: a value is missing");
    expect_refused("#N/A\n3", "line 1, field 1: '#N/A' is not a number");
    expect_refused("x,y\nnone,none\n1,2", "line 2, field 1: 'none' is not a number");
}

TEST_F(Csv, WhatCouldBeMisreadIsRefused) {
    expect_refused("\"1,234\",5", "line 1, field 1: '1,234' may be a fraction or thousands");
    expect_refused("0,5;1.234", "line 1, field 2: '1.234' may be a fraction or thousands");
    expect_refused("x\n1,5\n2,5", "line 2, field 1: there are two values under one name");
    expect_refused(",x\n0,1.5", "line 1, field 1: the column has no name");
}

TEST_F(Csv, AFilePastTheLimitIsNotRead) {
    const std::filesystem::path path = folder.write("a.csv", "1");
    std::filesystem::resize_file(path, (std::uint64_t{1} << 30) + 1);
    EXPECT_THAT([&] { return io::read_csv(path, npy_type<float>()); }, IsRefusedWith("1024 MiB"));
}

}  // namespace
}  // namespace yoke::test
