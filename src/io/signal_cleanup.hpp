#pragma once

#include <filesystem>
#include <functional>

namespace yoke::io {

/// Has each signal that would end the process first remove its TemporaryPaths. Signals that are
/// ignored stay so. It is for a program's main(), since a library must leave handlers alone.
void remove_temporary_paths_on_signals();

/// Drops the next such signal. Call it before the last outputs are put in place, so that a command
/// either ends by a signal with its old outputs, or succeeds with all its new ones.
void finish_despite_a_signal();

/// A file or an empty folder that is removed when this ends, or when a signal ends the process.
/// Any thread may have one.
class TemporaryPath {
public:
    /// Calls `make`, which makes it or throws. No signal acts in between.
    TemporaryPath(std::filesystem::path path, const std::function<void()>& make);
    TemporaryPath(const TemporaryPath&) = delete;
    TemporaryPath& operator=(const TemporaryPath&) = delete;
    ~TemporaryPath();

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }

    /// The latest first, so that a folder comes after what it holds. It is safe in a handler.
    static void remove_all();

private:
    void remove() const;

    const std::filesystem::path path_;
    TemporaryPath* earlier_ = nullptr;
};

}  // namespace yoke::io
