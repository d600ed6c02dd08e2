#include "io/npy.hpp"

#include "files.hpp"
#include "support/temp_dir.hpp"

namespace yoke::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class Npy : public testing::Test {
protected:
    /// A version 1 file with this header and data.
    std::filesystem::path file_with(const std::string& header, const std::string& data = "") {
        const std::string start{"\x93NUMPY\x01\x00", 8};
        const std::string length{static_cast<char>(header.size()),
                                 static_cast<char>(header.size() >> 8)};
        return folder.write("made.npy", start + length + header + data);
    }

    std::filesystem::path rewritten(const std::filesystem::path& original) {
        io::OutputFile file(folder.path() / "copy.npy");
        io::write_npy(file, io::NpyReader(original).layout(), read_values<std::byte>(original));
        file.commit();
        return file.path();
    }

    TempDir folder;
};

std::string header(const std::string& type, const std::string& shape,
                   const std::string& fortran_order = "False") {
    return "{'descr': " + type + ", 'fortran_order': " + fortran_order + ", 'shape': " + shape +
           "}";
}

std::function<void()> opening(const std::filesystem::path& path) {
    return [path] { const io::NpyReader reader(path); };
}

TEST_F(Npy, EveryWayOfStoringAnArrayReadsInCOrder) {
    const io::NpyType float32{io::NpyType::Kind::floating, 4};
    const io::NpyLayout layout{float32, {2, 3, 4}};
    for (const char* name :
         {"ramp.npy", "ramp_version2.npy", "ramp_version3.npy", "ramp_fortran.npy",
          "ramp_big_endian.npy", "ramp_fortran_big_endian.npy"}) {
        EXPECT_EQ(io::NpyReader(reference(name)).layout(), layout) << name;
        EXPECT_EQ(read_values<float>(reference(name)), ramp<float>(24)) << name;
    }
}

TEST_F(Npy, FortranOrderHoldsAcrossTheReadersBuffer) {
    constexpr int rows = 301;
    constexpr int columns = 203;
    std::string data;
    for (int column = 0; column < columns; ++column) {
        for (int row = 0; row < rows; ++row) {
            const std::int32_t value = row * columns + column;
            data.append(reinterpret_cast<const char*>(&value), sizeof value);
        }
    }
    EXPECT_EQ(read_values<std::int32_t>(file_with(header("'=i4'", "(301, 203)", "True"), data)),
              ramp<std::int32_t>(rows * columns));
    const std::filesystem::path path = folder.path() / "made.npy";
    EXPECT_EQ(read_as<double>(io::NpyReader(path)), ramp<double>(rows * columns));
    EXPECT_THAT([&] { read_as<std::int16_t>(io::NpyReader(path)); },
                IsRefusedWith("element 32886 is 32886, which is out of range for int16"));
}

TEST_F(Npy, ValuesAreConvertedAsTheyAreRead) {
    EXPECT_EQ(read_as<double>(io::NpyReader(reference("ramp_fortran_big_endian.npy"))),
              ramp<double>(24));
    EXPECT_THAT(read_as<double>(io::NpyReader(reference("complex_big_endian.npy"))),
                ElementsAre(1, 2, 3, 4));
    EXPECT_THAT(read_as<float>(io::NpyReader(reference("half.npy"))), ElementsAre(1, -2));
    EXPECT_THAT(read_as<int>(io::NpyReader(reference("bool.npy"))), ElementsAre(1, 0, 1));
}

TEST_F(Npy, ScalarsEmptyArraysBoolsAndHalvesRead) {
    EXPECT_THAT(read_values<std::int64_t>(reference("scalar.npy")), ElementsAre(-7));
    EXPECT_THAT(read_values<float>(reference("empty.npy")), IsEmpty());
    EXPECT_THAT(read_values<std::uint8_t>(reference("bool.npy")), ElementsAre(1, 0, 1));
    EXPECT_THAT(read_values<std::uint16_t>(reference("half.npy")), ElementsAre(0x3C00, 0xC000));
}

TEST_F(Npy, ComplexNumbersSwapEachPartOnItsOwn) {
    EXPECT_THAT(read_values<float>(reference("complex_big_endian.npy")), ElementsAre(1, 2, 3, 4));
}

