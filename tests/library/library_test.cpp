#include <sys/stat.h>

#include <filesystem>
#include <future>

#include <yoke/library.hpp>
#include <yoke/vector.hpp>

#include "support/rig.hpp"
#include "support/temp_dir.hpp"

namespace yoke::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ElementsAre;
using testing::Field;
using testing::FieldsAre;
using testing::IsEmpty;

/// A kernel that writes `value`, on one line.
std::string setter(const std::string& name, const std::string& value = "1") {
    return "kernel void " + name + "(global int* y) { y[get_global_id(0)] = " + value + "; }\n";
}

int result_of(const Kernel& kernel) {
    std::vector<int> y(1);
    kernel(Range(1), y);
    return y[0];
}

class Libraries : public testing::Test {
protected:
    /// With a cache that starts empty, so that each test's builds can be counted.
    Runtime make_runtime() const {
        return Runtime(spied(Devices::all()[0], spy),
                       {.shares = std::vector<double>(), .cache_dir = cache.path()});
    }

    Library load(const BuildOptions& options = {}) const {
        return Library(rt, options).add_folder(folder.path());
    }

    SourcePlace at(const char* file, std::size_t line) const {
        return {(folder.path() / file).string(), line};
    }

    /// Matches the listing of a kernel.
    auto is(const char* name, const char* file, std::size_t line) const {
        return AllOf(Field(&KernelInfo::name, name), Field(&KernelInfo::place, at(file, line)));
    }

    TempDir folder;
    TempDir cache;
    std::shared_ptr<Spy> spy = std::make_shared<Spy>();
    Runtime rt = make_runtime();
};

TEST_F(Libraries, StartEmpty) {
    const Library library(rt);
    EXPECT_THAT(library.kernel_names(), IsEmpty());
    EXPECT_FALSE(library.find("blur"));
    EXPECT_THAT([&] { (void)library.kernel("blur"); }, refuses("'blur'", "it has none"));
    EXPECT_NO_THROW(library.list().throw_if_errors());
    EXPECT_THAT([] { (void)Library().kernel_names(); }, refuses("handle to nothing"));
    EXPECT_THAT([&] { Library(rt, {.flags = "-DX"}); }, refuses("BuildOptions::defines"));
}

TEST_F(Libraries, WhatIsMissingIsNamed) {
    Library library(rt);
    const fs::path file = folder.write("a.cl", "");
    EXPECT_THAT([&] { library.add_folder(folder.path() / "lost"); },
                refuses<BuildError>("folder", "lost", "No such file"));
    EXPECT_THAT([&] { library.add_folder(file); }, refuses<BuildError>("a.cl", "Not a directory"));
    EXPECT_THAT([&] { library.add_file("lost.cl"); }, refuses<BuildError>("lost.cl"));
    EXPECT_THAT([&] { library.add_file(folder.path()); }, refuses<BuildError>("Is a directory"));
}

TEST_F(Libraries, BuildOnlyTheFileThatIsNeeded) {
    folder.write("a.cl", "#include <yoke/group.h>\n" + setter("blur") + setter("sharpen", "N"));
    folder.write("deep/er/b.cl", setter("broken", "nonsense"));
    const Library library = load({.defines = {{"N", "2"}}});
    EXPECT_THAT(library.kernel_names(), ElementsAre("blur", "broken", "sharpen"));
    EXPECT_THAT(library.duplicates(), IsEmpty());
    EXPECT_THAT([&] { (void)library.kernel("Sharpne"); }, refuses("nearest name is 'sharpen'"));
    EXPECT_EQ(spy->builds, 0);

    const Kernel blur = library.kernel("blur");
    const Kernel sharpen = library.find("sharpen").value();
    EXPECT_EQ(spy->builds + spy->loads, 1);
    EXPECT_EQ(result_of(blur) + result_of(sharpen), 3);
    EXPECT_THAT([&] { (void)library.find("broken"); }, refuses<BuildError>("b.cl:1", "nonsense"));
}

