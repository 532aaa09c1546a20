// Launching through Open MPI's launchers: ORTE up to version 4, and PRRTE from version 5.
//
// Both have an MCA parameter for an exec agent (ORTE says "fork agent"): a command that the daemon
// on each node puts in front of every rank, also in spawned jobs. Ours does the injection.
#pragma once

#include "tools/launcher/text.hpp"

namespace exeunt::launcher {

bool launcher_is_open_mpi();

// Edits the launcher's `command`, from argv[0] on, and this process's environment, so that the
// ranks run on Exeunt.
void prepare_open_mpi(Words &command);

// A process that no launcher started starts a daemon of its own to spawn jobs. This sets our
// environment so that those jobs run on Exeunt too.
void prepare_open_mpi_singleton();

// The environment variable that names the exec agent to the launcher.
std::string exec_agent_variable();

} // namespace exeunt::launcher
