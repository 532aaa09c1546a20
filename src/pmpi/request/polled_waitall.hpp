// MPI_Waitall does not show which of its requests hold it up, and a send may be complete though no
// receive matches it. So each request that may finish alone is first polled by itself.
#pragma once

#include "pmpi/entry.hpp"
#include "watch/track/tracker.hpp"

#include <span>

namespace exeunt::pmpi {

// `forward` is the engine's MPI_Waitall on `handles`, and `statuses` its argument. The program sees
// what that alone would do.
int wait_for_all_requests(Slot &slot, Forward forward, std::span<MPI_Request> handles,
                          MPI_Status *statuses);

} // namespace exeunt::pmpi
