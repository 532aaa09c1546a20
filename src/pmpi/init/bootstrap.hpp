// Starting the watch over the engine.
#pragma once

#include "pmpi/entry.hpp"

namespace exeunt::pmpi {

// Collective over `job`, whose ranks are those of MPI_COMM_WORLD.
void start_watch_over(MPI_Comm job);

// Whether its latest start succeeded. All ranks give the same answer.
bool watch_runs_on_all();

} // namespace exeunt::pmpi
