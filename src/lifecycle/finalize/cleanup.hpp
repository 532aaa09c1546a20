// Freeing objects on the program's behalf, in an order that all their members agree on.
// An int result is zero, or the first error code of a callback.
#pragma once

#include "lifecycle/engine_ops.hpp"
#include "lifecycle/releases.hpp"
#include "watch/track/slot.hpp"

namespace exeunt::lifecycle {

// Keeps the first error.
inline void note_error(int &first, int error) {
    if (first == 0) first = error;
}

// Every callback runs, whatever the others return.
int run_delete_callbacks(watch::Slot &slot, objects::Object &object);

// For windows, then datatypes, newest first, until callbacks leave no attribute behind.
int run_leftover_callbacks(watch::Slot &slot, bool world_windows, bool datatypes);

struct Agreed {
    objects::Reference object;
    bool needs_fence = false; // some member has an operation that no fence has completed
};

// Collective. Those of `offered` that all their members have offered: files, then windows, then
// communicators, each by id. One order for all ranks cannot deadlock, however groups overlap.
std::vector<Agreed> agree(Members &members, const std::vector<objects::Object *> &offered);

// A window in an epoch that only the program can close cannot be freed.
bool can_be_freed(const objects::Object &object);

// Frees the object, with every reference that the program holds. It runs no callback.
void free_and_retire(EngineOps &ops, const Agreed &agreed, objects::Life life, Site site);

// Whether a request may yet hand the datatype to a user-defined operator (MPI-4.1, 6.9.5).
bool is_in_reduction(const objects::Object &type);

// Local: frees the released datatypes.
int collect_datatypes(watch::Slot &slot, EngineOps &ops);

// Collective: also frees the communicators, windows and files that all members have released.
int collect(watch::Slot &slot, EngineOps &ops, Members &members);

// Tells the program of released windows that are gone. With `all`, the engine itself is gone.
void reclaim_memory(watch::Slot &slot, bool all);

} // namespace exeunt::lifecycle
