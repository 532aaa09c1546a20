// Programs that were not built for the engine, and came to Exeunt through a preload.
#pragma once

namespace exeunt::engine {

// Ends the process with an explanation if it has loaded an MPI, but not the engine. Its handles
// and constants would mean nothing here. Call it before loading the engine.
void refuse_other_mpi();

// Serial builds of many codes define MPI's functions themselves. This finds the definition that the
// call returning there would have reached without us, and is null if the engine is in the process.
// `symbol` must last.
[[gnu::cold]] void *programs_own_definition(const char *symbol, const void *return_address);

// A rank's children are not ranks, so they do not inherit the preload. Call it in a rank.
void keep_core_from_children();

} // namespace exeunt::engine
