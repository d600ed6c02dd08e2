#include "program/kernel_features.hpp"

#include <string>
#include <vector>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "program/expanded_text.hpp"
#include "program/private_arrays.hpp"

namespace yoke::detail {
namespace {

KernelFeatures find_features(std::string_view text, std::string_view kernel) {
    const ParsedText parsed(text);
    KernelFeatures features = FeatureScan(parsed).of(kernel);
    features.add(prelude_clashes(parsed));
    return features;
}

bool has_assembly(std::string_view text) {
    return may_use_assembly(ParsedText(expand_macros(text)));
}

KernelFeatures features_of(std::string_view body, std::string_view before = "") {
    return find_features(fmt::format("{}\nkernel void k(global char* p) {{ {} }}\n", before, body),
                         "k");
}

TEST(KernelFeatures, APlainKernelUsesNothing) {
    const KernelFeatures features =
        features_of("p[get_global_id(0)] = 1; /* barrier */ f(\"get_group_id\");");
    EXPECT_FALSE(features.sees_range());
    EXPECT_FALSE(features.groups);
    EXPECT_FALSE(features.program_state);
    EXPECT_EQ(features.alignment, 1);
}

TEST(KernelFeatures, EachBuiltInSetsItsOwnFields) {
    struct Case {
        std::string_view name;
        bool size, offset, groups;
    };
    for (const Case& expected :
         {Case{"get_global_size", true, false, false}, Case{"get_num_groups", true, false, true},
          Case{"get_global_linear_id", true, true, false},
          Case{"get_global_offset", false, true, false}, Case{"get_group_id", false, true, true},
          Case{"get_local_id", false, false, true}, Case{"barrier", false, false, true},
          Case{"__local", false, false, true}, Case{"async_work_group_copy", false, false, true},
          Case{"sub_group_reduce_add", false, false, true},
          Case{"get_glo\\\nbal_size", true, false, false}}) {
        const KernelFeatures features = features_of(expected.name);
        EXPECT_EQ(features.global_size, expected.size) << expected.name;
        EXPECT_EQ(features.global_offset, expected.offset) << expected.name;
        EXPECT_EQ(features.groups, expected.groups) << expected.name;
    }
}

TEST(KernelFeatures, NamesTheKernelsThatReachEnqueueKernel) {
    const ParsedText text(R"(
        #define KERNEL __kernel
        #define SPAWN(what) enqueue_##what(q, 0, r, ^{})
        void helper(void) { enqueue_kernel(q, 0, r, ^{}); }
        kernel void by_helper(int n) { helper(); }
        KERNEL void by_macro(int n) { SPAWN(kernel); }
        kernel void quoted(int n) { printf("enqueue_kernel"); /* enqueue_kernel */ }
        kernel void unused(int n) {
        #if 0
            helper();
        #endif
        })");
    EXPECT_EQ(kernels_that_may_enqueue(text), (std::vector<std::string>{"by_helper", "by_macro"}));
    EXPECT_TRUE(may_enqueue(text));
    EXPECT_TRUE(may_enqueue(text, "by_helper"));
    EXPECT_FALSE(may_enqueue(text, "quoted"));
}

TEST(KernelFeatures, AProgramsOwnEnqueueKernelIsNotTheBuiltIn) {
    EXPECT_FALSE(may_enqueue(ParsedText("kernel void enqueue_kernel(global int* queue) {}"),
                             "enqueue_kernel"));
}

TEST(KernelFeatures, OnlyWhatTheKernelReachesCounts) {
    const std::string_view others = R"(
        #define SIZE get_global_size(0)
        #define KERNEL kernel
        int inner(void);
        int outer(void) __attribute__((overloadable)) { return inner(); }
        #if 0
        it's { prose
        #endif
        #ifdef A
        int inner(void) { return SIZE; }
        #else
        int inner(void) { return 1; }
        #endif
        KERNEL void other(local float8* q) { outer(); })";
    EXPECT_FALSE(features_of("", others).global_size);
    EXPECT_FALSE(features_of("", others).groups);
    EXPECT_EQ(features_of("", others).alignment, 1);
    EXPECT_TRUE(features_of("outer();", others).global_size);
    EXPECT_TRUE(find_features(others, "other").groups);
}

TEST(KernelFeatures, PastedNamesAreReached) {
    const std::string_view before = R"(
        #define CAT(a, b) a##b
        int size_1(void) { return get_global_size(0); })";
    EXPECT_TRUE(features_of("CAT(get_global_, size)(0);", before).global_size);
    EXPECT_TRUE(features_of("CAT(size_, 1)();", before).global_size);
    EXPECT_TRUE(features_of("CAT(work_, group_all)(1);", before).groups);
    EXPECT_EQ(features_of("CAT(float, 8) v;", before).alignment, 32);
    EXPECT_FALSE(features_of("CAT(size_, 2)();", before).global_size);
    EXPECT_FALSE(features_of("CAT(s, w);", before).groups);
}

