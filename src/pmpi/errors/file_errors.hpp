// MPICH has no function through which a file's fatal handler runs, as it has for other objects, and
// it crashes where that handler is MPI_FILE_NULL's. So the handler is taken off for the time of the
// call, and run after the report.
#pragma once

#include "pmpi/handles.hpp"

namespace exeunt::pmpi {

// Defined beside each engine's hook.
extern const bool hook_sees_file_errors;

// Whether the program has given a fatal handler to any file.
inline constinit Relaxed<bool> has_fatal_file_handler{false};

// `object` may be null, or of another kind.
int call_on_file(Forward forward, const Object *object);

// For MPI_File_open, whose errors are raised on MPI_FILE_NULL.
int call_to_open(Forward forward, const MPI_File *opened);

} // namespace exeunt::pmpi
