#include "program/binary_cache.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <iterator>
#include <set>
#include <thread>
#include <vector>

#include <gtest/gtest.h>

#include "support/temp_dir.hpp"

namespace yoke::detail {
namespace {

namespace fs = std::filesystem;

class BinaryCacheTest : public testing::Test {
protected:
    [[nodiscard]] std::string entry() const {
        std::ifstream stream(dir.path() / key, std::ios::binary);
        return {std::istreambuf_iterator<char>(stream), {}};
    }

    [[nodiscard]] std::ptrdiff_t file_count() const {
        return std::distance(fs::directory_iterator(dir.path()), {});
    }

    test::TempDir dir;
    BinaryCache cache{dir.path()};
    std::string key = BinaryCache::key({"device", "text"});
};

TEST_F(BinaryCacheTest, KeysDependOnEveryPartAndBoundary) {
    EXPECT_EQ(key, BinaryCache::key({"device", "text"}));
    const std::set keys{BinaryCache::key({"ab", "c"}), BinaryCache::key({"a", "bc"}),
                        BinaryCache::key({"c", "ab"}), BinaryCache::key({"abc"}),
                        BinaryCache::key({"abc", ""}), BinaryCache::key({})};
    EXPECT_EQ(keys.size(), 6);
}

TEST_F(BinaryCacheTest, LoadsWhatWasLastStored) {
    const BinaryCache nested(dir.path() / "new" / "folder");
    EXPECT_EQ(nested.load(key), std::nullopt);
    for (const std::string& contents : {std::string("a\0\r\n", 4), std::string()}) {
        ASSERT_TRUE(nested.store(key, contents));
        EXPECT_EQ(nested.load(key), contents);
    }
}

TEST_F(BinaryCacheTest, KeepsNothingWithoutAFolder) {
    const BinaryCache disabled{fs::path()};
    EXPECT_FALSE(disabled.store(key, "binary"));
    EXPECT_EQ(disabled.load(key), std::nullopt);
}

TEST_F(BinaryCacheTest, AnyTruncationOrChangedByteIsAMiss) {
    ASSERT_TRUE(cache.store(key, "binary"));
    const std::string good = entry();
    for (std::size_t index = 0; index < good.size(); ++index) {
        dir.write(key, good.substr(0, index));
        EXPECT_EQ(cache.load(key), std::nullopt) << index;
        std::string changed = good;
        ++changed[index];
        dir.write(key, changed);
        EXPECT_EQ(cache.load(key), std::nullopt) << index;
    }
}

TEST_F(BinaryCacheTest, AnEntryUnderAnotherKeyIsAMiss) {
    ASSERT_TRUE(cache.store(key, "binary"));
    dir.write("other", entry());
    EXPECT_EQ(cache.load("other"), std::nullopt);
}

TEST_F(BinaryCacheTest, ObstaclesAreMissesAndLeaveNoLitter) {
    fs::create_directory(dir.path() / key);
    EXPECT_FALSE(cache.store(key, "binary"));
    EXPECT_EQ(cache.load(key), std::nullopt);
    EXPECT_EQ(file_count(), 1);
    EXPECT_FALSE(BinaryCache(dir.write("file", "")).store(key, "binary"));
    EXPECT_FALSE(cache.store("a/b", "binary"));
}

TEST_F(BinaryCacheTest, AReadOnlyFolderStillLoads) {
    if (::geteuid() == 0) GTEST_SKIP() << "permissions do not bind root";
    ASSERT_TRUE(cache.store(key, "old"));
    fs::permissions(dir.path(), fs::perms::owner_write, fs::perm_options::remove);
    EXPECT_FALSE(cache.store(key, "new"));
    EXPECT_EQ(cache.load(key), "old");
    fs::permissions(dir.path(), fs::perms::owner_write, fs::perm_options::add);
}

TEST_F(BinaryCacheTest, AFullDiskKeepsTheOldEntry) {
    ASSERT_TRUE(cache.store(key, "old"));
    rlimit usual{};
    ASSERT_EQ(::getrlimit(RLIMIT_FSIZE, &usual), 0);
    const rlimit tight{100, usual.rlim_max};
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    ASSERT_EQ(::setrlimit(RLIMIT_FSIZE, &tight), 0);
    const bool stored = cache.store(key, std::string(1000, 'x'));
    ::setrlimit(RLIMIT_FSIZE, &usual);
    (void)std::signal(SIGXFSZ, handler);

    EXPECT_FALSE(stored);
    EXPECT_EQ(cache.load(key), "old");
    EXPECT_EQ(file_count(), 1);
}

TEST_F(BinaryCacheTest, TheEntriesThatWereUsedLongestAgoMakeRoom) {
    constexpr std::size_t bound = 1'000'000;
    const std::string contents(100'000, 'x');
    const auto key_of = [](int k) { return BinaryCache::key({std::to_string(k)}); };
    const auto long_ago = fs::file_time_type::clock::now() - std::chrono::hours(1000);
    const BinaryCache small(dir.path(), bound);
    for (int k = 0; k < 30; ++k) {
        ASSERT_TRUE(small.store(key_of(k), contents));
        fs::last_write_time(dir.path() / key_of(k), long_ago + std::chrono::hours(k));
        ASSERT_EQ(small.load(key_of(0)), contents) << k;
        ASSERT_LT(file_count() * contents.size(), bound);
    }
    // The first has been used all along, and eight more fit beside it.
    for (int k = 1; k < 30; ++k) EXPECT_EQ(fs::exists(dir.path() / key_of(k)), k >= 22) << k;
    EXPECT_FALSE(small.store(key, std::string(bound, 'x')));
}

TEST_F(BinaryCacheTest, ATrimTakesAbandonedDraftsAndNothingThatIsNotItsOwn) {
    ASSERT_TRUE(cache.store(key, std::string(200'000, 'x')));
    const std::string other = BinaryCache::key({"other"});
    const std::set<fs::path> foreign{
        dir.write("notes.txt", entry()), dir.write(other, std::string(900'000, 'y')),
        dir.write(other + ".bak", entry()), dir.write(other + ".tmp-mine00", "a user's")};
    const std::set<fs::path> stale{dir.path() / key, dir.write(key + ".tmp-aaaaaa", entry()),
                                   dir.write(key + ".tmp-bbbbbb", "")};
    for (const auto& file : fs::directory_iterator(dir.path()))
        fs::last_write_time(file, fs::file_time_type::clock::now() - std::chrono::hours(2));
    const fs::path in_progress = dir.write(key + ".tmp-cccccc", "yoke");

    ASSERT_TRUE(BinaryCache(dir.path(), 100'000).store(BinaryCache::key({"new"}), "binary"));
    for (const fs::path& file : foreign) EXPECT_TRUE(fs::exists(file)) << file;
    for (const fs::path& file : stale) EXPECT_FALSE(fs::exists(file)) << file;
    EXPECT_TRUE(fs::exists(in_progress));
}

TEST_F(BinaryCacheTest, RacingTrimsGiveOnlyHitsAndMisses) {
    std::vector<std::jthread> threads;
    for (const char letter : {'a', 'b', 'c'}) {
        threads.emplace_back([&, letter] {
            const BinaryCache own(dir.path(), 200'000);
            for (std::size_t round = 0; round < 40; ++round) {
                const std::string contents(round % 10, letter);
                EXPECT_TRUE(own.store(BinaryCache::key({contents}), contents));
                EXPECT_EQ(own.load(BinaryCache::key({contents})).value_or(contents), contents);
            }
        });
    }
    threads.clear();
    EXPECT_LE(file_count(), 8);
}

TEST_F(BinaryCacheTest, RacingWritersNeverShowAPartialEntry) {
    const auto contents = [](char letter) { return std::string(letter * 1000UL, letter); };
    {
        std::vector<std::jthread> threads;
        for (const char letter : {'a', 'b', 'c', 'd'}) {
            threads.emplace_back([&, letter] {
                for (int round = 0; round < 30; ++round) {
                    EXPECT_TRUE(cache.store(key, contents(letter)));
                    const std::string loaded = cache.load(key).value_or("miss");
                    EXPECT_TRUE(loaded == contents(loaded.front()));
                }
            });
        }
    }
    EXPECT_EQ(file_count(), 1);
}

}  // namespace
}  // namespace yoke::detail