TEST(KernelFeatures, FunctionsOfUnclearShapeStillCount) {
    for (const char* before :
         {"#define MAKE(n) int n(void) { return get_global_size(0); }\nMAKE(f) int g(void) {}",
          "#define HEAD(n) int n(void)\nHEAD(f) { return get_global_size(0); }",
          "#define g f\nint g(void) { return get_global_size(0); }",
          "#if A\nint f(void)\n#else\nint g(void)\n#endif\n{ return get_global_size(0); }",
          "#if A\nint g(void) {\n#else\nint f(void) {\n#endif\nreturn get_global_size(0); }",
          "#define NEXT } int f(void) {\nint g(void) { NEXT return get_global_size(0); }",
          "int f(void) <% return get_global_size(0); %>"}) {
        EXPECT_TRUE(features_of("f();", before).global_size) << before;
    }
}

TEST(KernelFeatures, AGeneratedKernelIsJudgedByTheWholeProgram) {
    EXPECT_TRUE(find_features("int f(void) { return get_group_id(0); }\n"
                              "#define MAKE(T) kernel void add_##T() {}\nMAKE(int)",
                              "add_int")
                    .global_offset);
}

TEST(KernelFeatures, AlignmentIsThatOfTheLargestType) {
    EXPECT_EQ(features_of("short a; float b;").alignment, 4);
    EXPECT_EQ(features_of("float3 a;").alignment, 16);
    EXPECT_EQ(features_of("double16 a;").alignment, 128);
    EXPECT_EQ(features_of("vstorea_half8_rte(v, 0, p);").alignment, 16);
    EXPECT_EQ(features_of("vload8(0, p);").alignment, 1);
    EXPECT_EQ(features_of("S s;", "typedef struct { float8 v; } S;").alignment, 32);
    EXPECT_EQ(features_of("", "typedef char V __attribute__((vector_size(64)));").alignment, 128);
}

TEST(KernelFeatures, WhatAPreludeCannotCorrectIsKnown) {
    for (const char* before :
         {"#undef get_group_id", "#define get_global_size(d) get_global_size(d)",
          "#ifdef get_num_groups\n#endif", "#pragma pop_macro(\"get_global_size\")",
          "size_t get_global_size(uint) __attribute__((overloadable));", "int yoke_get_group_id;",
          "#define yoke_get_global_size 5", "size_t f(uint) __asm(\"_Z15get_global_sizej\");",
          "size_t _own(void);\n#define f _own", "extern constant size_t _num_groups_x;",
          "#define f __builtin_amdgcn_workgroup_id_x", "#define f __nvvm_read_ptx_sreg_nctaid_x",
          "#define CAT(a, b) a##b\n#define f CAT(_Z, 12get_group_idj)",
          "_Pragma(\"redefine_extname f g\")"}) {
        const KernelFeatures features = features_of("f(get_global_size(0));", before);
        EXPECT_TRUE(features.uncorrectable_range && features.uncorrectable_ids && features.groups)
            << before;
    }
    EXPECT_FALSE(features_of("", "#undef get_global_size").uncorrectable_range);
    EXPECT_FALSE(features_of("get_global_size(0);", "#undef get_global_id").uncorrectable_range);
    EXPECT_TRUE(features_of("", "#undef get_global_id").uncorrectable_ids);
    EXPECT_FALSE(features_of("_f(get_global_linear_id());",
                             "int _f(int);\nint _f(int a) {}\nint get_global_linear_id(void) {}")
                     .uncorrectable_range);
}

