// A message that a probe has matched is a leak until it is received (MPI-4.1, 3.8.2).
#pragma once

#include "pmpi/handles.hpp"
#include "watch/track/tracker.hpp"

namespace exeunt::pmpi {

// After the probe, whose result it returns. `flag` is null for one that blocks.
inline int note_matched(const Slot &slot, int error, const int *flag, const MPI_Message *message) {
    if (error == MPI_SUCCESS && (flag == nullptr || *flag != 0) && *message != MPI_MESSAGE_NO_PROC)
        watch::tracker.matched_messages.add(to_handle(*message), slot.site(), false);
    return error;
}

// Before the receive: after it, the engine may give the same handle to another thread.
inline void forget_matched(const MPI_Message *message) {
    if (message == nullptr) return;
    if (watch::Request *record = watch::tracker.matched_messages.claim(to_handle(*message)))
        watch::tracker.matched_messages.remove(*record);
}

} // namespace exeunt::pmpi
