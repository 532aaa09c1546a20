// Turns the checking mode on in MPI_Init, and off in MPI_Finalize.
#pragma once

#include "check/call.hpp"

namespace exeunt::check {

// Collective over the job, once the watch has started. Returns whether the mode is on, which rank
// 0's setting decides.
bool start_mode();

} // namespace exeunt::check
