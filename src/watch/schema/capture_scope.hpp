// How much a capture is to list. Most waits are healthy, and to show that takes only the objects
// and messages that they name. So the root's memory does not grow with the ranks' other objects.
#pragma once

#include "watch/schema/snapshot.hpp"

namespace exeunt::watch {

struct CaptureScope {
    bool is_whole = true;
    // Otherwise these, each in ascending order.
    std::vector<ObjectId> objects = {};
    std::vector<ObjectId> messages_on = {};
    // One end's shared line can be read only against all of the other end's lines.
    bool has_all_messages = false;

    // What a snapshot must list to judge the waits that this one shows.
    static CaptureScope of_waits(const Snapshot &snapshot);
    [[nodiscard]] bool covers(const CaptureScope &needed) const;

    // Drops what lies outside.
    void narrow(RankState &state) const;
};

} // namespace exeunt::watch
