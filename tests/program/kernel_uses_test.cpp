// What the analyser tells of a kernel besides its accesses.

#include "infer/kernel_uses.hpp"

#include <chrono>
#include <string>

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "infer/analyser.hpp"

namespace yoke::detail::kernel_uses_test {
namespace {

class Analysed : public testing::Test {
protected:
    void SetUp() override {
        if (find_analyser().empty()) GTEST_SKIP() << "the analyser was not built";
    }

    static Summary summary_of(std::string_view text, std::string_view flags = "") {
        return run_analyser(find_analyser(), text, flags, std::chrono::minutes(2));
    }

    /// A letter for each of size, offset, groups, state and internals.
    static std::string letters(const KernelUses& uses) {
        return fmt::format("{}{}{}{}{}", uses.global_size ? "s" : "", uses.global_offset ? "o" : "",
                           uses.groups ? "g" : "", uses.program_state ? "p" : "",
                           uses.driver_internals ? "i" : "");
    }
};

TEST_F(Analysed, EachKernelUsesOnlyWhatItReaches) {
    // The letters after the underscore are what each must use.
    const Summary summary = summary_of(R"k(
        #define K(name, ...) kernel void name(global int* y) { int v = *y; __VA_ARGS__; *y = v; }
        global int count;
        int deep(int n) { return n > 0 ? deep(n - 1) : get_global_size(0); }
        int _own(void);
        extern constant size_t _num_groups_x;
        K(plain_, int local_size = get_global_id(0), barrier = sizeof(get_group_id(0)))
        K(recursive_s, v = deep(v))
        K(caller_s, recursive_s(y))
        K(offset_o, v = get_global_offset(0))
        K(linear_so, v = get_global_linear_id())
        K(group_og, v = get_group_id(0))
        K(groups_sg, v = get_num_groups(0))
        K(enqueued_g, v = get_enqueued_local_size(0))
        K(barrier_g, barrier(0))
        K(reduce_g, v = work_group_reduce_add(v))
        K(shared_g, local int l; v = l)
        K(scope_g, atomic_fetch_add_explicit((global atomic_int*)y, 1, memory_order_relaxed,
                                             memory_scope_work_group))
        K(scope_, atomic_fetch_add_explicit((global atomic_int*)y, 1, memory_order_relaxed,
                                            memory_scope_device))
        kernel void argument_g(local int* l) {}
        kernel __attribute__((reqd_work_group_size(8, 1, 1))) void required_g(int n) {}
        K(state_p, v = count++)
        K(static_p, static global int n; v = atomic_inc(&n))
        K(function_i, v = _own())
        K(variable_i, v = _num_groups_x)
        K(ptx_, asm("{ .reg .pred p; setp.ne.u32 p, %0, 0; @p add.u32 %0, %0, 0x10; }" : "+r"(v)))
        K(pair_, int w; asm("add.cc.u32 %0, %2, 1; addc.u32 %1, 0, 0;" : "=r"(v), "=r"(w) : "r"(v)))
        K(special_i, asm("mov.u32 %0, %%ctaid.x;" : "=r"(v)))
        K(symbol_i, asm("mov.u32 %0, count;" : "=r"(v)))
        K(lanes_i, asm("shfl.idx.b32 %0, %0, 0, 31;" : "+r"(v)))
        K(store_i, asm("add.u32 %0, %0, 1; st.u32 [%0], 1;" : "+r"(v)))
        K(memory_i, asm("" : "+m"(*y)))
        K(clobber_i, asm("" ::: "memory"))
        K(unknown_i, asm("mul %0" : "+r"(v)))
        K(version_, y[__OPENCL_VERSION__] = __NV_CL_C_VERSION))k",
                                       "-cl-std=CL2.0");
    ASSERT_EQ(summary.failure, "");
    EXPECT_EQ(summary.kernels.size(), 29U);
    for (const auto& [name, kernel] : summary.kernels) {
        EXPECT_TRUE(kernel.uses.is_known) << name;
        EXPECT_EQ(letters(kernel.uses), name.substr(name.find('_') + 1)) << name;
    }
    EXPECT_NE(summary.kernels.at("recursive_s").failure, "");
}

TEST_F(Analysed, AVariableWhoseAddressIsKeptIsEveryKernelsState) {
    const Summary summary = summary_of(R"(
        global int count;
        kernel void publish(global ulong* y) { *y = (ulong)&count; }
        kernel void follow(global ulong* y) { *y = *(global int*)*y; })",
                                       "-cl-std=CL2.0");
    EXPECT_TRUE(summary.kernels.at("follow").uses.program_state);
}

TEST_F(Analysed, ADriversMacroIsNotTakenForAConstant) {
    for (const char* body : {"int a[__OPENCL_VERSION__];", "*y = sizeof(X(__OPENCL_VERSION__));",
                             "*y = cl_khr_fp64;", "\n#if __OPENCL_VERSION__\n#endif\n"}) {
        const std::string text = fmt::format(
            "#define S(a) #a\n#define X(a) S(a)\nkernel void k(global int* y) {{ {} }}", body);
        EXPECT_NE(summary_of(text).failure, "") << body;
    }
}

TEST_F(Analysed, DigestsAgreeOnlyForTheSameOperations) {
    const auto digests = [](std::string_view before) {
        return summary_of(fmt::format(R"({}
            kernel void same(global uint* y) {{ *y = bits(*y); }}
            kernel void table(global uint* y) {{ *y = t[*y]; }}
            kernel void opcode(global uint* y) {{ *y = other(*y); }})",
                                      before),
                          code_digest_flag)
            .kernels;
    };
    const auto portable = digests(R"(constant uint t[2] = {1, 2};
        uint bits(uint v) { return popcount(v); }
        uint other(uint v) { asm("not.b32 %0, %0;" : "+r"(v)); return v; })");
    const auto tuned = digests(R"(constant uint t[2] = {1, 3};
        uint other(uint v) { asm("brev.b32 %0, %0;" : "+r"(v)); return v; }
        inline uint bits(uint w) { uint n; asm("popc.b32 %0, %1;" : "=r"(n) : "r"(w)); return n; })");
    for (const auto& [name, kernel] : portable) {
        EXPECT_NE(kernel.uses.code_digest, "");
        EXPECT_EQ(kernel.uses.code_digest == tuned.at(name).uses.code_digest, name == "same")
            << name;
        EXPECT_EQ(tuned.at(name).failure, "");
    }
    EXPECT_EQ(portable.size(), 3U);
}

TEST_F(Analysed, CxxForOpenclIsInferred) {
    const Summary summary = summary_of(R"(
        template <class T> struct Affine {
            T factor, offset;
            T operator()(T x) const { return factor * x + offset; }
        };
        kernel void k(global const uint* in, global uint* out) {
            auto i = get_global_id(0);
            out[i] = Affine<uint>{3, __OPENCL_CPP_VERSION__ > 0}(in[i]);
        })",
                                       "-cl-std=CLC++");
    ASSERT_EQ(summary.failure, "");
    const KernelSummary& kernel = summary.kernels.at("k");
    EXPECT_EQ(letters(kernel.uses), "");
    ASSERT_EQ(kernel.accesses.size(), 2U) << kernel.failure;
    for (const Access& access : kernel.accesses) {
        EXPECT_TRUE(access.exact);
        EXPECT_EQ(access.writes, access.parameter == 1);
    }
}

}  // namespace
}  // namespace yoke::detail::kernel_uses_test
