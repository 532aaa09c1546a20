// This rank's state for the watch. Any thread may ask, while the others run on.
#pragma once

#include "watch/schema/snapshot.hpp"
#include "watch/track/collective_log.hpp"

namespace exeunt::watch {

// All but `rank` and `node`. Nothing rests on a running rank's messages and locks, so those are
// left out, unless it is `exiting`: this is then the last that the others hear of it.
// `finalize_log` is that of finalize's barrier, once the world model has started.
RankState capture_state(bool exiting = false, const CollectiveLog *finalize_log = nullptr);

// Only RankState::objects, and only those of the world model.
std::vector<ObjectState> capture_world_objects();

// Some call that the watch has no model of may have communicated, so no proof may rest on this
// rank being stuck.
void note_unmodelled_call();

} // namespace exeunt::watch