TEST_F(Libraries, ALookUpSkipsFilesThatCannotHoldTheName) {
    folder.write("a.cl", "#ifdef EXTRA\n" + setter("extra") + "#endif\n");
    folder.write("b.cl", setter("plain"));
    (void)load().kernel("plain");
    EXPECT_EQ(spy->builds, 1);
}

TEST_F(Libraries, ListPlacesAndParameters) {
    folder.write("a.cl", R"(typedef float real;
        kernel void
        scale(global const real* restrict x, constant uchar4* c, local int* l, const float3 f) {}
        kernel void pictured(read_only image2d_t image) {})");
    const std::vector<KernelInfo> kernels = load().list().kernels;
    ASSERT_THAT(kernels, ElementsAre(is("pictured", "a.cl", 4), is("scale", "a.cl", 3)));
    EXPECT_EQ(kernels[0].parameters.at(0).image, (ImageParameter{ImageKind::image2d}));
    EXPECT_THAT(
        kernels[1].parameters,
        ElementsAre(
            Parameter{"x", "real", ElementType::of<float>(), AddressSpace::global, true},
            Parameter{"c", "uchar4", ElementType::of<uchar4>(), AddressSpace::constant, true},
            Parameter{"l", "int", ElementType::of<int>(), AddressSpace::local, false},
            Parameter{"f", "float3", ElementType::of<float3>(), AddressSpace::value, false}));
}

