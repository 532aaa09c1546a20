#include "watch/schema/capture_scope.hpp"

#include <set>

namespace exeunt::watch {

CaptureScope CaptureScope::of_waits(const Snapshot &snapshot) {
    std::set<ObjectId> objects{world_id, finalize_barrier_id};
    std::set<ObjectId> messages_on;
    bool any_shared_line = false;
    for (const RankState &state : snapshot.commons()) {
        any_shared_line |= std::ranges::count(state.ledger, no_object, &LedgerLine::object) > 0;
        for (const Wait &wait : state.waits) {
            for (const Dependency &dependency : wait.dependencies) {
                objects.insert(dependency.object);
                if (dependency.kind == DependencyKind::collective) continue;
                // The lines that keys share have no object.
                messages_on.insert({dependency.object, no_object});
            }
        }
    }
    return {false,
            {objects.begin(), objects.end()},
            {messages_on.begin(), messages_on.end()},
            any_shared_line && !messages_on.empty()};
}

bool CaptureScope::covers(const CaptureScope &needed) const {
    return is_whole ||
           (!needed.is_whole && std::ranges::includes(objects, needed.objects) &&
            (has_all_messages ||
             (!needed.has_all_messages && std::ranges::includes(messages_on, needed.messages_on))));
}

void CaptureScope::narrow(RankState &state) const {
    if (is_whole) return;
    const auto is_outside = [&](const auto &messages) {
        return !has_all_messages && !std::ranges::binary_search(messages_on, messages.object);
    };
    std::erase_if(state.objects, [&](const ObjectState &object) {
        return !std::ranges::binary_search(objects, object.id);
    });
    std::erase_if(state.ledger, is_outside);
    std::erase_if(state.posted, is_outside);
}

} // namespace exeunt::watch
