// Writing from inside a user's process, where a failed write must do no harm.
#pragma once

#include "report/report.hpp"

#include <string_view>

namespace exeunt::report {

// In one write where the descriptor takes it. Gives up on a closed, broken or clogged stderr.
// If stderr has been redirected, the text also goes to the one that the job began with.
void write_to_stderr(std::string_view text) noexcept;

// A launcher that is told to abort drops what it has not yet read from our stdout and stderr, or
// not yet passed on. Gives up on one that does not read.
void let_launcher_read() noexcept;

// Saves the JSON under a new name that only the user can read, and makes the folder if need be.
// The file appears whole or not at all. Returns its path; throws std::system_error.
std::string save(const Report &report, const std::string &folder);

} // namespace exeunt::report
