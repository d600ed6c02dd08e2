#include <algorithm>
#include <fstream>
#include <sstream>

#include "client.hpp"
#include "support/temp_dir.hpp"

namespace yoke::test {
namespace {

using testing::Each;
using testing::HasSubstr;

class Programs : public Client {
protected:
    cl_program built(std::string_view source, const std::string& options = "") {
        cl_program made = make_program(source);
        EXPECT_CL(clBuildProgram(made, 0, nullptr, options.c_str(), nullptr, nullptr));
        return made;
    }

    cl_program compiled(std::string_view source, const char* options = nullptr) {
        cl_program made = make_program(source);
        cl_program header = make_program("int twice(int x);");
        const char* name = "lib/twice.h";
        EXPECT_CL(clCompileProgram(made, 0, nullptr, options, 1, &header, &name, nullptr, nullptr));
        return made;
    }

    cl_program linked(const std::vector<cl_program>& inputs, const char* options = nullptr) {
        return keep(clLinkProgram(context, 0, nullptr, options, static_cast<cl_uint>(inputs.size()),
                                  inputs.data(), nullptr, nullptr, nullptr),
                    clReleaseProgram);
    }

    static std::vector<unsigned char> binary_of(cl_program made) {
        std::vector<unsigned char> binary(
            ask<std::size_t>(clGetProgramInfo, made, CL_PROGRAM_BINARY_SIZES));
        unsigned char* place = binary.data();
        EXPECT_CL(clGetProgramInfo(made, CL_PROGRAM_BINARIES, sizeof(place),
                                   static_cast<void*>(&place), nullptr));
        return binary;
    }

    cl_program from_binary(const std::vector<unsigned char>& binary, cl_int* code = nullptr) {
        const std::size_t size = binary.size();
        const unsigned char* bytes = binary.data();
        return clCreateProgramWithBinary(context, 1, &device, &size, &bytes, nullptr, code);
    }

    /// What its kernel `k` writes.
    Ints results(cl_program made, std::size_t count) {
        cl_mem out = make_buffer(4 * count);
        EXPECT_CL(launch(make_kernel(made, "k", out), count));
        return read(out);
    }

    TempDir folder;
};

TEST_F(Programs, AGroupMayWaitForACopy) {
    cl_program made = built(R"(
        kernel void mirror(global int* values) {
            local int all[64];
            event_t fetched = async_work_group_copy(all, values, 64, 0);
            wait_group_events(1, &fetched);
            barrier(CLK_GLOBAL_MEM_FENCE);
            for (int i = 0; i < 64; ++i) values[i] = all[63 - i];
        })");
    Ints values = count_from(0, 64);
    cl_mem buffer = make_buffer(values);
    ASSERT_CL(launch(make_kernel(made, "mirror", buffer), 1));
    std::ranges::reverse(values);
    EXPECT_EQ(read(buffer), values);
}

TEST_F(Programs, TakeOptionsAsADriverDoesAndTheirBinariesNeedNoHeaders) {
    std::filesystem::create_directory(folder.path() / "with space");
    std::ofstream(folder.path() / "with space/base.h") << "#define BASE 1000\n";
    cl_program made = built(
        R"(
        #include QUOTED(base.h)
        #if __OPENCL_VERSION__ != 120 || __OPENCL_C_VERSION__ != 120 || defined(cl_khr_subgroups) || defined(GONE)
        #error wrong macros
        #endif
        #warning a warning
        kernel void k(global int* out) { out[get_global_id(0)] = BASE + SUM + ON + sizeof(TEXT); })",
        R"(-D QUOTED(x)=#x -DSUM="20 + 30" -DON -DGONE -U GONE -DTEXT=\"abc\" -cl-mad-enable -I ")" +
            (folder.path() / "with space").string() + '"');
    EXPECT_EQ(ask<std::string>(clGetProgramBuildInfo, made, device, CL_PROGRAM_BUILD_LOG), "");
    std::vector<unsigned char> binary = binary_of(made);
    std::filesystem::remove_all(folder.path() / "with space");
    cl_program again = keep(from_binary(binary), clReleaseProgram);
    ASSERT_CL(clBuildProgram(again, 0, nullptr, nullptr, nullptr, nullptr));
    EXPECT_THAT(results(again, 64), Each(1055));

    for (const std::size_t damaged : {std::size_t{0}, std::size_t{20}, binary.size() - 5}) {
        binary[damaged] ^= 1;
        cl_int code = CL_SUCCESS;
        EXPECT_EQ(from_binary(binary, &code), nullptr);
        EXPECT_EQ(code, CL_INVALID_BINARY);
        binary[damaged] ^= 1;
    }
}

TEST_F(Programs, ALogHasTheClientsLines) {
    cl_program made = make_program("kernel void k(global int* out) {\n\n    out[0] = absent;\n}");
    EXPECT_EQ(clBuildProgram(made, 0, nullptr, "-DA=1 -DB=2", nullptr, nullptr),
              CL_BUILD_PROGRAM_FAILURE);
    EXPECT_THAT(ask<std::string>(clGetProgramBuildInfo, made, device, CL_PROGRAM_BUILD_LOG),
                HasSubstr(":3:"));
    EXPECT_EQ(ask<cl_build_status>(clGetProgramBuildInfo, made, device, CL_PROGRAM_BUILD_STATUS),
              CL_BUILD_ERROR);
    // NVIDIA's driver gives the second.
    EXPECT_THAT(clBuildProgram(made, 0, nullptr, "-no-such-option", nullptr, nullptr),
                testing::AnyOf(CL_INVALID_BUILD_OPTIONS, CL_BUILD_PROGRAM_FAILURE));
}

