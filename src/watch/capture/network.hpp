// What the kernel shows of this process's traffic with other nodes. The rank's responder asks.
#pragma once

#include "util/process/modules.hpp"
#include "watch/schema/rank_state.hpp"

namespace exeunt::watch {

NetworkUse network_use(const Modules &modules);

// The sockets in that epoll set carry the agents' messages, and are left out. -1 for none.
void set_channel_events(int descriptor);

} // namespace exeunt::watch
