#include "pmpi/comm/create.hpp"

#include "lifecycle/finalize/cleanup.hpp"
#include "objects/epochs.hpp"
#include "pmpi/attr/attributes.hpp"
#include "pmpi/coll/collectives.hpp"
#include "pmpi/errors/errors.hpp"
#include "pmpi/errors/file_errors.hpp"
#include "pmpi/init/engine_ops.hpp"
#include "pmpi/rma/win_free.hpp"

#include <cstring>

namespace exeunt::pmpi {
namespace {

using objects::Membership;

constexpr std::size_t longest_path_kept = 256;

constexpr Membership foreign_membership{.foreign = true};

WaitTraits all_of(const Object *comm) {
    return {.sync = barrier(comm).sync};
}

int create_collectively(Slot &slot, Forward forward, Object *parent, Kind kind, const void *child) {
    CommState *comm_state = concurrent ? watched(parent) : nullptr;
    if (comm_state != nullptr && comm_state->creators++ > 0 && comm_state->size > 1)
        comm_state->children_raced = true;
    const ScopeExit done([comm_state] {
        if (comm_state != nullptr) comm_state->creators--;
    });
    return with_context_id(
        slot, [&] { return block_in_collective(slot, forward, parent, all_of(parent)); }, parent,
        kind, child);
}

// A dup, window or file has the members of its communicator.
Membership like(Object *comm) {
    if (watched(comm) == nullptr) return foreign_membership;
    Membership membership = *comm->comm_state;
    membership.id = comm->comm_state->next_child_id();
    return membership;
}

InstanceId instance_of(const Object *comm) {
    return comm == nullptr ? objects::world_instance : comm->instance;
}

Object &record_with_state(Slot &slot, Kind kind, Handle handle, InstanceId instance,
                          std::unique_ptr<CommState> comm_state, const Object *parent) {
    if (parent != nullptr && parent->comm_state->children_raced) {
        comm_state->children_raced = true;
        limit_proof(comm_state->log.limit, LimitReason::racing_constructors);
    }
    return registry.add(kind, handle, users_site(slot), instance, std::move(comm_state));
}

void note_being_made(const Object &comm, MPI_Request request) {
    if (watch::Request *record = tracker.requests.claim(to_handle(request))) {
        record->about = &comm;
        watch::Requests::unclaim(*record);
    }
}

// A request cannot be taken back, so the copy that it makes is left to the engine.
void undo_dup(Slot &slot, Object &made, MPI_Comm *copy, const MPI_Request *request) {
    registry.retire(made, Life::freed, slot.site());
    if (request == nullptr)
        api.Comm_free(copy);
    else if (watch::Request *record = tracker.requests.claim(to_handle(*request)))
        tracker.requests.remove(*record);
    *copy = MPI_COMM_NULL;
}

} // namespace

bool is_crowded() {
    // An eighth of the 2,048 context ids that MPICH has.
    constexpr std::size_t crowd = 256;
    return registry.count(Kind::comm) + registry.count(Kind::window) + registry.count(Kind::file) >=
           crowd;
}

int with_context_id(Slot &slot, Forward forward, const Object *parent, Kind kind,
                    const void *child) {
    if (!is_crowded()) return forward();
    for (const Handle quarantined : registry.drain_quarantine(Kind::comm))
        free_in_engine(Kind::comm, quarantined);
    // A fatal handler would end the job before we could explain, so it is set aside for this call,
    // unless another thread could notice.
    if (parent == nullptr || kind == Kind::file || tracker.slots.count() > 1 ||
        !errors_are_fatal(*parent))
        return forward();
    const int error = [&] {
        const ErrorsReturn aside(from_handle<MPI_Comm>(parent->handle));
        const int result = forward();
        if (result == MPI_SUCCESS && kind == Kind::comm && child != nullptr)
            if (MPI_Comm made = *static_cast<const MPI_Comm *>(child); made != MPI_COMM_NULL)
                aside.give_usual_handler(made);
        return result;
    }();
    const Site site = users_site(slot);
    return error == MPI_SUCCESS
               ? error
               : raise(slot, parent, error, [&] { return error_text::out_of_communicators(site); });
}

Membership membership_of(MPI_Comm comm, InstanceId instance, std::uint64_t &distinction) {
    Membership membership;
    int inter = 0;
    api.Comm_rank(comm, &membership.rank);
    api.Comm_size(comm, &membership.size);
    api.Comm_test_inter(comm, &inter);
    membership.peers = membership.size;
    int first = world_ranks(instance, GroupOf(comm, GroupOf::Side::local).get(), 1).at(0);
    if (inter != 0) {
        api.Comm_remote_size(comm, &membership.peers);
        membership.size += membership.peers;
        const int first_remote =
            world_ranks(instance, GroupOf(comm, GroupOf::Side::remote).get(), 1).at(0);
        membership.side = first < first_remote ? 1 : 2;
        first = std::min(first, first_remote);
    }
    distinction = first;
    return membership;
}

Object &record_comm(Slot &slot, MPI_Comm comm, InstanceId instance, const Membership &membership,
                    const Object *parent) {
    auto comm_state = std::make_unique<CommState>(membership);
    if (membership.peers > 0)
        comm_state->peer_map = std::make_shared<objects::PeerMap>(membership.peers);
    Object &made = record_with_state(slot, Kind::comm, to_handle(comm), instance,
                                     std::move(comm_state), parent);
    made.has_own_errhandler = parent == nullptr || parent->has_own_errhandler;
    return made;
}

void record_foreign(Slot &slot, Kind kind, Handle handle, InstanceId instance) {
    const Object *known = registry.find(kind, handle);
    if (handle == info_of(kind).null || (known != nullptr && known->is_live())) return;
    auto comm_state = std::make_unique<CommState>(foreign_membership);
    int inter = 0;
    if (kind == Kind::comm) api.Comm_test_inter(from_handle<MPI_Comm>(handle), &inter);
    if (kind == Kind::comm) api.Comm_rank(from_handle<MPI_Comm>(handle), &comm_state->rank);
    if (kind == Kind::window) comm_state->epochs = std::make_unique<objects::Epochs>();
    comm_state->side = inter != 0 ? 1 : 0;
    record_with_state(slot, kind, handle,
                      instance == objects::no_instance ? objects::world_instance : instance,
                      std::move(comm_state), nullptr);
}

int dup_comm(Slot &slot, Forward forward, Object *parent, MPI_Comm *copy, MPI_Request *request) {
    // Every engine gives the handle at once, which its own Fortran binding relies on too.
    if (const int error =
            request == nullptr
                ? create_collectively(slot, forward, parent, Kind::comm, copy)
                : begin_collective(slot, forward, parent, {}, {.sync = SyncKind::loose}, request))
        return error;
    if (parent == nullptr)
        return record_foreign(slot, Kind::comm, to_handle(*copy), instance_of(parent)), MPI_SUCCESS;

    auto comm_state =
        std::make_unique<CommState>(static_cast<const Membership &>(*parent->comm_state));
    comm_state->id = parent->comm_state->next_child_id();
    if (parent->comm_state->peer_map != nullptr)
        comm_state->peer_map = std::make_shared<objects::PeerMap>(comm_state->peers);
    Object &made = record_with_state(slot, Kind::comm, to_handle(*copy), parent->instance,
                                     std::move(comm_state), parent);
    made.frees_at_once = parent->frees_at_once;
    made.has_own_errhandler = parent->has_own_errhandler;
    if (request != nullptr) note_being_made(made, *request);

    const int error = [&] {
        ScopeExit undo([&] { undo_dup(slot, made, copy, request); });
        const int result = copy_attributes(slot, *parent, made);
        if (result == MPI_SUCCESS) undo.dismiss();
        return result;
    }();
    return error == MPI_SUCCESS ? error : raise_for_callback(slot, *parent, "copy", error);
}

int split_comm(Slot &slot, Forward forward, Object *parent, const MPI_Comm *child) {
    if (const int error = create_collectively(slot, forward, parent, Kind::comm, child))
        return error;
    if (watched(parent) == nullptr) {
        record_foreign(slot, Kind::comm, to_handle(*child), instance_of(parent));
        return MPI_SUCCESS;
    }
    const std::uint64_t id = parent->comm_state->next_child_id();
    if (*child == MPI_COMM_NULL) return MPI_SUCCESS;
    std::uint64_t distinction = 0;
    Membership membership = membership_of(*child, parent->instance, distinction);
    membership.id = mix(id, distinction);
    membership.has_session_member = parent->comm_state->has_session_member;
    record_comm(slot, *child, parent->instance, membership, parent);
    return MPI_SUCCESS;
}

int make_graph_comm(Slot &slot, Forward forward, Object *parent, const MPI_Comm *child) {
    if (const int error = split_comm(slot, forward, parent, child)) return error;
    if (Object *made = find_live<Kind::comm>(*child)) made->frees_at_once = true;
    return MPI_SUCCESS;
}

int make_window(Slot &slot, Forward forward, Object *comm, const MPI_Win *window) {
    if (const int error = create_collectively(slot, forward, comm, Kind::window, window))
        return error;
    auto comm_state = std::make_unique<CommState>(like(comm));
    comm_state->epochs = std::make_unique<objects::Epochs>();
    Object &made = record_with_state(slot, Kind::window, to_handle(*window), instance_of(comm),
                                     std::move(comm_state), comm);
    if (watched(comm) == nullptr || engine::tolerates_faults()) return MPI_SUCCESS;
    open_win_free_barrier(slot, made, *comm);
    // Afterwards, since a creation that fails on some ranks must not leave the others waiting.
    PmpiEngineOps ops(slot);
    CommMembers members(slot, *comm);
    lifecycle::collect(slot, ops, members);
    return MPI_SUCCESS;
}

int open_file(Slot &slot, Forward forward, Object *comm, const char *path, const MPI_File *file) {
    const bool was_unlimited = comm != nullptr && !comm->comm_state->log.limit.is_set();
    const auto call = [&] { return call_to_open(forward, file); };
    const auto open = [&] {
        return block_in_collective(slot, call, comm, {.sync = SyncKind::loose, .does_io = true});
    };
    if (const int error = with_context_id(slot, open, comm, Kind::file, file)) {
        // All members learn of a missing file or the like, and programs test for one this way.
        int error_class = MPI_ERR_UNKNOWN;
        api.Error_class(error, &error_class);
        if (was_unlimited &&
            (error_class == MPI_ERR_NO_SUCH_FILE || error_class == MPI_ERR_FILE_EXISTS))
            comm->comm_state->log.limit.lift();
        return error;
    }
    Object &made = record_with_state(slot, Kind::file, to_handle(*file), instance_of(comm),
                                     std::make_unique<CommState>(like(comm)), comm);
    registry.rename(made, {path, strnlen(path, longest_path_kept)});
    return MPI_SUCCESS;
}

int make_foreign_comm(Slot &slot, Forward forward, Object *parent, const MPI_Comm *child) {
    if (CommState *comm_state = watched(parent))
        comm_state->log.enter({slot.frame.call}, slot.frame.return_address);
    const int error = block_unmodelled(slot, forward, LimitReason::other_job);
    if (error == MPI_SUCCESS)
        record_foreign(slot, Kind::comm, to_handle(*child), instance_of(parent));
    else if (parent != nullptr)
        limit_proof(parent->comm_state->log.limit, LimitReason::failed_collective);
    return error;
}

int expose_parent(Slot &slot, Forward forward, const MPI_Comm *parent) {
    if (const int error = forward()) return error;
    record_foreign(slot, Kind::comm, to_handle(*parent), objects::world_instance);
    return MPI_SUCCESS;
}

} // namespace exeunt::pmpi
