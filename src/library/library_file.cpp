#include "library/library_file.hpp"

#include <algorithm>
#include <utility>

#include <yoke/error.hpp>

#include "library/contents.hpp"
#include "prepare/kernel_state.hpp"
#include "program/source.hpp"
#include "runtime/core.hpp"
#include "support/internals.hpp"

namespace yoke::detail {

LibraryFile::LibraryFile(std::shared_ptr<Core> core, LibraryText text, const BuildOptions& options)
    : core_(std::move(core)), text_(std::move(text)), error_(text_.error) {
    try {
        if (error_.empty()) source_ = source_from_named_text(text_.bytes, text_.path, options);
    } catch (const BuildError& error) {
        error_ = error.what();
    }
    scan_ = Scan(source_.text);
    scanned_ = scanned_contents(source_, scan_);
}

const std::vector<KernelInfo>& LibraryFile::offered() {
    return is_plain() ? scanned_ : contents().kernels;
}

bool LibraryFile::offers(std::string_view name) {
    return scan_.may_define(name) && std::ranges::count(offered(), name, &KernelInfo::name) > 0;
}

const LibraryFile::Contents& LibraryFile::contents() {
    const std::lock_guard lock(mutex_);
    if (contents_) return *contents_;
    try {
        if (error_.empty())
            return contents_.emplace(Contents{read_contents(*core_, source_, scan_), {}});
    } catch (const BuildError& error) {
        error_ = error.what();
    }
    return contents_.emplace(Contents{scanned_, error_});
}

std::string LibraryFile::why_kernels_are_unknown() {
    const bool is_unread = source_.text.empty();
    return is_unread || !is_plain() ? contents().error : std::string();
}

Program LibraryFile::program() {
    const std::lock_guard lock(mutex_);
    if (program_) return *program_;
    if (!error_.empty()) throw BuildError(error_);
    try {
        return program_.emplace(Internals::program(
            core_, std::make_shared<ProgramState>(source_, core_->backends, core_->compiler,
                                                  core_->analyser_client)));
    } catch (const BuildError& error) {
        error_ = error.what();
        throw;
    }
}

}  // namespace yoke::detail
