#include "program/const_scan.hpp"

#include <string>

#include <gtest/gtest.h>

#include "program/expanded_text.hpp"

namespace yoke::detail::const_scan_test {
namespace {

bool only_reads(const std::string& body, const std::string& before = "",
                ElementType type = ElementType::of<int>()) {
    const Outline outline(expand_macros(
        before + "\nkernel void k(global const T* p, global int* y) {\n" + body + "\n}"));
    ConstScan scan(outline);
    return scan.only_reads("k", {"p", "T", type, AddressSpace::global, true});
}

TEST(ConstScan, KnowsThePlainWaysToRead) {
    for (const char* body : {
             "y[0] = p[1] + *p + *(p + 2);",
             "y[0] = mask & p[1]; if (y[1] && p[2]) y[0] = min(p[0], (p[1]));",
             "p += 4; y[0] = p[p[0]];",
             "y[0] = vload4(0, p + 8).x + vload2(0, &p[3]).y;",
             "global const int* restrict row = p + 16; y[0] = row[1];",
             "y[0] = sum(3, p + 1) + AT(p, 2) + WIDTH * p[0];",
             "((global int*)y)[0] = p->x;",
         }) {
        EXPECT_TRUE(only_reads(body,
                               "#define AT(a, i) (a[i])\n"
                               "#define WIDTH 8\n"
                               "int sum(int n, global const int* v) { return v[0] + v[n]; }"))
            << body;
    }
}

TEST(ConstScan, TakesAnyOtherUseForAWrite) {
    for (const char* body : {
             "((global int*)p)[0] = 1;",
             "*(global int*)&p[3] = 1;",
             "*(global int*)&(p[3]) = 1;",
             "*(global int*)&*p = 1;",
             "*(writable)(p + 1) = 1;",
             "*(global int*)(size_t)p = 1;",
             "global int* q = p; q[0] = 1;",
             "global int* const q = p; q[0] = 1;",
             "global const int* q = p; y = q; y[0] = 1;",
             "y = p; y[0] = 1;",
             "y = c ? p : y;",
             "y = (0, p);",
             "y = ({ p += 1; });",
             "atomic_inc(p);",
             "vstore2(v, 0, p);",
             "set(p);",
             "hide(0, p);",
             "*same(p) = 1;",
             "SET(p[0]);",
             "SET_FIRST;",
             "*(writable)again(p[0]) = 1;",
             "union { global const int* a; global int* b; } u = {p}; u.b[0] = 1;",
             "*(writable)\n#if A\n&\n#endif\np[0] = 1;",
         }) {
        EXPECT_FALSE(only_reads(body,
                                "typedef global int* writable;\n"
                                "#define SET(a) *(writable)&a = 1\n"
                                "#define SET_FIRST *(writable)p = 1\n"
                                "#define again(a) again(&a)\n"
                                "void set(global int* v) { v[0] = 1; }\n"
                                "void hide(int n, global const int* v) { set(v); }\n"
                                "writable same(global const int* v) { return v; }"))
            << body;
    }
}

TEST(ConstScan, AnArrayWithinAnElementIsAPointer) {
    const ElementType record{.size = 16};
    EXPECT_TRUE(only_reads("y[0] = p[0].a;", "typedef struct { int a, b, c, d; } T;", record));
    EXPECT_FALSE(only_reads("y = p[0].a; y[0] = 1;", "typedef struct { int a[4]; } T;", record));
    EXPECT_FALSE(only_reads("y = p[0]; y[0] = 1;", "typedef int T[4];", record));
}

}  // namespace
}  // namespace yoke::detail::const_scan_test
