// What the wrappers hand to the checks, and what all checks share.
#pragma once

#include "pmpi/request/requests.hpp"
#include "util/scope.hpp"

#include <mutex>
#include <unordered_map>

namespace exeunt::check {

using engine::api;
using engine::from_handle;
using engine::to_handle;
using objects::Object;
using pmpi::Form;
using pmpi::Forward;
using watch::Slot;

struct Call {
    Slot &slot;
    Forward action; // what the wrapper does with the mode off

    [[nodiscard]] Site site() const { return slot.site(); }
};

struct Data {
    const void *buffer = nullptr;
    std::int64_t count = 0;
    MPI_Datatype type = {};
};

// Guards all tables of the checks, and is never held while a call blocks. It is recursive because
// the engine may run an operator of the program's whenever it makes progress.
class Locked {
public:
    Locked() {
        if (concurrent) guard_ = std::unique_lock(immortal<std::recursive_mutex>());
    }

private:
    std::unique_lock<std::recursive_mutex> guard_;
};

// Null for a handle that the engine will refuse.
template <Kind kind>
Object *live(pmpi::Native<kind> handle) {
    Object *object = pmpi::find<kind>(handle);
    return object != nullptr && object->is_live() ? object : nullptr;
}

// Whether every member of a communicator or window is sure to run the checks for as long as it is
// in use. All members give the same answer.
inline bool is_checked_by_all(const Object *object) {
    return pmpi::watched(object) != nullptr && object->instance == objects::world_instance &&
           !object->comm_state->has_session_member;
}

// State of a check for each object. An entry starts afresh when its record is reused.
template <class State>
State &state_of(const Object &object) {
    auto &[number, state] =
        immortal<std::unordered_map<const Object *, std::pair<std::uint64_t, State>>>()[&object];
    if (std::exchange(number, object.number) != object.number) state = {};
    return state;
}

} // namespace exeunt::check
