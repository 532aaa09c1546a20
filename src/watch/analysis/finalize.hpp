// What a snapshot says of a rank's place in MPI_Finalize.
#pragma once

#include "watch/schema/rank_state.hpp"

namespace exeunt::watch::analysis {

// It waits in finalize's barrier, past its callbacks, and none of its threads may call MPI any more
// (MPI-4.1, 11.6.2). So it takes no step until every rank has come there.
bool is_finalizing(const RankState &rank);

// It has yet to enter that barrier, and waits on nothing that a later session could serve.
bool keeps_finalize_waiting(const RankState &rank);

// By another thread. A request for a collective cannot be (MPI-4.1, 6.12).
bool can_be_cancelled(const Wait &wait, const Dependency &dependency);

} // namespace exeunt::watch::analysis
