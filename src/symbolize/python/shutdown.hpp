// What a Python program would lose at its end: its exception, and its buffered output.
#pragma once

#include "symbolize/frame.hpp"

#include <span>

namespace exeunt::symbolize::python {

// Asks the interpreter to call back when it next can, on its main thread. That adds an atexit
// handler, since the interpreter has gone by the time that mpi4py calls MPI_Finalize.
void prepare_for_shutdown();

// The one that the thread is handling, or that has ended the script. `frames` are the thread's.
Exception exception_of(int thread_id, std::span<const SourceFrame> frames);

// Writes out what sys.stdout and sys.stderr hold back, once. Python does not learn of it, so this
// is only for a process that is about to be ended.
void write_buffered_output();

} // namespace exeunt::symbolize::python
