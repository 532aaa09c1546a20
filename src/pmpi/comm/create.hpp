// Calls that make a communicator, window or file, and give it an id that all members share.
#pragma once

#include "pmpi/handles.hpp"

namespace exeunt::pmpi {

// With a `request`, it is MPI_Comm_idup.
int dup_comm(Slot &slot, Forward forward, Object *parent, MPI_Comm *copy, MPI_Request *request);

// Collective over all of `parent`.
int split_comm(Slot &slot, Forward forward, Object *parent, const MPI_Comm *child);
// Likewise for a graph topology, whose memory is unbounded and so is never quarantined.
int make_graph_comm(Slot &slot, Forward forward, Object *parent, const MPI_Comm *child);
int make_window(Slot &slot, Forward forward, Object *comm, const MPI_Win *window);
int open_file(Slot &slot, Forward forward, Object *comm, const char *path, const MPI_File *file);

// Makes a communicator with the ranks of another job. `parent` may be null.
int make_foreign_comm(Slot &slot, Forward forward, Object *parent, const MPI_Comm *child);
int expose_parent(Slot &slot, Forward forward, const MPI_Comm *parent);
void record_foreign(Slot &slot, Kind kind, Handle handle, InstanceId instance);

// What follows is shared with the calls that have no parent in common.

// Fills in all of the membership but the id. `distinction` tells it from the other communicators
// that the call made.
objects::Membership membership_of(MPI_Comm comm, InstanceId instance, std::uint64_t &distinction);

Object &record_comm(Slot &slot, MPI_Comm comm, InstanceId instance,
                    const objects::Membership &membership, const Object *parent);

// Whether the engine might run out of context ids, so that freed communicators are not held.
bool is_crowded();

// Runs a call that needs one of the engine's context ids, and explains if there are none left.
int with_context_id(Slot &slot, Forward forward, const Object *parent, Kind kind,
                    const void *child);

} // namespace exeunt::pmpi
