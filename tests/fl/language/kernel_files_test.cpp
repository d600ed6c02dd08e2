#include "fl/language/kernel_files.hpp"

#include <yoke/runtime.hpp>

#include "fl/language/kernel_preprocessor.hpp"
#include "fl/language/scripts.hpp"

namespace yoke::fl::detail {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

class KernelFiles : public Scripts {
protected:
    [[nodiscard]] std::string preprocessed(std::string_view text) const {
        return without_folder(preprocess_kernel_text(text, folder.path() / "k.cl"));
    }

    void expect_refusal(const std::string& text, const std::string& message) const {
        EXPECT_THAT([&] { return preprocessed(text); },
                    ThrowsMessage<BuildError>(HasSubstr(message)));
    }
};

TEST_F(KernelFiles, OrdinaryOpenCLIsLeftAsItIs) {
    const std::string text =
        "#include \"x.h\"\n#include <yoke/x.h>\n#include HEADER\n/*\n#include gone.cle\n*/\n"
        "#ifdef __ENDIAN_LITTLE__\nint a; // caf\xE9\n#endif";
    EXPECT_EQ(preprocessed(text), text);
}

TEST_F(KernelFiles, AnIncludeGoesOnceBeforeTheCodeAndAfterTheLeadingMacros) {
    folder.write("t.cle", "#type04 f();");
    EXPECT_EQ(preprocessed("#define N 1\nint a;\n#include t.cle float // why\n"
                           "#include t.cle float\n#includeinl t.cle int\nint b;"),
              "#line 1 \"k.cl\"\n#define N 1\n"
              "#line 1 \"t.cle\"\nfloat4 f();\n"
              "#line 2 \"k.cl\"\nint a;\n"
              "#line 1 \"t.cle\"\nint4 f();\n"
              "#line 6 \"k.cl\"\nint b;\n");
}

TEST_F(KernelFiles, DirectivesAreRespeltAndJoinsKeepTheLineNumbers) {
    EXPECT_EQ(preprocessed("#undefine A\nint __\na;\n#if A\n#elseif B\n#endif"),
              "#line 1 \"k.cl\"\n#undef A\nint a;\n\n#if A\n#elif B\n#line 6 \"k.cl\"\n#endif\n");
}

TEST_F(KernelFiles, FaultsNameTheirPlace) {
    folder.write("self.cle", "\n#includeinl self.cle");
    folder.write("deep.cle", "#if A\n#include deep.cle #type0x\n#endif");
    expect_refusal("\n\n#include no.cle", "k.cl:3: cannot include");
    expect_refusal("#include self.cle", "self.cle:2: the includes form a cycle");
    expect_refusal("#include deep.cle x", "deep.cle:2: includes nest deeper than the limit");
}

TEST_F(KernelFiles, AFolderBuildsAndItsLogsNameTheUsersLines) {
    folder.write("lib/one.h", "#define ONE 1");
    folder.write("lib/value.cle", "#include \"one.h\"\nint value(void) { return ONE; }");
    folder.write("lib/stamp.cle",
                 "#include value.cle\nkernel void #type0(global int* y) {\n"
                 "    y[get_global_id(0)] = #type1;\n}");
    folder.write("good.cl",
                 "#if 0\n#include lib/no.cle\n#elseif 1\n#include lib/value.cle\n#endif\n"
                 "#includeinl lib/stamp.cle first value()\n"
                 "#includeinl lib/stamp.cle second 2\n");
    folder.write("typo.cl", "#includeinl lib/stamp.cle third oops");
    folder.write("a.cl", "#include no.cle");
    folder.write("z.cl", "#include nor.cle");

    const Runtime runtime(Devices::all()[0]);
    Library library(runtime);
    EXPECT_THAT([&] { add_kernel_files(library, folder.path()); },
                ThrowsMessage<BuildError>(AllOf(HasSubstr("a.cl:1"), HasSubstr("z.cl:1"))));
    const LibraryListing listing = library.list();
    ASSERT_EQ(listing.kernels.size(), 2);
    EXPECT_EQ(without_folder(listing.kernels[0].place.text()), "lib/stamp.cle:2");
    EXPECT_THAT(listing.errors,
                ElementsAre(testing::Field(&FileError::message, HasSubstr("stamp.cle:3"))));
}

}  // namespace
}  // namespace yoke::fl::detail
