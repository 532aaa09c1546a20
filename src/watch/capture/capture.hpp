// A rank's state for the watch. Any thread may ask, while the others run on.
#pragma once

#include "watch/capture/rank_process.hpp"
#include "watch/schema/capture_scope.hpp"
#include "watch/track/tracker.hpp"

namespace exeunt::watch {

struct CaptureOptions {
    // Nothing rests on a running rank's messages and locks, so those are left out, unless it is
    // exiting: this is then the last that the others hear of it.
    bool exiting = false;
    int world_size = 0; // once the world model has started, and with it finalize's barrier
    bool has_session = false;
    bool several_nodes = false;
    CaptureScope scope = {};
};

// All but `rank` and `node`.
RankState capture_state(const CaptureOptions &options = {}, const Tracker &tracked = tracker,
                        const RankProcess &process = ThisProcess());

// Only the objects of the world model, and the limits on them.
RankState capture_world_objects();

} // namespace exeunt::watch
