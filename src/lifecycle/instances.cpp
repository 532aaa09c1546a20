#include "lifecycle/instances.hpp"

#include "lifecycle/finalize/cleanup.hpp"
#include "lifecycle/state.hpp"
#include "lifecycle/suppress.hpp"
#include "lifecycle/watching.hpp"
#include "objects/registry.hpp"
#include "objects/shared_requests.hpp"
#include "util/job.hpp"
#include "util/settings.hpp"
#include "watch/track/tracker.hpp"

namespace exeunt::lifecycle {
namespace {

using objects::InstanceId;
using objects::Life;
using objects::Object;
using objects::registry;

bool ends_with(InstanceId owner, InstanceId ending, bool last) {
    return owner == ending || (last && owner != objects::timeless);
}

void retire_the_rest(InstanceId instance, bool last, Site site) {
    // A session ends on one rank alone, so peers may still use its windows. Those stay listed, or
    // the program would be told that their memory is free.
    const bool peers_are_done = last || instance == objects::world_instance;
    for (std::size_t kind = 0; kind < kind_count; kind++) {
        if (static_cast<Kind>(kind) == Kind::window && !peers_are_done) continue;
        for (const objects::Reference &reference : registry.newest_first(static_cast<Kind>(kind)))
            if (Object *object = reference.get();
                object && ends_with(object->instance, instance, last))
                registry.retire(*object, Life::finalized, site);
    }
    if (!last) return;
    for (const auto &unfreed : attr::keyvals.unfreed())
        attr::keyvals.free(attr::keyvals.at(unfreed.number), site);
    watch::tracker.requests.clear();
    if (objects::counts_shared_requests) objects::SharedRequests::of_process().clear();
    watch::tracker.matched_messages.clear();
}

} // namespace

bool is_last_instance() {
    return state.sessions() + (state.world_is_open() ? 1 : 0) == 1;
}

bool leaks_are_asked_for() {
    return settings().report_leaks || settings().strict;
}

void note_leaks_of(InstanceId instance, Site site, Notices &notices) {
    if (!leaks_are_asked_for()) return;
    const bool last = is_last_instance();
    const auto ending = [&](InstanceId owner) { return ends_with(owner, instance, last); };
    std::vector<objects::LeakGroup> leaks = objects::all_leak_groups(ending);
    if (any_leak_is_unsuppressed(leaks)) job().had_warning = true;
    // An info may yet be freed, so it is listed on request but fails nothing until the exit.
    if (last && settings().report_leaks)
        leaks = objects::all_leak_groups(
            [&](InstanceId owner) { return ending(owner) || owner == objects::timeless; });
    note_leaks(std::move(leaks), site, notices);
    note_hidden(notices);
}

void free_local_leftovers(EngineOps &ops, InstanceId instance, Site site) {
    for (const Kind kind : {Kind::datatype, Kind::op, Kind::group, Kind::info, Kind::errhandler}) {
        // Listed first, so that nothing from a session which starts meanwhile is among them.
        const std::vector<objects::Reference> living = registry.newest_first(kind);
        const bool last = is_last_instance();
        for (const objects::Reference &reference : living) {
            const Object *object = reference.get();
            if (object == nullptr || object->predefined) continue;
            if (object->instance == instance || (last && object->instance == objects::no_instance))
                free_and_retire(ops, {reference}, Life::finalized, site);
        }
    }
}

int close_instance(watch::Slot &slot, EngineOps &ops, InstanceId instance,
                   const std::function<int()> &end_engine) {
    ops.free_quarantined_handles();
    std::unique_lock guard(job().instance_lock);
    const bool last = is_last_instance();
    job().ended.set(slot.site());
    if (last) stop_watching();
    if (instance == objects::world_instance)
        state.close_world();
    else
        state.close_session();
    const int error = end_engine();
    if (error != 0 && instance != objects::world_instance) {
        state.open_session(); // the engine refused, so the program may try again
        return error;
    }
    retire_the_rest(instance, last, slot.site());
    guard.unlock();
    reclaim_memory(slot, last);
    return error;
}

int end_session(watch::Slot &slot, EngineOps &ops, InstanceId instance,
                const std::function<int()> &end_engine) {
    int error = collect_datatypes(slot, ops);
    if (settings().cleanup && is_last_instance())
        note_error(error, run_leftover_callbacks(slot, false, true));
    Notices notices;
    note_leaks_of(instance, slot.site(), notices);
    for (const report::Notice &notice : notices) report::publish(notice);
    if (settings().cleanup) free_local_leftovers(ops, instance, slot.site());
    note_error(error, close_instance(slot, ops, instance, end_engine));
    return error;
}

} // namespace exeunt::lifecycle
