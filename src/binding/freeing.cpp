#include "binding/freeing.hpp"

#include "binding/collectives.hpp"
#include "binding/errors.hpp"
#include "binding/teams.hpp"
#include "binding/window_gate.hpp"
#include "lifecycle/cleanup.hpp"
#include "registry/epochs.hpp"

namespace exeunt::binding {
namespace {

// The engine frees only what it made, or took a reference to. So if the handle is one of the
// user's, this is the user's callback, which has ended in a jump to the free.
bool is_engines_free(const Slot &slot, Caller caller, const Object *object) {
    if (slot.frame.call == nullptr || !engine::calls_itself(caller.return_address())) return false;
    if (object == nullptr || !object->is_live() || object->predefined) return true;
    if (object->team != nullptr || object->kind == Kind::op) return false;
    const std::string_view outer = slot.site().call->name;
    return !outer.starts_with("MPI_Wait") && !outer.starts_with("MPI_Test");
}

std::string_view sentinel_name(Handle handle) {
    const auto number = static_cast<int>(handle);
    if (handle != to_handle(number) && handle != static_cast<Handle>(number)) return {};
    return number == MPI_UNDEFINED ? "MPI_UNDEFINED" : number == 0 ? "0" : number == -1 ? "-1" : "";
}

int refuse(Slot &call, Kind kind, Handle handle, const Object *object) {
    const Site site = users_site(call);
    const KindInfo info = info_of(kind);
    const auto explanation = [&] {
        if (!state.usable() && (object == nullptr || object->model != registry::timeless))
            return explain::outside_mpi(site);
        if (handle == info.null) return explain::null_handle(site, kind, info.null_name);
        if (object == nullptr) return explain::made_up(site, kind, handle, sentinel_name(handle));
        return object->predefined ? explain::predefined(site, *object)
                                  : explain::stale(site, *object);
    };
    if (kind == Kind::file && state.usable()) return raise_for_bad_file(call, explanation);
    return raise(call, object, info.error_class, explanation);
}

// Of what the program was handed as a new reference, and so may free (MPI-4.1, 7.3.2 and 9.3).
bool may_free_predefined(Kind kind) {
    return kind == Kind::group || kind == Kind::errhandler;
}

// MPI-4.1, 11.4.1 lets an error handler be freed at any time.
bool may_free_late(Kind kind) {
    return engine::has_sessions && kind == Kind::errhandler;
}

int free_collectively(Slot &call, Forward forward, Object &object, Traits traits) {
    Team *team = watched(&object);
    if (team == nullptr) return wait_on_unknown(call, forward);
    call.step.set_collective(traits, team->id,
                             team->trace.enter_free(*call.frame.call, call.frame.return_address));
    return or_distrust(*team, [&] {
        return object.kind == Kind::window ? free_window(call, forward, object)
                                           : block(call, forward);
    });
}

// An engine reuses a handle at once, and a stale copy would then name the new object.
bool can_hold(const Object &object) {
    // Engines keep tables with an entry for each member.
    constexpr int most_members_held = 4096;
    if (object.kind == Kind::datatype) return object.listed_blocks <= most_blocks_held;
    return object.kind == Kind::comm && !object.team->foreign &&
           object.team->size <= most_members_held && !object.frees_at_once && !is_crowded();
}

// A large datatype's memory goes back at once. If the engine gives its handle to the next datatype,
// a small one is held in its place.
void hold_placeholder(Handle freed) {
    MPI_Datatype placeholder = MPI_DATATYPE_NULL;
    if (api.Type_contiguous(1, MPI_BYTE, &placeholder) != MPI_SUCCESS) return;
    const std::optional<Handle> spare = to_handle(placeholder) == freed
                                            ? objects.hold(Kind::datatype, freed)
                                            : to_handle(placeholder);
    if (spare) free_in_engine(Kind::datatype, *spare);
}

int free_living(Slot &call, Forward forward, Object &object) {
    const Kind kind = object.kind;
    const Site site = users_site(call);
    if (kind == Kind::comm) learn_all_world_ranks(object);
    if (kind == Kind::window || kind == Kind::file || site.call == &calls::Comm_disconnect) {
        const registry::Reference reference(object);
        const int error =
            free_collectively(call, forward, object,
                              {.shape = kind == Kind::window ? Shape::everyone : Shape::loose,
                               .does_io = kind == Kind::file});
        // A file is closed even if its last write failed.
        if ((error == MPI_SUCCESS || kind == Kind::file) && reference.get() != nullptr &&
            object.is_live())
            objects.retire(object, Life::freed, site);
        return error;
    }
    if (!can_hold(object)) {
        const Handle handle = object.handle;
        objects.retire(object, Life::freed, site);
        const int error = forward();
        if (error == MPI_SUCCESS && kind == Kind::datatype) hold_placeholder(handle);
        return error;
    }
    if (const std::optional<Handle> oldest = objects.retire_and_hold(object, site))
        free_in_engine(kind, *oldest);
    return MPI_SUCCESS;
}

int free_with_callbacks(Slot &call, Forward forward, Object &object) {
    if (objects.drop_spare_reference(object)) return forward();
    if (object.kind == Kind::window) {
        if (const std::optional<Site> opened = object.team->epochs->any_open()) {
            const Site site = users_site(call);
            return raise(call, &object, MPI_ERR_RMA_SYNC,
                         [&] { return explain::open_epoch(site, object, *opened); });
        }
    }
    if (!object.attributes.empty()) {
        // The operator may look for them, so they go when the datatype is collected.
        if (lifecycle::is_in_reduction(object) &&
            lifecycle::released_datatypes.push({registry::Reference(object), users_site(call)}))
            return MPI_SUCCESS;
        const registry::Reference reference(object);
        const int error = [&] {
            const watch::InUserCode user(call);
            return object.attributes.erase_all(object.handle, attr::Store::OnFailure::stop);
        }();
        if (reference.get() == nullptr) return MPI_SUCCESS; // a callback has freed it, or finalized
        if (error != MPI_SUCCESS) return raise_for_callback(call, object, "delete", error);
    }
    return free_living(call, forward, object);
}

} // namespace

int free_handle(const CallInfo &info, Caller caller, Forward forward, Kind kind,
                const Handle *handle, bool &gone) {
    engine::load();
    Object *object = handle == nullptr ? nullptr : objects.find(kind, *handle);
    if (is_engines_free(watch::own_slot(), caller, object)) return forward();

    const Entry entry(info, caller, When::always);
    Slot &call = entry.slot();
    if (handle == nullptr) return raise_for_null(call, nullptr, "the handle");
    const bool predefined = object != nullptr && object->predefined;

    if (state.is_disowned()) {
        lifecycle::warn_in_forked_child(users_site(call));
    } else if (predefined && !may_free_predefined(kind)) {
        return refuse(call, kind, *handle, object);
    } else if (object != nullptr && object->life == Life::finalized) {
        if (!predefined && !may_free_late(kind))
            lifecycle::warn_late_free(users_site(call), objects.facts(*object));
    } else if (predefined) {
        if (state.usable()) return forward();
    } else if (object != nullptr && object->is_live()) {
        if (const int error = free_with_callbacks(call, forward, *object)) return error;
    } else {
        const bool unseen = kind == Kind::errhandler && *handle != info_of(kind).null &&
                            (!engine::shows_every_errhandler || engine::is_built_in(kind, *handle));
        // One of the engine's own threads.
        const bool engines = state.usable() && engine::calls_itself(caller.return_address()) &&
                             call.callback_of.call == nullptr;
        return (unseen && state.usable()) || engines ? forward()
                                                     : refuse(call, kind, *handle, object);
    }
    gone = true;
    return MPI_SUCCESS;
}

int free_by_extension(Slot &call, Forward forward, const MPI_Comm *comm) {
    if (Object *object = comm == nullptr ? nullptr : find<Kind::comm>(*comm))
        objects.retire(*object, Life::freed, users_site(call));
    return forward();
}

} // namespace exeunt::binding
