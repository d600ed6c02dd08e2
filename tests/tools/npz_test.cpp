#include "io/npz.hpp"

#include "files.hpp"
#include "support/temp_dir.hpp"

namespace yoke::test {
namespace {

#ifdef YOKE_HAS_ZIP
std::function<void()> opening_array(const std::filesystem::path& path,
                                    const std::optional<std::string>& key = {}) {
    return [=] { return io::open_npz(path, key); };
}

TEST(Npz, AKeyChoosesAnArrayAndASingleOneNeedsNone) {
    EXPECT_EQ(read_as<float>(io::open_npz(reference("two.npz"), "ramp")), ramp<float>(24));
    EXPECT_EQ(read_as<int>(io::open_npz(reference("two.npz"), "labels.npy")), ramp<int>(3, -1));
    EXPECT_EQ(read_as<float>(io::open_npz(reference("one.npz"))), ramp<float>(24));
    EXPECT_THAT(io::open_npz(reference("one.npz")).layout().shape, testing::ElementsAre(2, 3, 4));
}

TEST(Npz, AWrongOrMissingKeyIsAnsweredWithTheKeys) {
    EXPECT_THAT(opening_array(reference("two.npz"), "rmap"),
                IsRefusedWith("no array 'rmap'; it has ramp, labels"));
    EXPECT_THAT(opening_array(reference("two.npz")), IsRefusedWith("one of ramp, labels"));
}

TEST(Npz, AWrongSizeIsRefusedBeforeInflating) {
    const TempDir folder;
    const std::string whole = contents(reference("one.npz"));
    const auto claiming = [&](const std::string& size) {
        constexpr std::size_t size_in_directory = 24;
        const std::size_t at = whole.rfind("PK\1\2") + size_in_directory;
        return folder.write("a.npz", std::string(whole).replace(at, size.size(), size));
    };
    EXPECT_THAT(opening_array(claiming("\x7F\x7F\x7F\x7F")), IsRefusedWith("claims 2139062143"));
    EXPECT_THAT(opening_array(claiming("\x01\x02")), IsRefusedWith("announces 192 bytes"));
    EXPECT_THAT(opening_array(folder.write("b.npz", whole.substr(0, whole.size() - 30))),
                IsRefusedWith("truncated"));
    EXPECT_THAT(opening_array(reference("ramp.npy")), IsRefusedWith("not an .npz"));
}

TEST(Npz, ChangedDataFailsItsChecksum) {
    const TempDir folder;
    std::string changed = contents(reference("two.npz"));
    changed[changed.find("NUMPY") + 150] ^= 1;
    EXPECT_THAT([&] { read_as<float>(io::open_npz(folder.write("a.npz", changed), "ramp")); },
                IsRefusedWith("CRC"));
}
#else
TEST(Npz, ABuildWithoutLibzipSaysWhatToInstall) {
    EXPECT_THAT([] { return io::open_npz(reference("one.npz")); }, IsRefusedWith("libzip-dev"));
}
#endif

}  // namespace
}  // namespace yoke::test
