// Calls that make a communicator without being collective over a common parent. The members
// agree on its id with one small reduction.
#pragma once

#include "pmpi/handles.hpp"

namespace exeunt::pmpi {

std::uint64_t hash_of_tag(const char *tag);

// `parent` is null for a session's group.
int make_comm_of_group(Slot &slot, Forward forward, Object *parent, MPI_Group group,
                       std::uint64_t tag, const MPI_Comm *child);
int make_intercomm(Slot &slot, Forward forward, Object *local, int leader, MPI_Comm bridge,
                   int remote_leader, int tag, const MPI_Comm *child);
int make_intercomm_of_groups(Slot &slot, Forward forward, MPI_Group local, std::uint64_t tag,
                             const MPI_Comm *child);

} // namespace exeunt::pmpi
