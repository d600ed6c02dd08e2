// The parts of kernel libraries that need no device.

#include <cfloat>
#include <cstdint>

#include <yoke/library.hpp>
#include <yoke/vector.hpp>

#include "support/rig.hpp"

namespace yoke::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::vector<std::string> kernels_in(std::string_view source) {
    return find_functions(source, "void", {"kernel", "__kernel"});
}

TEST(FindFunctions, CopesWithCommentsAttributesAndWhiteSpace) {
    EXPECT_THAT(kernels_in(R"(
        // kernel void in_a_comment(int x) {}
        /* kernel void in_a_block(int x) {} */
        constant char text[] = "kernel void in_a_string(int x) {}";
        __kernel/**/void
            spread	(global const float* restrict x) { if (x) { helper(x); } }
        kernel __attribute__((reqd_work_group_size(8, 1, 1))) void before(int x) {}
        void kernel swapped(int x) __attribute__((vec_type_hint(int))) {}
        ker\
nel void spliced(int x) {}
        kernel void declared(int x);
        void helper(int kernel_size) {}
        STAMP(a) STAMP(b) kernel GROUP(64) void after_macros(int x) {})"),
                ElementsAre("spread", "before", "swapped", "spliced", "after_macros"));
}

TEST(FindFunctions, TakesAnyLineEndingAndAByteOrderMark) {
    EXPECT_THAT(kernels_in("\xEF\xBB\xBFkernel void a(int x) {} // one\r\n"
                           "kernel void b(int x) {} // two\rkernel void c(int x) {}"),
                ElementsAre("a", "b", "c"));
}

TEST(FindFunctions, ReadsNoBreakSpacesAsBlanks) {
    EXPECT_THAT(kernels_in("\u00A0kernel\u00A0void\u3000pasted(int x) {}"), ElementsAre("pasted"));
}

TEST(FindFunctions, MatchesTheWholeReturnTypeLessQualifiers) {
    const char* source = R"(
        static inline const int a(void) { return 0; }
        unsigned int b(void) { return 0; }
        global const int * restrict c(global int* p) { return p; }
        INLINE int d(void) { return 0; }
        int4 e(void) { return 0; }
        struct S { int x; };
        struct S f(void) { return (struct S){1}; })";
    EXPECT_THAT(find_functions(source, "int"), ElementsAre("a", "d"));
    EXPECT_THAT(find_functions(source, "unsigned  int"), ElementsAre("b"));
    EXPECT_THAT(find_functions(source, "const int*"), ElementsAre("c"));
    EXPECT_THAT(find_functions(source, "struct S"), ElementsAre("f"));
    EXPECT_THAT(find_functions(source, "int", {"inline"}), ElementsAre("a"));
    EXPECT_THAT(find_functions(source, "int", {"kernel", "INLINE"}), ElementsAre("d"));
    EXPECT_THAT([&] { (void)find_functions(source, " "); }, refuses("return type"));
}

TEST(FindFunctions, ReadsEveryBranchButIfZero) {
    EXPECT_THAT(kernels_in(R"(
        #if 0
        kernel void dead(int x) {}
        #endif
        #ifdef WIDE
        kernel void either(long x) {
        #else
        kernel void either(int x) {
        #endif
        }
        kernel void last(int x) {})"),
                ElementsAre("either", "last"));
}

TEST(FindFunctions, AcceptsBrokenText) {
    EXPECT_THAT(kernels_in(""), IsEmpty());
    EXPECT_THAT(kernels_in("kernel void ("), IsEmpty());
    EXPECT_THAT(kernels_in("#endif\n#else\n}} kernel void a(int x) { /*"), ElementsAre("a"));
}

TEST(ElementTypes, EachGoesToItsNameAndBack) {
    EXPECT_EQ(element_types().size(), 60);
    for (const ElementType type : element_types()) EXPECT_EQ(parse_element_type(type.name()), type);
    EXPECT_EQ(parse_element_type("uchar4"), ElementType::of<uchar4>());
    EXPECT_EQ(parse_element_type("float3")->size, 16);
    for (const char* name : {"", "UNKNOWN", "uchar1", "float5", "Float", "int04", "half"}) {
        EXPECT_EQ(parse_element_type(name), std::nullopt) << name;
    }
}

TEST(ElementTypes, TheMaximumIsTheScalars) {
    EXPECT_EQ(maximum_of(ElementType::of<char3>()), 127);
    EXPECT_EQ(maximum_of(ElementType::of<uchar4>()), 255);
    EXPECT_EQ(static_cast<std::uint64_t>(maximum_of(ElementType::of<ulong2>())), UINT64_MAX);
    EXPECT_EQ(maximum_of(ElementType::of<float>()), FLT_MAX);
    EXPECT_THAT([] { (void)maximum_of({Scalar::opaque, 1, 12}); }, refuses("12-byte struct"));
}

}  // namespace
}  // namespace yoke::test
