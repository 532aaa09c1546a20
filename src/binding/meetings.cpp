#include "binding/meetings.hpp"

#include "base/scope.hpp"
#include "binding/collectives.hpp"
#include "binding/messages.hpp"
#include "binding/sessions.hpp"
#include "binding/teams.hpp"
#include "lifecycle/job.hpp"

#include <algorithm>

namespace exeunt::binding {
namespace {

bool all_in_job(const std::vector<int> &ranks) {
    return std::ranges::count(ranks, not_in_job) == 0;
}

// Empty for a group that the engine will refuse.
std::vector<int> members_of(MPI_Group group, Model model) {
    const Object *record = find<Kind::group>(group);
    return record == nullptr || !record->is_live() ? std::vector<int>() : world_ranks(model, group);
}

// Nobody can leave the reduction that follows while this rank is still here. So a member that
// is not in the same meeting has yet to come.
int meet(Slot &call, Forward forward, std::vector<int> members, std::uint64_t tag) {
    if (!all_in_job(members)) return wait_on_unknown(call, forward);
    std::ranges::sort(members);
    std::uint64_t key = tag;
    for (const int member : members) key = mix(key, member);
    std::erase(members, lifecycle::job().rank.get());
    call.set_peers(std::move(members));
    call.step.set({.kind = NeedKind::meeting}, key);
    return block(call, forward, watch::Waiting::each_peer);
}

// Sets the id, and whether every member has the communicator in its world model.
void agree_on_id(Slot &call, MPI_Comm comm, Model model, registry::Membership &membership) {
    static std::atomic<std::uint32_t> proposals{0};
    using Words = std::array<std::uint64_t, 2>;
    const Words own = {std::uint64_t(lifecycle::job().rank.get()) << 32 | ++proposals,
                       model == registry::world_model ? 0U : 1U};
    Words highest{};
    Words own_groups{};
    wait_on_engine(
        call,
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

bool is_wholly_in_job(MPI_Comm comm, Model model) {
    int inter = 0;
    api.Comm_test_inter(comm, &inter);
    return all_in_job(world_ranks(model, GroupOf(comm, GroupOf::Side::local).get())) &&
           (inter == 0 ||
            all_in_job(world_ranks(model, GroupOf(comm, GroupOf::Side::remote).get())));
}

void record_met(Slot &call, MPI_Comm child, Model model, const Object *parent) {
    if (child == MPI_COMM_NULL) return;
    // Processes of another job may not run on Exeunt, so they are sent nothing. Nor are
    // those that may fail at any moment, which would leave only some members with an id.
    if (engine::tolerates_faults() || !is_wholly_in_job(child, model))
        return record_foreign(call, Kind::comm, to_handle(child), model);
    std::uint64_t distinction = 0;
    registry::Membership membership = membership_of(child, model, distinction);
    agree_on_id(call, child, model, membership);
    record_comm(call, child, model, membership, parent);
    if (parent == nullptr && membership.side == 0 && membership.size == lifecycle::job().ranks)
        watch_sessions_over(child);
}

// A leader waits for its own group, and for the other leader to come. With a member in another job
// no reduction holds that one back afterwards, so the leaders' arrivals are counted like messages.
int lead_intercomm(Slot &call, Forward forward, Object &local, MPI_Comm bridge, int remote_leader,
                   int tag) {
    const Object *link = find<Kind::comm>(bridge);
    if (is_gone(link))
        if (const int error = refuse_stale(call, *link, &local)) return error;
    Team &team = *local.team;
    if (!team.foreign) enter(call, team, {}, {}, watch::any_rank, call.step);
    if (is_gone(link) || !is_peer(link, remote_leader))
        return or_distrust(team, [&] { return wait_on_unknown(call, forward); });

    const int other = world_rank(*link, remote_leader);
    const std::uint64_t key = mix(link->team->id, tag);
    call.partner = other;
    call.meeting = key;
    ledger.count_sent(key, other, watch::leader_tag);
    const ScopeExit count(
        [&] { watch::Ledger::count_received(ledger.line(key, other, watch::leader_tag)); });
    return or_distrust(team, [&] {
        return team.foreign ? wait_on_unknown(call, forward)
                            : block(call, forward, watch::Waiting::as_leader);
    });
}

Model model_of_group(MPI_Group group) {
    const Model model = model_of(Kind::group, to_handle(group));
    return model == registry::no_model ? registry::world_model : model;
}

} // namespace

std::uint64_t hash_of_tag(const char *tag) {
    return tag == nullptr ? 0 : hash_text(tag);
}

int make_comm_of_group(Slot &call, Forward forward, Object *parent, MPI_Group group,
                       std::uint64_t tag, const MPI_Comm *child) {
    const Model model = parent != nullptr ? parent->model : model_of_group(group);
    const auto create = [&] {
        std::vector<int> members = members_of(group, model);
        if (std::ranges::count(members, lifecycle::job().rank.get()) == 0) return forward();
        return meet(call, forward, std::move(members), tag);
    };
    if (const int error = parent == nullptr
                              ? while_session_connects(create)
                              : with_context_id(call, create, parent, Kind::comm, child))
        return error;
    record_met(call, *child, model, parent);
    return MPI_SUCCESS;
}

int make_intercomm(Slot &call, Forward forward, Object *local, int leader, MPI_Comm bridge,
                   int remote_leader, int tag, const MPI_Comm *child) {
    const auto create = [&] {
        if (local != nullptr && local->team->rank == leader)
            return lead_intercomm(call, forward, *local, bridge, remote_leader, tag);
        if (!is_peer(local, leader)) return wait_on_unknown(call, forward);
        call.partner = world_rank(*local, leader);
        return block_in_collective(call, forward, local, {}, watch::Waiting::with_leader);
    };
    if (const int error = with_context_id(call, create, local, Kind::comm, child)) return error;
    record_met(call, *child, local == nullptr ? registry::world_model : local->model, local);
    return MPI_SUCCESS;
}

int make_intercomm_of_groups(Slot &call, Forward forward, MPI_Group local, std::uint64_t tag,
                             const MPI_Comm *child) {
    // Only the leader need be given the remote group, so only the local one is waited for.
    const Model model = model_of_group(local);
    if (const int error = while_session_connects(
            [&] { return meet(call, forward, members_of(local, model), tag); }))
        return error;
    record_met(call, *child, model, nullptr);
    return MPI_SUCCESS;
}

} // namespace exeunt::binding
