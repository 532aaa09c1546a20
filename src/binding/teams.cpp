#include "binding/teams.hpp"

#include "binding/attributes.hpp"
#include "binding/collectives.hpp"
#include "binding/engine_port.hpp"
#include "binding/errors.hpp"
#include "binding/window_gate.hpp"
#include "lifecycle/cleanup.hpp"
#include "registry/epochs.hpp"

#include <cstring>

namespace exeunt::binding {
namespace {

using registry::Membership;

constexpr std::size_t longest_path_kept = 256;

constexpr Membership foreign_team{.foreign = true};

Traits all_of(const Object *comm) {
    return {.shape = barrier(comm).shape};
}

int create_collectively(Slot &call, Forward forward, Object *parent, Kind kind, const void *child) {
    Team *team = concurrent ? watched(parent) : nullptr;
    if (team != nullptr && team->creators++ > 0 && team->size > 1) team->children_raced = true;
    const ScopeExit done([team] {
        if (team != nullptr) team->creators--;
    });
    return with_context_id(
        call, [&] { return block_in_collective(call, forward, parent, all_of(parent)); }, parent,
        kind, child);
}

// A dup, window or file has the members of its communicator.
Membership like(Object *comm) {
    if (watched(comm) == nullptr) return foreign_team;
    Membership membership = *comm->team;
    membership.id = comm->team->next_child_id();
    return membership;
}

Model model_of(const Object *comm) {
    return comm == nullptr ? registry::world_model : comm->model;
}

Object &record_team(Slot &call, Kind kind, Handle handle, Model model, std::unique_ptr<Team> team,
                    const Object *parent) {
    if (parent != nullptr && parent->team->children_raced) {
        team->children_raced = true;
        team->trusted = false;
    }
    return objects.add(kind, handle, users_site(call), model, std::move(team));
}

void note_being_made(const Slot &call, const Object &comm, MPI_Request request) {
    if (watch::Request *record = watch::requests.claim(to_handle(request), call)) {
        record->about = &comm;
        watch::Requests::unclaim(*record);
    }
}

// A request cannot be taken back, so the copy that it makes is left to the engine.
void undo_dup(Slot &call, Object &made, MPI_Comm *copy, const MPI_Request *request) {
    objects.retire(made, Life::freed, call.site());
    if (request == nullptr)
        api.Comm_free(copy);
    else if (watch::Request *record = watch::requests.claim(to_handle(*request), call))
        watch::Requests::remove(*record);
    *copy = MPI_COMM_NULL;
}

} // namespace

bool is_crowded() {
    // An eighth of the 2,048 context ids that MPICH has.
    constexpr std::size_t crowd = 256;
    return objects.count(Kind::comm) + objects.count(Kind::window) + objects.count(Kind::file) >=
           crowd;
}

int with_context_id(Slot &call, Forward forward, const Object *parent, Kind kind,
                    const void *child) {
    if (!is_crowded()) return forward();
    for (const Handle held : objects.stop_holding(Kind::comm)) free_in_engine(Kind::comm, held);
    // A fatal handler would end the job before we could explain, so it is set aside for this call,
    // unless another thread could notice.
    if (parent == nullptr || kind == Kind::file || watch::slot_count > 1 ||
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
    const Site site = users_site(call);
    return error == MPI_SUCCESS
               ? error
               : raise(call, parent, error, [&] { return explain::out_of_communicators(site); });
}

Membership membership_of(MPI_Comm comm, Model model, std::uint64_t &distinction) {
    Membership membership;
    int inter = 0;
    api.Comm_rank(comm, &membership.rank);
    api.Comm_size(comm, &membership.size);
    api.Comm_test_inter(comm, &inter);
    membership.peers = membership.size;
    int first = world_ranks(model, GroupOf(comm, GroupOf::Side::local).get(), 1).at(0);
    if (inter != 0) {
        api.Comm_remote_size(comm, &membership.peers);
        membership.size += membership.peers;
        const int first_remote =
            world_ranks(model, GroupOf(comm, GroupOf::Side::remote).get(), 1).at(0);
        membership.side = first < first_remote ? 1 : 2;
        first = std::min(first, first_remote);
    }
    distinction = first;
    return membership;
}

Object &record_comm(Slot &call, MPI_Comm comm, Model model, const Membership &membership,
                    const Object *parent) {
    auto team = std::make_unique<Team>(membership);
    if (membership.peers > 0)
        team->peer_map = std::make_shared<registry::PeerMap>(membership.peers);
    Object &made = record_team(call, Kind::comm, to_handle(comm), model, std::move(team), parent);
    made.has_own_errhandler = parent == nullptr || parent->has_own_errhandler;
    return made;
}

void record_foreign(Slot &call, Kind kind, Handle handle, Model model) {
    const Object *known = objects.find(kind, handle);
    if (handle == info_of(kind).null || (known != nullptr && known->is_live())) return;
    auto team = std::make_unique<Team>(foreign_team);
    int inter = 0;
    if (kind == Kind::comm) api.Comm_test_inter(from_handle<MPI_Comm>(handle), &inter);
    if (kind == Kind::comm) api.Comm_rank(from_handle<MPI_Comm>(handle), &team->rank);
    if (kind == Kind::window) team->epochs = std::make_unique<registry::Epochs>();
    team->side = inter != 0 ? 1 : 0;
    record_team(call, kind, handle, model == registry::no_model ? registry::world_model : model,
                std::move(team), nullptr);
}

int dup_comm(Slot &call, Forward forward, Object *parent, MPI_Comm *copy, MPI_Request *request) {
    // Every engine gives the handle at once, which its own Fortran binding relies on too.
    if (const int error =
            request == nullptr
                ? create_collectively(call, forward, parent, Kind::comm, copy)
                : begin_collective(call, forward, parent, {}, {.shape = Shape::loose}, request))
        return error;
    if (parent == nullptr)
        return record_foreign(call, Kind::comm, to_handle(*copy), model_of(parent)), MPI_SUCCESS;

    auto team = std::make_unique<Team>(static_cast<const Membership &>(*parent->team));
    team->id = parent->team->next_child_id();
    if (parent->team->peer_map != nullptr)
        team->peer_map = std::make_shared<registry::PeerMap>(team->peers);
    Object &made =
        record_team(call, Kind::comm, to_handle(*copy), parent->model, std::move(team), parent);
    made.frees_at_once = parent->frees_at_once;
    made.has_own_errhandler = parent->has_own_errhandler;
    if (request != nullptr) note_being_made(call, made, *request);

    const int error = [&] {
        ScopeExit undo([&] { undo_dup(call, made, copy, request); });
        const int result = copy_attributes(call, *parent, made);
        if (result == MPI_SUCCESS) undo.dismiss();
        return result;
    }();
    return error == MPI_SUCCESS ? error : raise_for_callback(call, *parent, "copy", error);
}

int split_comm(Slot &call, Forward forward, Object *parent, const MPI_Comm *child) {
    if (const int error = create_collectively(call, forward, parent, Kind::comm, child))
        return error;
    if (watched(parent) == nullptr) {
        record_foreign(call, Kind::comm, to_handle(*child), model_of(parent));
        return MPI_SUCCESS;
    }
    const std::uint64_t id = parent->team->next_child_id();
    if (*child == MPI_COMM_NULL) return MPI_SUCCESS;
    std::uint64_t distinction = 0;
    Membership membership = membership_of(*child, parent->model, distinction);
    membership.id = mix(id, distinction);
    membership.has_session_member = parent->team->has_session_member;
    record_comm(call, *child, parent->model, membership, parent);
    return MPI_SUCCESS;
}

int make_graph_comm(Slot &call, Forward forward, Object *parent, const MPI_Comm *child) {
    if (const int error = split_comm(call, forward, parent, child)) return error;
    if (Object *made = find_live<Kind::comm>(*child)) made->frees_at_once = true;
    return MPI_SUCCESS;
}

int make_window(Slot &call, Forward forward, Object *comm, const MPI_Win *window) {
    if (const int error = create_collectively(call, forward, comm, Kind::window, window))
        return error;
    auto team = std::make_unique<Team>(like(comm));
    team->epochs = std::make_unique<registry::Epochs>();
    Object &made =
        record_team(call, Kind::window, to_handle(*window), model_of(comm), std::move(team), comm);
    if (watched(comm) == nullptr || engine::tolerates_faults()) return MPI_SUCCESS;
    open_gate(call, made, *comm);
    // Afterwards, since a creation that fails on some ranks must not leave the others waiting.
    EnginePort port(call);
    CommMembers members(call, *comm);
    lifecycle::collect(call, port, members);
    return MPI_SUCCESS;
}

int open_file(Slot &call, Forward forward, Object *comm, const char *path, const MPI_File *file) {
    const bool was_trusted = comm != nullptr && comm->team->trusted;
    const auto open = [&] {
        return block_in_collective(call, forward, comm, {.shape = Shape::loose, .does_io = true});
    };
    if (const int error = with_context_id(call, open, comm, Kind::file, file)) {
        // All members learn of a missing file or the like, and programs test for one this way.
        int error_class = MPI_ERR_UNKNOWN;
        api.Error_class(error, &error_class);
        if (was_trusted &&
            (error_class == MPI_ERR_NO_SUCH_FILE || error_class == MPI_ERR_FILE_EXISTS))
            comm->team->trusted = true;
        return error;
    }
    Object &made = record_team(call, Kind::file, to_handle(*file), model_of(comm),
                               std::make_unique<Team>(like(comm)), comm);
    objects.rename(made, {path, strnlen(path, longest_path_kept)});
    return MPI_SUCCESS;
}

int make_foreign_comm(Slot &call, Forward forward, Object *parent, const MPI_Comm *child) {
    if (Team *team = watched(parent))
        team->trace.enter({call.frame.call}, call.frame.return_address);
    const int error = wait_on_unknown(call, forward);
    if (error == MPI_SUCCESS)
        record_foreign(call, Kind::comm, to_handle(*child), model_of(parent));
    else if (parent != nullptr)
        parent->team->trusted = false;
    return error;
}

int expose_parent(Slot &call, Forward forward, const MPI_Comm *parent) {
    if (const int error = forward()) return error;
    record_foreign(call, Kind::comm, to_handle(*parent), registry::world_model);
    return MPI_SUCCESS;
}

} // namespace exeunt::binding
