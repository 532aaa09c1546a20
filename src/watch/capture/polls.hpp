// Reads the threads that do nothing but poll.
#pragma once

#include "watch/capture/rank_process.hpp"

namespace exeunt::watch {

struct Polling {
    std::vector<const Slot *> threads;
    // Of all those threads. The order is the same on ranks that run the same loop, and tests come
    // before probes, which often only look for an order to stop.
    std::vector<PolledSite> sites;
};

Polling read_polling(const std::vector<Slot *> &slots, const RankProcess &process);

} // namespace exeunt::watch