TEST(KernelFeatures, OrdinaryPastingIsNotTakenForADriversNames) {
    const std::string paste = "#define CAT(x, y) x##_##y\n#define JOIN(x, y) x##y\n";
    EXPECT_FALSE(
        features_of("local int size, id, Z = 1; CAT(size, id);", paste).uncorrectable_range);
    EXPECT_FALSE(has_assembly(paste + "void f(int a, int s, int m) { CAT(a, s); }"));
    EXPECT_TRUE(has_assembly(paste + "void f(void) { JOIN(a, sm)(); }"));
    EXPECT_TRUE(
        has_assembly("#if A\n#define B\n#else\n#define B __asm__()\n#endif\nvoid f(void) { B; }"));
}

TEST(KernelFeatures, PrivateArraysAreAddedUp) {
    const auto bytes = [](std::string_view body) {
        return declared_private_bytes(
            ParsedText(expand_macros(fmt::format(
                "#define N (2 + 1) * 0x10\nvoid unused(void) {{ int a[9]; }}\nvoid f(int "
                "a[7]) {{ short b[5]; }}\nkernel void k(void) {{ {} }}",
                body))),
            "k");
    };
    EXPECT_EQ(bytes("float4 a[N][2], b[1 << 4u]; f(0);"), 16 * (96 + 16) + 10);
    EXPECT_EQ(bytes("local int a[8]; int b = a[3], c = g(b, a[4]); a[5] = b * a[6]; return a[7];"),
              0);
}

TEST(KernelFeatures, WritableStaticStorageIsState) {
    for (const char* before :
         {"global int n;", "#if A\nglobal\n#else\nconstant\n#endif\nint n = 1;", "int n = 0;",
          "static float t[4];", "struct { int a; } s;", "struct S s __attribute__((unused));",
          "constant char* p;", "const int a = 1, *p;", "void f(void) { static global int n; }",
          "#define VAR(n) global int n##_count;\nVAR(a)",
          "#if A\n#define AS constant\n#else\n#define AS global\n#endif\nAS int n = 1;",
          "#if A\nvoid f(void) {\n#else\nvoid f(int a) {\n#endif\n}\nint n;"}) {
        EXPECT_TRUE(features_of("", before).program_state) << before;
    }
}

TEST(KernelFeatures, ConstantsTypesAndFunctionsAreNotState) {
    for (const char* before :
         {"constant float t[2] = {1, 2}, u = 2 * 3;", "global const int n = 1;",
          "constant char* constant s = \"a\";", "typedef struct { int a; } S, *P;",
          "struct S; struct __attribute__((packed)) S { int a; }; enum { A = 1, B };",
          "static inline int f(global int* p);", "#if 0\nint n;\n#endif",
          "void f(void) { static constant int a = 1; const static int b = 2; int c; }",
          "#define TABLE(as, n) as int n[] = {1}\nTABLE(__constant, t);",
          "#define MAKE(T) kernel void f_##T(global T* p) { T x; }\nMAKE(int); MAKE(float)",
          "#if CXX\nextern \"C\" {\n#endif\nint f(void);\n#if CXX\n}\n#endif"}) {
        EXPECT_FALSE(features_of("", expand_macros(before)).program_state) << before;
    }
}

TEST(KernelFeatures, AMacroThatNamesItselfIsReplacedOnlyOnce) {
    const std::string macros = R"(
#define PASTE(name, type) name##_##type
#define TYPED(name, type) PASTE(name, type)
#define T (T* x, T* y, T* z, T* w))";
    EXPECT_FALSE(
        features_of("TYPED(a, TYPED(b, TYPED(c, TYPED(d, TYPED(e, TYPED(f, T))))));", macros)
            .program_state);
}

TEST(KernelFeatures, PastingMayMakeAnyVeryLongName) {
    const std::string macros =
        fmt::format("#define CAT(a, b) a##b\n#define {} get_group_id(0)", std::string(300, 'z'));
    EXPECT_TRUE(features_of("CAT(x, y);", macros).groups);
}

TEST(PreludeClashes, OnlyAnAssemblyLabelNamesASymbol) {
    const auto names_symbol = [](std::string_view body) {
        return prelude_clashes(ParsedText(fmt::format("void f(int v) {{ {} }}", body))).symbols;
    };
    EXPECT_FALSE(names_symbol(R"(asm("x"); if (v) asm("y" : "+r"(v)); if (v) asm volatile("z");)"));
    EXPECT_TRUE(names_symbol(R"(size_t g(uint) asm("x");)"));
    EXPECT_TRUE(names_symbol("\n#define LABEL asm(\"x\")\nsize_t g(uint) LABEL;"));
}

}  // namespace
}  // namespace yoke::detail
