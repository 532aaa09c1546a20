// The watch numbers processes as MPI_COMM_WORLD does, or a session's mpi://WORLD.
#pragma once

#include "pmpi/handles.hpp"

namespace exeunt::pmpi {

constexpr int not_in_job = -2;

// Keeps an instance's group of all ranks, to translate ranks with, and takes ownership of it.
void open_numbering(InstanceId instance, MPI_Group world);
void close_numbering(InstanceId instance);

// Of the first `count` members of a group; not_in_job for those of another job.
std::vector<int> world_ranks(InstanceId instance, MPI_Group group, int count = INT32_MAX);

// A group of a communicator, for the time of a call.
class GroupOf {
public:
    enum class Side : std::uint8_t { local, remote };

    GroupOf(MPI_Comm comm, Side side);
    ~GroupOf() { api.Group_free(&group_); }
    GroupOf(const GroupOf &) = delete;
    GroupOf &operator=(const GroupOf &) = delete;

    [[nodiscard]] MPI_Group get() const { return group_; }

private:
    MPI_Group group_ = MPI_GROUP_NULL;
};

[[gnu::cold]] int learn_world_rank(const Object &comm, int peer);

// In these two, `peer` is below comm.comm_state->peers.
inline int known_world_rank(const Object &comm, int peer) {
    const objects::PeerMap *map = comm.comm_state->peer_map.get();
    if (map == nullptr) [[likely]]
        return peer;
    return map->world_rank(peer);
}

inline int world_rank(const Object &comm, int peer) {
    const int known = known_world_rank(comm, peer);
    return known != objects::PeerMap::unknown ? known : learn_world_rank(comm, peer);
}

inline bool is_peer(const Object *comm, int rank) {
    return comm != nullptr &&
           static_cast<unsigned>(rank) < static_cast<unsigned>(comm->comm_state->peers);
}

// Before a communicator is freed, for receives from any source that outlive it.
void learn_all_world_ranks(const Object &comm);

} // namespace exeunt::pmpi
