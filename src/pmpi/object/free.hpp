// The calls that free an object.
#pragma once

#include "pmpi/handles.hpp"

namespace exeunt::pmpi {

// Sets `gone` if the user's handle should become null. `forward` may do that itself.
int free_handle(const CallInfo &info, Caller caller, Forward forward, Kind kind,
                const Handle *handle, bool &gone);

// An engine reuses a handle at once, and a stale copy would then name the new object. So the engine
// frees a small object only some frees later. It takes about 100 bytes for each block of a
// datatype.
inline bool is_small_datatype(const Object &type) {
    constexpr std::uint32_t most_blocks = 256;
    return type.listed_blocks <= most_blocks;
}

[[gnu::always_inline]] inline void quarantine(const Slot &slot, Kind kind, Object &object) {
    const Handle oldest = registry.retire_to_quarantine(object, users_site(slot));
    if (oldest != objects::Registry::nothing_to_free) free_in_engine(kind, oldest);
}

// The fast path, for a datatype whose free has nothing to do before the quarantine.
[[gnu::always_inline]] inline bool try_free(const CallInfo &info, Caller caller,
                                            MPI_Datatype *type) {
    Slot *slot = idle_slot();
    Object *object =
        slot == nullptr || type == nullptr ? nullptr : find_live<Kind::datatype>(*type);
    if (object == nullptr || object->predefined || object->references > 1 ||
        !object->attributes.empty() || !is_small_datatype(*object) || symbolize::has_readers)
        return false;
    const DirectEntry entry({*slot, info, caller}, false);
    *type = MPI_DATATYPE_NULL;
    quarantine(*slot, Kind::datatype, *object);
    return true;
}

template <Kind kind>
int free_object(const CallInfo &info, Caller caller, Forward forward, Native<kind> *place) {
    const Handle handle = place == nullptr ? 0 : to_handle(*place);
    bool gone = false;
    const int error =
        free_handle(info, caller, forward, kind, place == nullptr ? nullptr : &handle, gone);
    if (gone) *place = from_handle<Native<kind>>(info_of(kind).null);
    return error;
}

int free_by_extension(Slot &slot, Forward forward, const MPI_Comm *comm);

} // namespace exeunt::pmpi
