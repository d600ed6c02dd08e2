#pragma once

#include <deque>
#include <filesystem>
#include <functional>
#include <ostream>
#include <string_view>
#include <vector>

#include <yoke/options.hpp>

#include "io/output_file.hpp"

namespace yoke::cli {

/// Throws UsageError if two of the paths lead to one file.
void check_outputs_differ(const std::vector<std::filesystem::path>& paths);

/// Ends a command: closes its files, prints its last text, and puts the files in place. A failure
/// to write, or a signal, leaves all the old files.
void commit_outputs(std::deque<io::OutputFile>& files, std::ostream& out, std::string_view text);

/// Runs a command with its trace, if it has one, going to a draft. The draft replaces the old trace
/// when the command has ended, even by an error.
void with_draft_trace(Options options, const std::function<void(const Options&)>& command);

}  // namespace yoke::cli
