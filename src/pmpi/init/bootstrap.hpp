// Starting the watch over the engine.
#pragma once

#include "pmpi/entry.hpp"

namespace exeunt::pmpi {

// Collective over `job`, whose ranks are those of MPI_COMM_WORLD.
void start_watch_over(MPI_Comm job);

} // namespace exeunt::pmpi