TEST_F(Libraries, FindWhatMacrosMakeAndNotWhatConditionalsRemove) {
    folder.write("a.cl", R"(#define MAKE(name) kernel void set_##name(global int* y) { *y = 4; }
        MAKE(one)
        MAKE(two)
        #if __OPENCL_VERSION__ < 100
        kernel void never(int x) {}
        kernel void either(int x) {}
        #elif defined(CL_VERSION_1_0)
        kernel void either(long x) {}
        #endif)");
    folder.write("b.cl", "#define old_name new_name\n" + setter("old_name"));
    const Library library = load();
    EXPECT_THAT(library.kernel_names(), ElementsAre("either", "new_name", "set_one", "set_two"));
    EXPECT_THAT(library.list().kernels,
                ElementsAre(is("either", "a.cl", 8), is("new_name", "b.cl", 2),
                            is("set_one", "a.cl", 2), is("set_two", "a.cl", 3)));
    EXPECT_FALSE(library.find("never"));
    EXPECT_EQ(result_of(library.kernel("set_two")), 4);
}

TEST_F(Libraries, AKernelInASharedHeaderIsNoDuplicate) {
    folder.write("plain.h", setter("plain"));
    folder.write("made.h", "#pragma once\n#define MAKE(n) kernel void n##_made(int x) {}\nMAKE(a)");
    folder.write("a.cl", "#include \"plain.h\"\n#include \"made.h\"\n");
    folder.write("sub/b.cl", "\n#include \"../made.h\"\n#include \"../plain.h\"\n");
    const LibraryListing listing = load().add_file(folder.path() / "a.cl").list();
    EXPECT_THAT(listing.kernels, ElementsAre(is("a_made", "made.h", 3), is("plain", "plain.h", 1)));
    EXPECT_NO_THROW(listing.throw_if_errors());
}

TEST_F(Libraries, TheFirstOfTwoKernelsWinsAndBothPlacesAreGiven) {
    folder.write("z.cl", "\n" + setter("twin", "2"));
    folder.write("m/a.cl", setter("twin", "1"));
    Library library = load();
    EXPECT_THAT(library.duplicates(),
                ElementsAre(FieldsAre("twin", at("m/a.cl", 1), at("z.cl", 2))));
    EXPECT_EQ(spy->builds, 0);
    EXPECT_EQ(result_of(library.kernel("twin")), 1);
    EXPECT_THAT([&] { library.list().throw_if_errors(); },
                refuses<BuildError>("twin", "a.cl:1", "z.cl:2"));

    library.add_source(setter("other", "1")).add_source(setter("other", "2"));
    EXPECT_EQ(library.duplicates().size(), 2);
}

TEST_F(Libraries, TheErrorsOfAllFilesComeTogether) {
    folder.write("a.cl", setter("first", "nonsense"));
    folder.write("b.cl", setter("good"));
    folder.write("c.cl", "#include \"lost.h\"\nMAKE(hidden)\n");
    folder.write("d.cl", std::string("\xFF\xFEk\0e\0", 6));
    const Library library = load();
    const LibraryListing listing = library.list();
    EXPECT_THAT(listing.kernels, ElementsAre(is("good", "b.cl", 1)));
    EXPECT_THAT([&] { listing.throw_if_errors(); },
                refuses<BuildError>("3 problems", "a.cl:1", "lost.h", "d.cl", "UTF-16"));
    EXPECT_THAT([&] { (void)library.kernel("hidden"); }, refuses("may be in", "lost.h", "UTF-16"));
}

TEST_F(Libraries, AStringHasANameForMessagesAndIncludes) {
    folder.write("seven.h", "#define SEVEN 7\n");
    Library library(rt);
    library.add_source("#include \"seven.h\"\n" + setter("seven", "SEVEN"), folder.path() / "s.cl");
    library.add_source("\n" + setter("broken", "nonsense"), "made up.cl");
    library.add_source("#line 40 \"stamp.cle\"\n" + setter("stamped"));
    EXPECT_EQ(result_of(library.kernel("seven")), 7);
    EXPECT_THAT([&] { (void)library.kernel("broken"); }, refuses<BuildError>("made up.cl:2"));
    EXPECT_EQ(library.list().kernels.back().place.text(), "stamp.cle:40");
}

TEST_F(Libraries, AWarmListingCallsNoDriverAndSeesEveryChange) {
    folder.write("type.h", "#define KIND int\n");
    folder.write("a.cl", "#include \"type.h\"\n#ifndef NONE\nkernel void k(KIND x) {}\n#endif\n");
    const auto calls_to_list = [&](const char* type, const BuildOptions& options = {}) {
        const int before = spy->builds + spy->loads;
        const std::vector<KernelInfo> kernels = load(options).list().kernels;
        EXPECT_THAT(kernels, ElementsAre(is("k", "a.cl", 3)));
        EXPECT_EQ(kernels.at(0).parameters.at(0).type_name, type);
        return spy->builds + spy->loads - before;
    };
    EXPECT_GT(calls_to_list("int"), 0);
    EXPECT_EQ(calls_to_list("int"), 0);
    EXPECT_GT(calls_to_list("int", {.flags = "-w"}), 0);
    folder.write("type.h", "#define KIND float\n");
    EXPECT_GT(calls_to_list("float"), 0);

    for (const auto& entry : fs::directory_iterator(cache.path())) fs::resize_file(entry, 60);
    EXPECT_GT(calls_to_list("float"), 0);
    spy->disguise = [](auto&, auto& driver) { driver.build_identity += " and newer"; };
    rt = make_runtime();
    EXPECT_GT(calls_to_list("float"), 0);
}

TEST_F(Libraries, AreInstantiatedForATypeWithItsMacros) {
    const Library generic = Library(rt).add_source(R"(
        kernel void top(global T* y, global T_SCALAR* width) {
            *y = T_CONVERT((T)(T_MAX));
            *width = T_WIDTH;
        })");
    std::vector<uchar4> bytes(1);
    std::vector<std::uint8_t> width(1);
    generic.for_type<uchar4>().kernel("top")(Range(1), bytes, width);
    EXPECT_EQ(bytes[0].w, 255);
    EXPECT_EQ(width[0], 4);

    const ElementType type = parse_element_type("float3").value();
    EXPECT_EQ(generic.for_type(type).kernel("top").parameters()[0].type, type);
    using Five = std::array<int, 5>;
    EXPECT_THAT([&] { (void)generic.for_type<Five>(); }, refuses("20-byte struct"));
}

TEST_F(Libraries, TheMaximumOfEachScalarIsTheSameOnADevice) {
    Library library = Library(rt).add_source(
        "kernel void top(global float* y) { float all[] = {A_MAX, B_MAX, C_MAX, D_MAX, E_MAX, "
        "F_MAX, G_MAX, H_MAX, I_MAX}; y[get_global_id(0)] = all[get_global_id(0)]; }");
    std::vector<float> expected;
    for (const ElementType type : element_types()) {
        if (type.width != 16 || type.scalar == Scalar::f64) continue;
        library = library.for_type(type, std::string(1, static_cast<char>('A' + expected.size())));
        expected.push_back(static_cast<float>(maximum_of(type)));
    }
    std::vector<float> found(9);
    library.kernel("top")(Range(9), found);
    EXPECT_EQ(found, expected);
}

TEST_F(Libraries, TakeFilesAsTheyAreSaved) {
    const char* odd = "caf\xC3\xA9 \"1\"\\??.CL";
    folder.write(odd, "\xEF\xBB\xBF// Windows\r\n\r\nkernel void odd(int x) {}");
    folder.write("empty.cl", "");
    folder.write("folder.cl/inner.cl", "// Old Mac\rkernel void inner(int x) {} // no newline");
    for (const char* litter : {".hidden.cl", "._a.cl", ".git/a.cl", "a.cl~", "#a.cl#", "a.cl.bak",
                               "a.cle", "notes.txt"}) {
        folder.write(litter, setter("litter"));
    }
    fs::create_symlink("someone@host.1234", folder.path() / ".#a.cl");
    const LibraryListing listing = load().list();
    EXPECT_THAT(listing.kernels,
                ElementsAre(is("inner", "folder.cl/inner.cl", 2), is("odd", odd, 3)));
    EXPECT_NO_THROW(listing.throw_if_errors());
}

TEST_F(Libraries, FollowLinksOnceAndNeverUpwards) {
    const fs::path root = folder.write("root/a.cl", setter("own")).parent_path();
    folder.write("linked/b.cl", setter("linked"));
    folder.write("beside/c.cl", setter("beside"));
    fs::create_symlink("../linked", root / "link");
    fs::create_symlink("../root", folder.path() / "linked/back");
    fs::create_symlink("..", root / "up");
    fs::create_symlink("a.cl", root / "alias.cl");
    fs::create_symlink("loop.cl", root / "loop.cl");
    fs::create_symlink("nowhere", root / "dangling.cl");
    ASSERT_EQ(::mkfifo((root / "pipe.cl").c_str(), S_IRWXU), 0);
    const Library library = Library(rt).add_folder(root);
    EXPECT_THAT(library.kernel_names(), ElementsAre("linked", "own"));
    EXPECT_THAT([&] { library.list().throw_if_errors(); },
                refuses<BuildError>("3 problems", "dangling.cl", "loop.cl", "pipe.cl"));
}

TEST_F(Libraries, ThreadsShareOneAndItsBuilds) {
    Library library = Library(rt).add_source(setter("shared"));
    const auto use = [&](const std::string& name) {
        library.add_source(setter(name));
        EXPECT_THAT(library.kernel_names(), testing::Contains(name));
        return library.kernel("shared");
    };
    std::vector<std::future<Kernel>> kernels;
    for (const char* name : {"a", "b", "c", "d"}) {
        kernels.push_back(std::async(std::launch::async, use, name));
    }
    for (const auto& kernel : kernels) kernel.wait();
    EXPECT_EQ(spy->builds + spy->loads, 1);
    library = {};
    for (auto& kernel : kernels) EXPECT_EQ(result_of(kernel.get()), 1);
}

}  // namespace
}  // namespace yoke::test
