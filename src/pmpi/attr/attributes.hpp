// The keyval and attribute calls. A keyval that is not ours is predefined or the engine's own,
// and its calls go to the engine.
#pragma once

#include "pmpi/handles.hpp"

namespace exeunt::pmpi {

attr::Callbacks c_callbacks(attr::Function copy, attr::Function erase, void *extra_state);

// Called before an object gets attributes, for engines whose Fortran needs help to find them.
// fortran/ has a definition for each family of engines.
void will_have_attributes(Kind kind, Handle handle);

// For any language.
int create_keyval(const CallInfo &info, Caller caller, Kind kind, const attr::Callbacks &callbacks,
                  int *key);
int get_value(const CallInfo &info, Caller caller, Kind kind, Handle handle, int key,
              std::optional<attr::Value> &value);
int set_value(const CallInfo &info, Caller caller, Kind kind, Handle handle, int key,
              const attr::Value &value);

int create_keyval_from_c(const CallInfo &info, Caller caller, Forward forward, Kind kind,
                         attr::Function copy, attr::Function erase, int *key, void *extra_state);

template <class Copy, class Erase>
int create_c_keyval(const CallInfo &info, Caller caller, Forward forward, Kind kind, Copy *copy,
                    Erase *erase, int *key, void *extra_state) {
    return create_keyval_from_c(info, caller, forward, kind, reinterpret_cast<attr::Function>(copy),
                                reinterpret_cast<attr::Function>(erase), key, extra_state);
}

int free_keyval(const CallInfo &info, Caller caller, Forward forward, Kind kind, int *key);
int delete_attribute(const CallInfo &info, Caller caller, Forward forward, Kind kind, Handle handle,
                     int key);

int get_from_c(const CallInfo &info, Caller caller, Forward forward, Kind kind, Handle handle,
               int key, void *out, int *flag);
int set_from_c(const CallInfo &info, Caller caller, Forward forward, Kind kind, Handle handle,
               int key, void *value);

// C's get leaves the value alone unless it is found (MPI-4.1, 7.7.2).
inline int answer_get(bool found, void *value, void *out, int *flag) {
    if (found) *static_cast<void **>(out) = value;
    *flag = found ? 1 : 0;
    return MPI_SUCCESS;
}

// An attribute that is there shows that the object and the keyval are valid, so the fast paths
// check nothing else. That of a get writes no shared memory, so threads do not slow each other.
[[gnu::always_inline]] inline bool try_get(Kind kind, Handle handle, int key, void *out,
                                           int *flag) {
    const Object *object = registry.try_find(kind, handle);
    void *value = nullptr;
    if (object == nullptr || !object->attributes.try_get(key, value) || out == nullptr ||
        flag == nullptr) [[unlikely]]
        return false;
    answer_get(true, value, out, flag);
    return true;
}

[[gnu::always_inline]] inline bool replace_attribute(Kind kind, Handle handle, int key, void *value,
                                                     bool alone) {
    Object *object = registry.try_find(kind, handle);
    return object != nullptr && object->attributes.try_replace(key, value, alone);
}

// Runs the copy callbacks of a dup. On a failure the copy has no attributes left.
int copy_attributes(Slot &slot, Object &from, Object &to);

} // namespace exeunt::pmpi
