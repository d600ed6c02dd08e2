#include "program/unused_code.hpp"

#include <string>

#include <gtest/gtest.h>

namespace yoke::detail {
namespace {

std::string only_k(const std::string& text) {
    return without_unused_code(ParsedText(text), "k");
}

TEST(UnusedCode, BecomesPrototypesOnTheSameLines) {
    EXPECT_EQ(only_k("int f(void) { return 1; }\nint g(void) { return 2; }\n#define F f()\n"
                     "kernel void j(void) {\n#pragma unroll\n#if A\ng();\n#endif\n}\n"
                     "kernel void k(void) { F; }"),
              "int f(void) { return 1; }\nint g(void) ;\n#define F f()\n"
              "kernel void j(void) ;\n\n\n\n\n\n"
              "kernel void k(void) { F; }");
}

TEST(UnusedCode, StaysWhereItCouldMatter) {
    for (const char* before : {
             "void g(void) {}\nkernel void j(void) {\n#define N 1\ng();\n}",
             "kernel void j(void) {\n#line 90\n}",
             "kernel void j(void) { int n = __COUNTER__; }",
             "void g(void) {}\n#define MAKE(n) kernel void n(void) { g(); }\nMAKE(j)",
             "void __reserved(void) {}",
             "#define CALL(a, b) a##b()\nvoid cut_up(void) {}\nvoid all(void) { CALL(cut_, up); }",
         }) {
        const std::string text = std::string(before) + "\nkernel void k(void) { all(); }";
        EXPECT_EQ(only_k(text), text);
    }
}

}  // namespace
}  // namespace yoke::detail
