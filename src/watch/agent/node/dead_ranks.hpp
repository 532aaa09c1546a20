// Finding out that a rank of this node has died, and what it did last.
#pragma once

#include "watch/agent/node/node_shm.hpp"

namespace exeunt::watch::agent {

// Whether the rank has lost its threads, by death or by exec. It then counts as vanished.
bool has_vanished(RankShm &rank_shm);

// When the process began, which tells it from a later one with its id. Zero if it has ended.
std::uint64_t start_time_of(int pid);

// False where that cannot be known, as for a rank in another PID namespace with no pidfd here.
bool process_has_ended(NodeShm &shm, const RankShm &rank_shm);

// Leaves this process's modules where others can read them after its death.
void publish_modules(const NodeShm &shm, RankShm &own);

// Its last blocking calls have lines if this process has loaded the same files.
RankDetail describe_dead_rank(const NodeShm &shm, RankShm &rank_shm);

} // namespace exeunt::watch::agent
