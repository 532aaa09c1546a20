// The end of an instance of MPI: the world model, or one session.
#pragma once

#include "lifecycle/engine_ops.hpp"
#include "lifecycle/finalize/leftovers.hpp"
#include "watch/track/slot.hpp"

namespace exeunt::lifecycle {

// Whether no other instance is open. Objects that belong to no instance end with the last one.
bool is_last_instance();

bool leaks_are_asked_for();

// Reports the objects that `instance` leaks, if the settings ask for that.
void note_leaks_of(objects::InstanceId instance, Site site, Notices &notices);

// Frees the datatypes, operators, groups and error handlers that end with `instance`.
void free_local_leftovers(EngineOps &ops, objects::InstanceId instance, Site site);

// Closes `instance`, calls `end_engine`, and retires whatever was left to the engine.
int close_instance(watch::Slot &slot, EngineOps &ops, objects::InstanceId instance,
                   const std::function<int()> &end_engine);

// All of MPI_Session_finalize. Ranks may end their sessions in different orders, so
// leftover windows and files are left to the engine.
int end_session(watch::Slot &slot, EngineOps &ops, objects::InstanceId instance,
                const std::function<int()> &end_engine);

} // namespace exeunt::lifecycle