TEST_F(Programs, SourceThatOnlyADriverCanReadRuns) {
    std::ofstream(folder.path() / "base.h") << "#define BASE 12\n";
    const char* const source =
        "#import \"base.h\"\nkernel void k(global int* out) { out[get_global_id(0)] = BASE; }";
    EXPECT_THAT(results(built(source, "-I " + folder.path().string()), 64), Each(12));
}

TEST_F(Programs, ALoneUnitLinksAndKnowsItsTypesWhetherOrNotItIsOptimised) {
    const char* const source = R"(
        typedef struct { int a, b; } Pair;
        kernel void k(global int* out, Pair pair) { out[get_global_id(0)] = pair.a * pair.b; })";
    for (const char* options : {"", "-cl-opt-disable", "-cl-fast-relaxed-math"}) {
        cl_mem out = make_buffer(Ints(256, 0));
        cl_kernel kernel =
            make_kernel(linked({compiled(source, options)}), "k", out, std::array{6, 7});
        ASSERT_CL(launch(kernel, 256));
        EXPECT_THAT(read(out), Each(42)) << options;
    }
}

TEST_F(Programs, UnitsWithClashingStaticsLinkAndTakeSubBuffers) {
    cl_program library = linked(
        {compiled("static int own(int x) { return 2 * x; } int twice(int x) { return own(x); }")},
        "-create-library");
    cl_program user = compiled(R"(
        #include "lib/twice.h"
        typedef struct { int a, b; } Pair;
        static int own(int x) { return x + 1; }
        kernel void k(global int* out, Pair pair) { out[get_global_id(0)] = twice(own(pair.b)); })");
    cl_program made = linked({user, keep(from_binary(binary_of(library)), clReleaseProgram)});
    cl_mem whole = make_buffer(Ints(512, 0));
    ASSERT_CL(launch(make_kernel(made, "k", make_part(whole, 1024, 1024), std::array{0, 20}), 256));
    Ints expected(256, 0);
    expected.resize(512, 42);
    EXPECT_EQ(read(whole), expected);
}

TEST_F(Programs, KernelsTellOfThemselves) {
    cl_kernel kernel = make_kernel(program, "reverse_groups", make_buffer(count_from(0, 64)));
    EXPECT_EQ(ask<cl_uint>(clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS), 2U);
    EXPECT_EQ(ask<std::string>(clGetKernelArgInfo, kernel, 1, CL_KERNEL_ARG_NAME), "scratch");
    EXPECT_EQ(ask<std::string>(clGetKernelArgInfo, kernel, 1, CL_KERNEL_ARG_TYPE_NAME), "int*");
    ASSERT_CL(clSetKernelArg(kernel, 1, 4000, nullptr));
    EXPECT_GE(ask<cl_ulong>(clGetKernelWorkGroupInfo, kernel, device, CL_KERNEL_LOCAL_MEM_SIZE),
              4000U);
}

TEST_F(Programs, WhatADriverTakesRuns) {
    cl_mem out = make_buffer(Ints(256, 0));
    ASSERT_CL(launch(make_kernel(program, "or_default", cl_mem(), out), 256));
    EXPECT_THAT(read(out), Each(-1));

    cl_mem read_only = make_buffer(1024, CL_MEM_READ_ONLY);
    ASSERT_CL(launch(make_kernel(program, "cast_away", read_only), 256));
    EXPECT_THAT(read(read_only), Each(7));

    // It is far larger than constant memory.
    ASSERT_CL(launch(make_kernel(program, "look_up",
                                 make_part(make_buffer(count_from(0, 1 << 18)), 4096, 32), out),
                     8));
    EXPECT_THAT(read(make_part(out, 0, 32)), count_from(1024, 8));
}

TEST_F(Programs, ASureOverrunRunsWithAWarning) {
    cl_mem whole = make_buffer(Ints(512, 1));
    testing::internal::CaptureStderr();
    EXPECT_CL(launch(make_kernel(program, "add", make_part(whole, 1024, 512), 1), 256));
    const Ints seen = read(whole);
    EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("index 255"));
    Ints expected(256, 1);
    expected.resize(512, 2);
    EXPECT_EQ(seen, expected);
}

TEST_F(Programs, StructsNeedNotFillOrStartABufferEvenly) {
    constexpr std::size_t triples = 30'000;
    Ints expected = count_from(0, 256 + 3 * triples + 1);
    cl_mem whole = make_buffer(expected);
    ASSERT_CL(launch(make_kernel(program, "sum_triples", make_part(whole, 1024, 12 * triples + 4),
                                 std::array{0, 0, 5}),
                     triples));
    for (std::size_t at = 256; at + 3 <= expected.size(); at += 3)
        expected[at + 2] = expected[at] + expected[at + 1] + 5;
    EXPECT_TRUE(read(whole) == expected);
}

TEST_F(Programs, EachLineIsPrintedOnceAndLaunchesPrintInOrder) {
    testing::internal::CaptureStdout();
    for (int round = 0; round < 3; ++round)
        EXPECT_CL(launch(make_kernel(program, "say", make_buffer(24), round), 6));
    EXPECT_CL(clFinish(queue));
    std::istringstream printed(testing::internal::GetCapturedStdout());
    std::vector<std::string> lines(std::istream_iterator<std::string>(printed), {});
    EXPECT_TRUE(std::ranges::is_sorted(lines, {}, [](const std::string& line) { return line[0]; }));
    std::ranges::sort(lines);
    ASSERT_EQ(lines.size(), 18U);
    for (std::size_t i = 0; i < lines.size(); ++i)
        EXPECT_EQ(lines[i], std::to_string(i / 6) + ":" + std::to_string(i % 6));
}

}  // namespace
}  // namespace yoke::test
