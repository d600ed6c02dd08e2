#include "program/rewrite.hpp"

#include <vector>

#include <gtest/gtest.h>

namespace yoke::detail {
namespace {

std::optional<std::string> rebase(std::string_view text,
                                  const std::vector<PointerParameter>& pointers = {{"p"}}) {
    const ParsedText parsed(text);
    std::optional<std::string> rebased = rebase_pointers(parsed, "k", pointers);
    EXPECT_EQ(can_rebase_pointers(parsed, "k", pointers), rebased.has_value());
    return rebased;
}

const std::string move_p = "p = (__typeof__(p))((__global char*)p - yoke_first_0);";

TEST(RebasePointers, AddsAParameterAndAStatementForEachPointerInOrder) {
    EXPECT_EQ(
        rebase("kernel void k(global int* a, int n,\n constant int* b) {\n}", {{"b", true}, {"a"}}),
        "kernel void k(global int* a, int n,\n constant int* b, long yoke_first_0, "
        "long yoke_first_1) { b = (__typeof__(b))((__constant char*)b - yoke_first_0); "
        "a = (__typeof__(a))((__global char*)a - yoke_first_1);\n}");
}

TEST(RebasePointers, DropsOnlyThePointersOwnConst) {
    for (const auto& [before, after] : std::vector<std::pair<std::string, std::string>>{
             {"const global T* const restrict p", "const global T*  restrict p"},
             {"global T const* p", "global T const* p"},
             {"global T* con\\\nst p", "global T* \n p"},
             {"global T* const R p", "global T*  R p"},
             {"global T* const __attribute__((a)) p", "global T*  __attribute__((a)) p"},
             {"global T p[][4]", "global T p[][4]"},
             {"global const T p[]", "global const T p[]"},
             {"global T p[const 4]", "global T p[ 4]"},
             {"T* const q, T* p // )\n", "T* const q, T* p // )\n"},
             {"\n#if A\nT* const p\n#else\nU* const p\n#endif\n",
              "\n#if A\nT*  p\n#else\nU*  p\n#endif\n"}}) {
        const std::string head = "#define R restrict\nkernel void k(";
        const std::string tail = ", long yoke_first_0) { " + move_p + "}";
        EXPECT_EQ(rebase(head + before + ") {}"), (head + after).append(tail));
    }
}

TEST(RebasePointers, EditsEveryDefinitionAndPrototypeButNoOtherKernel) {
    EXPECT_EQ(rebase("kernel void k(global int*);\n"
                     "#if A\nkernel void k(global int* p) __attribute__((a)) { int k; }\n"
                     "#else\nkernel void k(global int* p) {}\n#endif\n"
                     "kernel void j(global int* p) { /* k() */ }"),
              "kernel void k(global int*, long yoke_first_0);\n"
              "#if A\nkernel void k(global int* p, long yoke_first_0) __attribute__((a)) "
              "{ " +
                  move_p +
                  " int k; }\n"
                  "#else\nkernel void k(global int* p, long yoke_first_0) { " +
                  move_p +
                  "}\n#endif\n"
                  "kernel void j(global int* p) { /* k() */ }");
}

TEST(RebasePointers, OtherKernelsPassZeros) {
    EXPECT_EQ(
        rebase("kernel void k(global int* p) {} kernel void j(S s) { int k = s.k(); k(f(p)); }"),
        "kernel void k(global int* p, long yoke_first_0) { " + move_p +
            "} "
            "kernel void j(S s) { int k = s.k(); k(f(p), 0); }");
}

TEST(RebasePointers, GivesNothingWhenUnsure) {
    for (const char* text : {
             "",
             "kernel void k(global int* p);",
             "kernel void k(global int* q) {}",
             "typedef global int* const P; kernel void k(P p) {}",
             "kernel void k(Pointer p) {}",
             "kernel void k(global int* p) { int yoke_first_0; }",
             "#define F(f) f(0)\nkernel void k(global int* p) {} kernel void j(void) { F(k); }",
             "kernel void k(global int* p) {",
             "#define CALL k(0)\nkernel void k(global int* p) {} void j(void) { CALL; }",
             "#define MAKE(n) kernel void n(global int* p) {}\nMAKE(k)",
             "#define C const\nkernel void k(global int* C p) {}",
             "#define p q\nkernel void k(global int* p) {}",
             "#if A\nkernel void k(global int* p)\n#else\nkernel void j(global int* p)\n#endif\n{}",
         }) {
        EXPECT_EQ(rebase(text), std::nullopt) << text;
    }
    EXPECT_EQ(rebase("kernel void k(global int* p) {}", {{"p"}, {"p"}}), std::nullopt);
}

}  // namespace
}  // namespace yoke::detail