TEST_F(Npy, RecordsKeepTheirPaddingAndTheirFieldsNames) {
    const io::NpyLayout layout = io::NpyReader(reference("records.npy")).layout();
    EXPECT_EQ(layout.type.size, 12);
    EXPECT_THAT(layout.type.fields, testing::HasSubstr("größe"));
    EXPECT_EQ(io::NpyReader(rewritten(reference("records.npy"))).layout(), layout);
}

TEST_F(Npy, OtherWritersSpellingsOfTheHeaderRead) {
    const auto path = file_with(R"({"shape":(2L,),"fortran_order":False,"descr":"u1"})", "\1\2");
    EXPECT_THAT(read_values<std::uint8_t>(path), ElementsAre(1, 2));
}

TEST_F(Npy, WrittenFilesEqualNumPysByteForByte) {
    for (const char* name : {"ramp.npy", "ramp_flat.npy", "ramp_float64.npy", "scalar.npy",
                             "empty.npy", "bool.npy", "half.npy", "complex.npy", "rgba.npy"}) {
        EXPECT_EQ(contents(rewritten(reference(name))), contents(reference(name))) << name;
    }
}

TEST_F(Npy, AFileCutAnywhereIsRefused) {
    const std::string whole = contents(reference("ramp.npy"));
    for (std::size_t length = 0; length < whole.size(); ++length) {
        EXPECT_THAT(opening(folder.write("cut.npy", whole.substr(0, length))),
                    IsRefusedWith(length < 6 ? "not an .npy file" : "truncated"))
            << length;
    }
}

TEST_F(Npy, FilesThatAreNotOneArrayOfNumbersAreRefused) {
    const std::string array = contents(reference("ramp.npy"));
    EXPECT_THAT(opening(folder.write("two.npy", array + array)), IsRefusedWith("single array"));
    EXPECT_THAT(opening(folder.write("zip.npy", "PK\3\4")), IsRefusedWith(".npz"));
    EXPECT_THAT(opening(folder.write("new.npy", "\x93NUMPY\4\1")), IsRefusedWith("version 4"));
    EXPECT_THAT(opening(reference("strings.npy")), IsRefusedWith("'<U2' are not numbers"));
    EXPECT_THAT(opening(reference("objects.npy")), IsRefusedWith("'|O' are not numbers"));
    EXPECT_THAT(opening(folder.path() / "absent.npy"), IsRefusedWith("absent.npy: cannot read"));
    EXPECT_THAT(opening(folder.path()), IsRefusedWith("directory"));
}

TEST_F(Npy, MalformedHeadersAreRefusedWithTheCause) {
    const auto refused = [&](const std::string& text, const std::string& cause) {
        EXPECT_THAT(opening(file_with(text)), IsRefusedWith(cause)) << text;
    };
    refused("", "expected a value");
    refused("(1, 2)", "not a dictionary");
    refused("{'descr': '<f4'}", "no 'shape'");
    refused("{'descr': '<f4", "expected '");
    refused(header("'<f4'", "(-1,)"), "'-1' is not a size");
    refused(header("'<f4'", "3"), "not a tuple");
    refused(header("'<f0'", "(1,)"), "impossible size");
    refused(header("'<f4'", "(1,)", "1"), "neither True nor False");
    refused(header("[('x', '>f4')]", "(1,)"), "byte order");
}

TEST_F(Npy, OversizedHeadersAreRefusedWithoutAllocating) {
    EXPECT_THAT(opening(folder.write("long.npy", "\x93NUMPY\2\1\xFF\xFF\xFF\xFF")),
                IsRefusedWith("4294967295 bytes, but the limit is 1048576"));
    EXPECT_THAT(opening(file_with(header("'<f4'", "(4294967296, 4294967296)"))),
                IsRefusedWith("past the limit"));
    EXPECT_THAT(opening(file_with(header("'<f4'", "(1000000000000,)"))),
                IsRefusedWith("announces 4000000000000 bytes of data, but 0 follow"));
    EXPECT_THAT(opening(file_with(std::string(60000, '['))), IsRefusedWith("nests"));
}

}  // namespace
}  // namespace yoke::test
