#include "io/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "files.hpp"
#include "support/temp_dir.hpp"

namespace yoke::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;

void replace(const fs::path& path, std::string_view text) {
    io::OutputFile file(path);
    file.write(text);
    file.commit();
}

TEST(OutputFile, TheOldFileStaysUntilTheCommit) {
    const TempDir folder;
    io::OutputFile file(folder.write("out", "old"));
    file.write("new");
    file.close();
    EXPECT_EQ(contents(file.path()), "old");
    file.commit();
    EXPECT_EQ(contents(file.path()), "new");
    EXPECT_THAT(names_in(folder.path()), ElementsAre("out"));
}

TEST(OutputFile, WithoutACommitNothingChanges) {
    const TempDir folder;
    const fs::path path = folder.write("out", "old");
    io::OutputFile(path).write("new");
    io::OutputFile::check_writable(folder.path() / "other");
    EXPECT_EQ(contents(path), "old");
    EXPECT_THAT(names_in(folder.path()), ElementsAre("out"));
}

// Uncommitted outputs are such paths on a file system that has no unnamed files.
TEST(TemporaryPath, IsRemovedByASignalThatEndsTheProcess) {
    const TempDir folder;
    const auto make_and_raise = [&] {
        (void)std::signal(SIGTERM, SIG_DFL);
        io::remove_temporary_paths_on_signals();
        const io::TemporaryPath outer(folder.path() / "new",
                                      [&] { fs::create_directory(folder.path() / "new"); });
        const io::TemporaryPath draft(outer.path() / "draft", [&] {
            (void)std::raise(SIGTERM);  // It waits until the file is on the list.
            folder.write("new/draft", "half");
        });
    };
    EXPECT_EXIT(make_and_raise(), testing::KilledBySignal(SIGTERM), "");
    EXPECT_THAT(names_in(folder.path()), ElementsAre());
}

TEST(OutputFile, LinksAndPermissionsSurvive) {
    const TempDir folder;
    const fs::path target = folder.write("target", "old");
    const fs::perms private_file = fs::perms::owner_read | fs::perms::owner_write;
    fs::permissions(target, private_file);
    fs::create_symlink("target", folder.path() / "link");
    replace(folder.path() / "link", "new");
    EXPECT_EQ(contents(target), "new");
    EXPECT_EQ(fs::status(target).permissions(), private_file);
}

TEST(OutputFile, APipeIsWrittenAndNotReplaced) {
    const TempDir folder;
    const fs::path pipe = folder.path() / "pipe";
    ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
    const int reader = open(pipe.c_str(), O_RDONLY | O_NONBLOCK);
    replace(pipe, "new");
    std::string received(3, ' ');
    EXPECT_EQ(read(reader, received.data(), received.size()), 3);
    close(reader);
    EXPECT_EQ(received, "new");
    EXPECT_TRUE(fs::is_fifo(pipe));
}

TEST(OutputFile, ImpossiblePathsAreRefusedWithTheReason) {
    const TempDir folder;
    const auto checking = [](const fs::path& path) -> std::function<void()> {
        return [path] { io::OutputFile::check_writable(path); };
    };
    EXPECT_THAT(checking(folder.path() / "absent/out"), IsRefusedWith("folder does not exist"));
    EXPECT_THAT(checking(folder.path()), IsRefusedWith("it is a folder"));
}

}  // namespace
}  // namespace yoke::test
