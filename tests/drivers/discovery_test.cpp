// Which devices are listed, and what is said of the others.

#include <cstdlib>
#include <optional>

#include "device/opencl/icd_files.hpp"
#include "device/selector.hpp"
#include "drivers/fixture.hpp"
#include "support/temp_dir.hpp"

namespace yoke::test::discovery {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;

using Discovery = Simulated;

/// Sets a variable, or with no value unsets it, while it lives.
class ScopedVariable {
public:
    ScopedVariable(const char* name, const char* value) : name_(name) {
        if (const char* const old = std::getenv(name)) old_ = old;
        set(value);
    }
    ScopedVariable(const ScopedVariable&) = delete;
    ScopedVariable& operator=(const ScopedVariable&) = delete;
    ~ScopedVariable() { set(old_ ? old_->c_str() : nullptr); }

private:
    void set(const char* value) { value != nullptr ? setenv(name_, value, 1) : unsetenv(name_); }

    const char* name_;
    std::optional<std::string> old_;
};

template <class... Parts>
auto skipped_for(const Parts&... parts) {
    return Field(&Skipped::reason, AllOf(testing::_, HasSubstr(parts)...));
}

TEST_F(Discovery, TwoDriversOfOneCpuGiveOneDeviceUnlessBothAreNamed) {
    const auto found = discover({rusticl(), {}});
    ASSERT_EQ(found.devices.size(), 1U);
    EXPECT_EQ(found.devices[0]->info().platform, "Portable Computing Language");
    EXPECT_THAT(found.skipped, ElementsAre(skipped_for("same hardware", "'rusticl'")));

    const Device twin = detail::Internals::device(found.duplicates.at(0));
    const auto picks = [&](std::string_view selector) {
        std::vector<std::size_t> indices;
        for (const auto pick : detail::pick_devices(detail::Internals::device(found.devices[0]),
                                                    selector, {&twin, 1}))
            indices.push_back(pick.index);
        return indices;
    };
    EXPECT_THAT(picks("cpu"), ElementsAre(0));
    EXPECT_THAT(picks("all"), ElementsAre(0));
    EXPECT_THAT(picks("0,0,0"), ElementsAre(0, 0, 0));
    EXPECT_THAT(picks("rusticl,portable"), ElementsAre(1, 0));
    EXPECT_THAT(picks("llvmpipe"), ElementsAre(1));
    if (twin.info().compute_units < 2) return;
    EXPECT_THAT([&] { (void)twin.partition(2); }, refuses("rusticl", "cannot cut"));
}

TEST_F(Discovery, ACardIsKnownByItsUuidOrItsAddress) {
    const auto platforms = [](std::uint8_t uuid, std::uint8_t bus) {
        SimulatedDriver vendors = amd_gpu();
        vendors.uuid = vendors.pci_bus = 7;
        std::vector<std::string> names;
        for (const auto& device :
             discover(
                 {{.platform = "rusticl", .is_gpu = true, .uuid = uuid, .pci_bus = bus}, vendors})
                 .devices)
            names.push_back(device->info().platform + " " + device->info().pci_address);
        return names;
    };
    const std::string amd = amd_gpu().platform + " 0000:07:00.0";
    EXPECT_THAT(platforms(7, 0), ElementsAre(amd));
    EXPECT_THAT(platforms(0, 7), ElementsAre(amd));
    EXPECT_THAT(platforms(8, 0xC1), ElementsAre("rusticl 0000:c1:00.0", amd));
    EXPECT_THAT(platforms(0, 0), ElementsAre("rusticl ", amd));
}

TEST_F(Discovery, APlatformWithNoDevicesSaysWhy) {
    const TempDir dir;
    const auto folder = dir.write("file", "") / "cache";
    const ScopedVariable cache("POCL_CACHE_DIR", folder.c_str());
    const auto found =
        discover({{.lists_device = false}, {.platform = "rusticl", .lists_device = false}});
    EXPECT_THAT(found.skipped.at(0), skipped_for(folder.string(), "cannot be written"));
    EXPECT_THAT(found.skipped.at(1), skipped_for("RUSTICL_ENABLE=radeonsi"));
}

TEST(IcdFiles, WhatIsWrongWithThemIsTold) {
    using detail::opencl::diagnose_icd_files;
    const TempDir dir;
    const ScopedVariable vendors("OCL_ICD_VENDORS", dir.path().c_str());
    const ScopedVariable libraries("OCL_ICD_FILENAMES", nullptr);
    EXPECT_THAT(diagnose_icd_files(false), ElementsAre(skipped_for("no .icd file", "apt install")));
    dir.write("a.icd", (dir.path() / "libabsent.so").string() + "\n");
    dir.write("b.icd", "");
    dir.write("c.icd", "libm.so.6\n");
    EXPECT_THAT(diagnose_icd_files(false),
                ElementsAre(skipped_for("cannot be loaded", "libabsent.so"),
                            skipped_for("names no library"), skipped_for("not an OpenCL driver")));
}

}  // namespace
}  // namespace yoke::test::discovery
