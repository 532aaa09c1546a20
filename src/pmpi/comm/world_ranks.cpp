#include "pmpi/comm/world_ranks.hpp"

#include "util/scope.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace exeunt::pmpi {
namespace {

struct Numberings {
    SpinLock lock;
    std::map<InstanceId, MPI_Group> worlds;
};

MPI_Group world_of(InstanceId instance) {
    auto &all = immortal<Numberings>();
    const std::lock_guard guard(all.lock);
    const auto found = all.worlds.find(instance);
    return found == all.worlds.end() ? MPI_GROUP_NULL : found->second;
}

std::vector<int> translate(InstanceId instance, MPI_Group group, const std::vector<int> &ranks) {
    std::vector<int> translated(ranks.size(), MPI_UNDEFINED);
    if (MPI_Group world = world_of(instance); world != MPI_GROUP_NULL && !ranks.empty())
        api.Group_translate_ranks(group, static_cast<int>(ranks.size()), ranks.data(), world,
                                  translated.data());
    std::ranges::replace(translated, MPI_UNDEFINED, not_in_job);
    return translated;
}

GroupOf peers_of(const Object &comm) {
    return {from_handle<MPI_Comm>(comm.handle),
            comm.comm_state->side == 0 ? GroupOf::Side::local : GroupOf::Side::remote};
}

} // namespace

void open_numbering(InstanceId instance, MPI_Group world) {
    auto &all = immortal<Numberings>();
    const std::lock_guard guard(all.lock);
    all.worlds[instance] = world;
}

void close_numbering(InstanceId instance) {
    MPI_Group world = world_of(instance);
    if (world != MPI_GROUP_NULL) api.Group_free(&world);
    auto &all = immortal<Numberings>();
    const std::lock_guard guard(all.lock);
    all.worlds.erase(instance);
}

std::vector<int> world_ranks(InstanceId instance, MPI_Group group, int count) {
    int size = 0;
    api.Group_size(group, &size);
    std::vector<int> ranks(std::min(size, count));
    std::iota(ranks.begin(), ranks.end(), 0);
    return translate(instance, group, ranks);
}

GroupOf::GroupOf(MPI_Comm comm, Side side) {
    (side == Side::local ? api.Comm_group : api.Comm_remote_group)(comm, &group_);
}

int learn_world_rank(const Object &comm, int peer) {
    const int rank = translate(comm.instance, peers_of(comm).get(), {peer})[0];
    comm.comm_state->peer_map->learn(peer, rank);
    return rank;
}

void learn_all_world_ranks(const Object &comm) {
    if (comm.comm_state->peer_map.use_count() <= 1) return;
    int peer = 0;
    for (const int rank : world_ranks(comm.instance, peers_of(comm).get()))
        comm.comm_state->peer_map->learn(peer++, rank);
}

} // namespace exeunt::pmpi
