#include "pmpi/comm/group_collective.hpp"

#include "pmpi/coll/collectives.hpp"
#include "pmpi/comm/create.hpp"
#include "pmpi/init/sessions.hpp"
#include "pmpi/pt2pt/messages.hpp"
#include "util/job.hpp"
#include "util/scope.hpp"

#include <algorithm>

namespace exeunt::pmpi {
namespace {

bool all_in_job(const std::vector<int> &ranks) {
    return std::ranges::count(ranks, not_in_job) == 0;
}

// Empty for a group that the engine will refuse.
std::vector<int> members_of(MPI_Group group, InstanceId instance) {
    const Object *record = find<Kind::group>(group);
    return record == nullptr || !record->is_live() ? std::vector<int>()
                                                   : world_ranks(instance, group);
}

// Nobody can leave the reduction that follows while this rank is still here. So a member that
// is not in the same group collective has yet to come.
int enter_group_collective(Slot &slot, Forward forward, std::vector<int> members,
                           std::uint64_t tag) {
    if (!all_in_job(members)) return block_unmodelled(slot, forward, LimitReason::other_job);
    std::ranges::sort(members);
    std::uint64_t key = tag;
    for (const int member : members) key = mix(key, member);
    std::erase(members, job().rank.get());
    return block_in_group_collective(slot, forward, key, std::move(members));
}

// Sets the id, and whether every member has the communicator in its world model.
void agree_on_id(Slot &slot, MPI_Comm comm, InstanceId instance, objects::Membership &membership) {
    static std::atomic<std::uint32_t> proposals{0};
    using Words = std::array<std::uint64_t, 2>;
    const Words own = {std::uint64_t(job().rank.get()) << 32 | ++proposals,
                       instance == objects::world_instance ? 0U : 1U};
    Words highest{};
    Words own_groups{};
    wait_on_engine(
        slot,
        [&] {
            // On an intercommunicator a reduction gives the other group's result.
            api.Allreduce(own.data(), highest.data(), own.size(), MPI_UINT64_T, MPI_MAX, comm);
            return membership.side != 0 ? api.Allreduce(highest.data(), own_groups.data(),
                                                        own.size(), MPI_UINT64_T, MPI_MAX, comm)
                                        : MPI_SUCCESS;
        },
        nullptr);
    membership.id = mix(golden_ratio, std::max(highest[0], own_groups[0]));
    membership.has_session_member = (highest[1] | own_groups[1]) != 0;
}

bool is_wholly_in_job(MPI_Comm comm, InstanceId instance) {
    int inter = 0;
    api.Comm_test_inter(comm, &inter);
    return all_in_job(world_ranks(instance, GroupOf(comm, GroupOf::Side::local).get())) &&
           (inter == 0 ||
            all_in_job(world_ranks(instance, GroupOf(comm, GroupOf::Side::remote).get())));
}

void record_group_comm(Slot &slot, MPI_Comm child, InstanceId instance, const Object *parent) {
    if (child == MPI_COMM_NULL) return;
    // Processes of another job may not run on Exeunt, so they are sent nothing. Nor are
    // those that may fail at any moment, which would leave only some members with an id.
    if (engine::tolerates_faults() || !is_wholly_in_job(child, instance))
        return record_foreign(slot, Kind::comm, to_handle(child), instance);
    std::uint64_t distinction = 0;
    objects::Membership membership = membership_of(child, instance, distinction);
    agree_on_id(slot, child, instance, membership);
    record_comm(slot, child, instance, membership, parent);
    if (parent == nullptr && membership.side == 0 && membership.size == job().ranks)
        watch_sessions_over(child);
}

// A leader waits for its own group, and for the other leader to come. With a member in another job
// no reduction holds that one back afterwards, so the leaders' arrivals are counted like messages.
int lead_intercomm(Slot &slot, Forward forward, Object &local, MPI_Comm bridge, int remote_leader,
                   int tag) {
    const Object *link = find<Kind::comm>(bridge);
    if (is_gone(link))
        if (const int error = refuse_stale(slot, *link, &local)) return error;
    CommState &comm_state = *local.comm_state;
    if (!comm_state.foreign) prepare(slot, local, {}, {}).enter(slot, slot.wait);
    if (is_gone(link) || !is_peer(link, remote_leader))
        return as_collective(comm_state.log, [&] {
            return block_unmodelled(slot, forward, LimitReason::other_job);
        });

    const int other = world_rank(*link, remote_leader);
    const std::uint64_t key = mix(link->comm_state->id, tag);
    slot.partner = other;
    slot.group_collective = key;
    const Envelope arrival{key, other, watch::leader_tag};
    tracker.ledger.count_sent(arrival);
    const ScopeExit count([&] { tracker.ledger.count_received(arrival); });
    return as_collective(comm_state.log, [&] {
        return comm_state.foreign ? block_unmodelled(slot, forward, LimitReason::other_job)
                                  : block(slot, forward, watch::Waiting::as_leader);
    });
}

InstanceId instance_of_group(MPI_Group group) {
    const InstanceId instance = instance_of(Kind::group, to_handle(group));
    return instance == objects::no_instance ? objects::world_instance : instance;
}

} // namespace

std::uint64_t hash_of_tag(const char *tag) {
    return tag == nullptr ? 0 : hash_text(tag);
}

int make_comm_of_group(Slot &slot, Forward forward, Object *parent, MPI_Group group,
                       std::uint64_t tag, const MPI_Comm *child) {
    const InstanceId instance = parent != nullptr ? parent->instance : instance_of_group(group);
    const auto create = [&] {
        std::vector<int> members = members_of(group, instance);
        if (std::ranges::count(members, job().rank.get()) == 0) return forward();
        return enter_group_collective(slot, forward, std::move(members), tag);
    };
    if (const int error = parent == nullptr
                              ? while_session_connects(create)
                              : with_context_id(slot, create, parent, Kind::comm, child))
        return error;
    record_group_comm(slot, *child, instance, parent);
    return MPI_SUCCESS;
}

int make_intercomm(Slot &slot, Forward forward, Object *local, int leader, MPI_Comm bridge,
                   int remote_leader, int tag, const MPI_Comm *child) {
    const auto create = [&] {
        if (local != nullptr && local->comm_state->rank == leader)
            return lead_intercomm(slot, forward, *local, bridge, remote_leader, tag);
        if (!is_peer(local, leader)) return block_unmodelled(slot, forward, LimitReason::other_job);
        slot.partner = world_rank(*local, leader);
        return block_in_collective(slot, forward, local, {}, watch::Waiting::with_leader);
    };
    if (const int error = with_context_id(slot, create, local, Kind::comm, child)) return error;
    record_group_comm(slot, *child, local == nullptr ? objects::world_instance : local->instance,
                      local);
    return MPI_SUCCESS;
}

int make_intercomm_of_groups(Slot &slot, Forward forward, MPI_Group local, std::uint64_t tag,
                             const MPI_Comm *child) {
    // Only the leader need be given the remote group, so only the local one is waited for.
    const InstanceId instance = instance_of_group(local);
    if (const int error = while_session_connects([&] {
            return enter_group_collective(slot, forward, members_of(local, instance), tag);
        }))
        return error;
    record_group_comm(slot, *child, instance, nullptr);
    return MPI_SUCCESS;
}

} // namespace exeunt::pmpi
