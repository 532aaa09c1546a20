#include "pmpi/attr/attributes.hpp"

#include "pmpi/errors/errors.hpp"
#include "util/scope.hpp"

namespace exeunt::pmpi {
namespace {

using attr::Keyval;
using attr::keyvals;
using attr::Keyvals;
using attr::Value;

// Engines pass communicators, datatypes and windows alike, so one signature serves all three.
static_assert(sizeof(MPI_Comm) == sizeof(MPI_Datatype) && sizeof(MPI_Comm) == sizeof(MPI_Win));

int copy_in_c(const Keyval &keyval, Handle owner, const Value &from, Value &to, bool &keep) {
    void *out = nullptr;
    int flag = 0;
    const int error = reinterpret_cast<MPI_Comm_copy_attr_function *>(keyval.callbacks.user_copy)(
        from_handle<MPI_Comm>(owner), keyval.number,
        from_handle<void *>(keyval.callbacks.extra_state), from.pointer, &out, &flag);
    // A pointer to a Fortran value would outlive that value, so the copy gets its own.
    to = out == from.pointer ? from : Value::from_c(out);
    keep = flag != 0;
    return error;
}

int erase_in_c(const Keyval &keyval, Handle owner, const Value &value) {
    return reinterpret_cast<MPI_Comm_delete_attr_function *>(keyval.callbacks.user_erase)(
        from_handle<MPI_Comm>(owner), keyval.number, value.pointer,
        from_handle<void *>(keyval.callbacks.extra_state));
}

int refuse_keyval(Slot &slot, const Object *object, Kind kind, int key) {
    const Site site = users_site(slot);
    return raise(slot, object, MPI_ERR_KEYVAL, [&] {
        if (!state.usable()) return error_text::outside_mpi(site);
        return error_text::bad_keyval(site, kind, key,
                                      key == MPI_KEYVAL_INVALID ? "MPI_KEYVAL_INVALID" : "");
    });
}

int refuse_object(Slot &slot, const Object *object, Kind kind, Handle handle) {
    const Site site = users_site(slot);
    const KindInfo info = info_of(kind);
    return raise(slot, nullptr, state.usable() ? info.error_class : MPI_ERR_OTHER, [&] {
        if (!state.usable()) return error_text::outside_mpi(site);
        if (object != nullptr) return error_text::stale(site, *object);
        return handle == info.null ? error_text::null_handle(site, kind, info.null_name)
                                   : error_text::made_up(site, kind, handle, {});
    });
}

// Checks the object and the keyval, and calls `action` with both.
template <class Action>
int with_attribute(const CallInfo &info, Caller caller, Kind kind, Handle handle, int key,
                   Action action) {
    const Entry entry(info, caller, When::always);
    Slot &slot = entry.slot();
    Object *object = registry.find(kind, handle);
    if (object == nullptr || !object->is_live()) {
        // An operator may be handed a datatype that is the engine's own, or has been freed.
        if (slot.in_engines_callback() && info.is(CallClass::reads_attribute)) return MPI_SUCCESS;
        return refuse_object(slot, object, kind, handle);
    }
    Keyval *keyval = keyvals.acquire(key);
    if (keyval == nullptr) return refuse_keyval(slot, object, kind, key);
    const ScopeExit unref([&] { keyvals.unref(*keyval); });
    if (keyval->kind != kind) return refuse_keyval(slot, object, kind, key);
    return action(slot, *object, *keyval);
}

// `edit` may run a delete callback.
template <class Edit>
int edit_attributes(Slot &slot, Object &object, Edit edit) {
    const int error = [&] {
        const watch::InUserCode user(slot);
        return edit();
    }();
    return error == MPI_SUCCESS ? error : raise_for_callback(slot, object, "delete", error);
}

int forward_with_checks(const CallInfo &info, Caller caller, Kind kind, Handle handle,
                        Forward forward) {
    const Entry entry(info, caller, When::in_mpi);
    if (const Object *object = registry.find(kind, handle); !entry.bypasses() && is_gone(object))
        if (const int error = refuse_stale(entry.slot(), *object)) return error;
    return forward();
}

void prepare_for_attributes(Object &object) {
    if (object.had_attributes) return;
    will_have_attributes(object.kind, object.handle);
    object.had_attributes = true;
}

} // namespace

attr::Callbacks c_callbacks(attr::Function copy, attr::Function erase, void *extra_state) {
    const bool as_is = engine::is_dup_callback(copy);
    return {.copy = as_is || engine::is_null_callback(copy) ? nullptr : copy_in_c,
            .erase = engine::is_null_callback(erase) ? nullptr : erase_in_c,
            .copies_as_is = as_is,
            .user_copy = copy,
            .user_erase = erase,
            .extra_state = reinterpret_cast<std::intptr_t>(extra_state)};
}

int create_keyval(const CallInfo &info, Caller caller, Kind kind, const attr::Callbacks &callbacks,
                  int *key) {
    const Entry entry(info, caller, When::always);
    Slot &slot = entry.slot();
    const Site site = users_site(slot);
    if (!state.usable() && !state.is_disowned())
        return raise(slot, nullptr, MPI_ERR_OTHER, [&] { return error_text::outside_mpi(site); });
    if (key == nullptr) return raise_for_null(slot, nullptr, "the keyval");
    const Keyval *keyval = keyvals.create(kind, callbacks, site);
    if (keyval == nullptr)
        return raise(slot, nullptr, MPI_ERR_OTHER,
                     [&] { return error_text::out_of_keyvals(site); });
    *key = keyval->number;
    return MPI_SUCCESS;
}

int create_keyval_from_c(const CallInfo &info, Caller caller, Forward forward, Kind kind,
                         attr::Function copy, attr::Function erase, int *key, void *extra_state) {
    if (Entry(info, caller, When::anytime).bypasses()) return forward();
    return create_keyval(info, caller, kind, c_callbacks(copy, erase, extra_state), key);
}

int free_keyval(const CallInfo &info, Caller caller, Forward forward, Kind kind, int *key) {
    if (key != nullptr && !Keyvals::is_ours(*key) && *key != MPI_KEYVAL_INVALID) {
        const Entry entry(info, caller, When::in_mpi);
        if (entry.bypasses() || engine::calls_itself(caller.return_address())) return forward();
    }
    const Entry entry(info, caller, When::always);
    Slot &slot = entry.slot();
    if (key == nullptr) return raise_for_null(slot, nullptr, "the keyval");
    const Site site = users_site(slot);
    if (Keyval *keyval = keyvals.acquire(*key)) {
        const ScopeExit unref([&] { keyvals.unref(*keyval); });
        if (keyval->kind != kind) return refuse_keyval(slot, nullptr, kind, *key);
        keyvals.free(*keyval, site);
    } else {
        const Keyvals::History history = keyvals.history(*key);
        if (history.freed_at.call == nullptr ||
            !history.freed_at.call->is(CallClass::ends_instance))
            return refuse_keyval(slot, nullptr, kind, *key);
        lifecycle::warn_late_free(
            site, {.label = "the keyval", .made = history.made, .freed = history.freed_at});
    }
    *key = MPI_KEYVAL_INVALID;
    return MPI_SUCCESS;
}

int get_value(const CallInfo &info, Caller caller, Kind kind, Handle handle, int key,
              std::optional<Value> &value) {
    return with_attribute(info, caller, kind, handle, key, [&](Slot &, Object &object, Keyval &) {
        value = object.attributes.get_value(key);
        return MPI_SUCCESS;
    });
}

int get_from_c(const CallInfo &info, Caller caller, Forward forward, Kind kind, Handle handle,
               int key, void *out, int *flag) {
    if (!Keyvals::is_ours(key) && key != MPI_KEYVAL_INVALID)
        return forward_with_checks(info, caller, kind, handle, forward);
    const auto read = [&](const Object &object) {
        void *value = nullptr;
        const bool found = object.attributes.get(key, value);
        return answer_get(found, value, out, flag);
    };
    // An absent attribute is common too, and takes no reference to the keyval.
    const Object *known = registry.find(kind, handle);
    if (known != nullptr && known->is_live() && keyvals.is_alive(key, kind) && out != nullptr &&
        flag != nullptr)
        return read(*known);
    if (flag != nullptr) *flag = 0;
    return with_attribute(
        info, caller, kind, handle, key, [&](Slot &slot, Object &object, Keyval &) {
            if (out == nullptr) return raise_for_null(slot, &object, "the value");
            return flag == nullptr ? raise_for_null(slot, &object, "the flag") : read(object);
        });
}

int set_value(const CallInfo &info, Caller caller, Kind kind, Handle handle, int key,
              const Value &value) {
    return with_attribute(
        info, caller, kind, handle, key, [&](Slot &slot, Object &object, Keyval &keyval) {
            prepare_for_attributes(object);
            return edit_attributes(slot, object,
                                   [&] { return object.attributes.set(handle, keyval, value); });
        });
}

int set_from_c(const CallInfo &info, Caller caller, Forward forward, Kind kind, Handle handle,
               int key, void *value) {
    if (replace_attribute(kind, handle, key, value, false)) return MPI_SUCCESS;
    if (Keyvals::is_ours(key) || key == MPI_KEYVAL_INVALID)
        return set_value(info, caller, kind, handle, key, Value::from_c(value));
    return forward_with_checks(info, caller, kind, handle, forward);
}

int delete_attribute(const CallInfo &info, Caller caller, Forward forward, Kind kind, Handle handle,
                     int key) {
    if (!Keyvals::is_ours(key) && key != MPI_KEYVAL_INVALID)
        return forward_with_checks(info, caller, kind, handle, forward);
    return with_attribute(
        info, caller, kind, handle, key, [&](Slot &slot, Object &object, Keyval &keyval) {
            return edit_attributes(slot, object,
                                   [&] { return object.attributes.erase(handle, keyval); });
        });
}

int copy_attributes(Slot &slot, Object &from, Object &to) {
    if (from.attributes.empty()) return MPI_SUCCESS;
    prepare_for_attributes(to);
    const watch::InUserCode user(slot);
    const int error = from.attributes.copy_to(from.handle, to.attributes);
    if (error != MPI_SUCCESS) to.attributes.erase_all(to.handle, attr::Store::OnFailure::go_on);
    return error;
}

} // namespace exeunt::pmpi
