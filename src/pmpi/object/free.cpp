#include "pmpi/object/free.hpp"

#include "lifecycle/finalize/cleanup.hpp"
#include "objects/epochs.hpp"
#include "pmpi/coll/collectives.hpp"
#include "pmpi/comm/create.hpp"
#include "pmpi/errors/errors.hpp"
#include "pmpi/rma/win_free.hpp"

namespace exeunt::pmpi {
namespace {

// The engine frees only what it made, or took a reference to. So if the handle is one of the
// user's, this is the user's callback, which has ended in a jump to the free.
bool is_engines_free(const Slot &slot, Caller caller, const Object *object) {
    if (slot.frame.call == nullptr || !engine::calls_itself(caller.return_address())) return false;
    if (object == nullptr || !object->is_live() || object->predefined) return true;
    if (object->comm_state != nullptr || object->kind == Kind::op) return false;
    return !slot.site().call->is(CallClass::completes);
}

std::string_view sentinel_name(Handle handle) {
    const auto number = static_cast<int>(handle);
    if (handle != to_handle(number) && handle != static_cast<Handle>(number)) return {};
    return number == MPI_UNDEFINED ? "MPI_UNDEFINED" : number == 0 ? "0" : number == -1 ? "-1" : "";
}

int refuse(Slot &slot, Kind kind, Handle handle, const Object *object) {
    const Site site = users_site(slot);
    const KindInfo info = info_of(kind);
    const auto explanation = [&] {
        if (!state.usable() && (object == nullptr || object->instance != objects::timeless))
            return error_text::outside_mpi(site);
        if (handle == info.null) return error_text::null_handle(site, kind, info.null_name);
        if (object == nullptr)
            return error_text::made_up(site, kind, handle, sentinel_name(handle));
        return object->predefined ? error_text::predefined(site, *object)
                                  : error_text::stale(site, *object);
    };
    if (kind == Kind::file && state.usable()) return raise_for_bad_file(slot, explanation);
    return raise(slot, object, info.error_class, explanation);
}

// Of what the program was handed as a new reference, and so may free (MPI-4.1, 7.3.2 and 9.3).
bool may_free_predefined(Kind kind) {
    return kind == Kind::group || kind == Kind::errhandler;
}

// MPI-4.1, 11.4.1 lets an error handler be freed at any time.
bool may_free_late(Kind kind) {
    return engine::has_sessions && kind == Kind::errhandler;
}

int free_collectively(Slot &slot, Forward forward, Object &object, WaitTraits traits) {
    CommState *comm_state = watched(&object);
    if (comm_state == nullptr) return block_unmodelled(slot, forward, LimitReason::other_job);
    slot.wait.set_collective(
        traits, comm_state->id,
        comm_state->log.enter_free(*slot.frame.call, slot.frame.return_address));
    return as_collective(comm_state->log, [&] {
        return object.kind == Kind::window ? free_window(slot, forward, object)
                                           : block(slot, forward);
    });
}

bool can_quarantine(const Object &object) {
    // Engines keep tables with an entry for each member.
    constexpr int most_members_held = 4096;
    if (object.kind == Kind::datatype) return is_small_datatype(object);
    return object.kind == Kind::comm && !object.comm_state->foreign &&
           object.comm_state->size <= most_members_held && !object.frees_at_once && !is_crowded();
}

// A large datatype's memory goes back at once. If the engine gives its handle to the next datatype,
// a small one is held in its place.
void hold_placeholder(Handle freed) {
    MPI_Datatype placeholder = MPI_DATATYPE_NULL;
    if (api.Type_contiguous(1, MPI_BYTE, &placeholder) != MPI_SUCCESS) return;
    const Handle spare = to_handle(placeholder) == freed ? registry.hold(Kind::datatype, freed)
                                                         : to_handle(placeholder);
    if (spare != objects::Registry::nothing_to_free) free_in_engine(Kind::datatype, spare);
}

int free_living(Slot &slot, Forward forward, Object &object) {
    const Kind kind = object.kind;
    const Site site = users_site(slot);
    if (kind == Kind::comm) learn_all_world_ranks(object);
    if (site.call->is(CallClass::waits_to_free)) {
        const objects::Reference reference(object);
        const int error =
            free_collectively(slot, forward, object,
                              {.sync = kind == Kind::window ? SyncKind::everyone : SyncKind::loose,
                               .does_io = kind == Kind::file});
        // A file is closed even if its last write failed.
        if ((error == MPI_SUCCESS || kind == Kind::file) && reference.get() != nullptr &&
            object.is_live())
            registry.retire(object, Life::freed, site);
        return error;
    }
    if (!can_quarantine(object)) {
        const Handle handle = object.handle;
        registry.retire(object, Life::freed, site);
        const int error = forward();
        if (error == MPI_SUCCESS && kind == Kind::datatype) hold_placeholder(handle);
        return error;
    }
    quarantine(slot, kind, object);
    return MPI_SUCCESS;
}

int free_with_callbacks(Slot &slot, Forward forward, Object &object) {
    if (registry.drop_spare_reference(object)) return forward();
    if (object.kind == Kind::window) {
        if (const std::optional<Site> opened = object.comm_state->epochs->any_open()) {
            const Site site = users_site(slot);
            return raise(slot, &object, MPI_ERR_RMA_SYNC,
                         [&] { return error_text::open_epoch(site, object, *opened); });
        }
    }
    if (!object.attributes.empty()) {
        // The operator may look for them, so they go when the datatype is collected.
        if (lifecycle::is_in_reduction(object) &&
            lifecycle::released_datatypes.push({objects::Reference(object), users_site(slot)}))
            return MPI_SUCCESS;
        const objects::Reference reference(object);
        const int error = [&] {
            const watch::InUserCode user(slot);
            return object.attributes.erase_all(object.handle, attr::Store::OnFailure::stop);
        }();
        if (reference.get() == nullptr) return MPI_SUCCESS; // a callback has freed it, or finalized
        if (error != MPI_SUCCESS) return raise_for_callback(slot, object, "delete", error);
    }
    return free_living(slot, forward, object);
}

} // namespace

int free_handle(const CallInfo &info, Caller caller, Forward forward, Kind kind,
                const Handle *handle, bool &gone) {
    engine::load();
    Object *object = handle == nullptr ? nullptr : registry.find(kind, *handle);
    if (is_engines_free(watch::own_slot(), caller, object)) return forward();

    const Entry entry(info, caller, When::always);
    Slot &slot = entry.slot();
    if (handle == nullptr) return raise_for_null(slot, nullptr, "the handle");
    const bool predefined = object != nullptr && object->predefined;

    if (state.is_disowned()) {
        lifecycle::warn_in_forked_child(users_site(slot));
    } else if (predefined && !may_free_predefined(kind)) {
        return refuse(slot, kind, *handle, object);
    } else if (object != nullptr && object->life == Life::finalized) {
        if (!predefined && !may_free_late(kind))
            lifecycle::warn_late_free(users_site(slot), registry.facts(*object));
    } else if (predefined) {
        if (state.usable()) return forward();
    } else if (object != nullptr && object->is_live()) {
        if (const int error = free_with_callbacks(slot, forward, *object)) return error;
    } else {
        const bool unseen = kind == Kind::errhandler && *handle != info_of(kind).null &&
                            (!engine::shows_every_errhandler || engine::is_built_in(kind, *handle));
        // One of the engine's own threads.
        const bool engines = state.usable() && engine::calls_itself(caller.return_address()) &&
                             slot.callback_of.call == nullptr;
        return (unseen && state.usable()) || engines ? forward()
                                                     : refuse(slot, kind, *handle, object);
    }
    gone = true;
    return MPI_SUCCESS;
}

int free_by_extension(Slot &slot, Forward forward, const MPI_Comm *comm) {
    if (Object *object = comm == nullptr ? nullptr : find<Kind::comm>(*comm))
        registry.retire(*object, Life::freed, users_site(slot));
    return forward();
}

} // namespace exeunt::pmpi
