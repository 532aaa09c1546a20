// The last error that the program was handed. Nothing is said of it, unless the rank then aborts,
// exits with a failure, or is named in a report of a hang.
#pragma once

#include "lifecycle/errors/failed_call.hpp"

namespace exeunt::lifecycle {

void remember_error(FailedCall failed);

// A copy.
std::optional<FailedCall> last_error();
// The same, if it is among its thread's last calls.
std::optional<FailedCall> recent_error();

// For another report's details. The first line starts with `whose`.
std::vector<std::string> earlier_error_lines(const FailedCall &failed, const std::string &whose);

// After finalize no sender can be asked. So if the error is among the rank's last calls, as when
// an exception ends a Python program, the sender is asked before it.
void inquire_before_finalize();

// The process is exiting with a status other than 0.
void report_last_error(int status);

} // namespace exeunt::lifecycle
