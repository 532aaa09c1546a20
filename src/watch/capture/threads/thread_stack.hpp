// The stack of a thread that is not blocked in MPI. Only the rank's responder thread asks.
#pragma once

#include "report/thread_stack.hpp"

#include <vector>

namespace exeunt::watch {

// Of another thread of this process. A sleeping thread is not touched, and a running one is paused
// in user code: see ThreadPause. It takes up to a second.
report::ThreadStack capture_stack(int tid);

// Those that show what the rank does outside MPI: that of the thread which calls MPI, and, if that
// one only waits for other threads, that of the busiest.
std::vector<report::ThreadStack> capture_stacks_outside_mpi();

// For a signal handler that keeps its thread until the process ends. From now on the thread's
// stack is the one that the signal interrupted. It is async-signal-safe.
void note_interrupted_thread(const void *context);

} // namespace exeunt::watch
