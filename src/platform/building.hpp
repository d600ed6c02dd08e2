#pragma once

// From what a client gives to the core's programs.

#include <functional>
#include <memory>
#include <string>

#include "platform/program_record.hpp"
#include "program/source.hpp"
#include "runtime/background_program.hpp"

namespace yoke::detail::platform {

/// Calls `attempt` with the unit of a client's source and options, and gives the unit that it did
/// not throw BuildError for. What is past yoke's limits goes to the driver as it was given.
[[nodiscard]] ProgramRecord::Unit make_unit(
    const std::string& source, const std::string& options, const Headers& headers,
    const std::function<void(const ProgramRecord::Unit&)>& attempt);

// These use the lead, and throw BuildError with its log.

void compile_unit(const ProgramRecord::Unit& unit);
[[nodiscard]] std::shared_ptr<BackgroundProgram> build_record(const ProgramRecord& record);

}  // namespace yoke::detail::platform
