// Ending this process once a hang has been reported, without losing what it has printed.
#pragma once

#include "watch/agent/service.hpp"

namespace exeunt::watch::agent {

// Writes out stdout and stderr, and gives the launcher a moment to read them. It never waits for
// a stream that another thread holds.
void flush_output();

// For the process that takes the snapshots: whether each rank of the last one can be told to exit.
void note_all_ranks_answer(bool all_answer);

// For the rank that made the report. The engine's abort sets the launcher's exit status. Under
// srun it would hide that status, so there the ranks exit by themselves if they all can.
[[noreturn]] void abort_job(WatchedRank &subject);

// For the other ranks: they wait for that abort, and exit by themselves if it does not come.
[[noreturn]] void await_end();

// For the agent: the same wait, in case its own rank is stuck in the abort. It takes the ranks
// of its node that are stopped with it.
[[noreturn]] void end_node(std::span<const int> pids);

} // namespace exeunt::watch::agent
