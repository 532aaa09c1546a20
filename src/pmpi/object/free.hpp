// The calls that free an object.
#pragma once

#include "pmpi/handles.hpp"

namespace exeunt::pmpi {

// Sets `gone` if the user's handle should become null. `forward` may do that itself.
int free_handle(const CallInfo &info, Caller caller, Forward forward, Kind kind,
                const Handle *handle, bool &gone);

// A freed datatype that lists more is not held back: engines take about 100 bytes for each.
constexpr std::uint32_t most_blocks_held = 256;

// The common free of a datatype: it is small, with one reference and no attributes. False for any
// other.
[[gnu::always_inline]] inline bool freed_plain_datatype(const CallInfo &info, Caller caller,
                                                        MPI_Datatype *type) {
    Slot *slot = idle_slot();
    Object *object =
        slot == nullptr || type == nullptr ? nullptr : find_live<Kind::datatype>(*type);
    if (object == nullptr || object->predefined || object->references > 1 ||
        !object->attributes.empty() || object->listed_blocks > most_blocks_held)
        return false;
    const DirectEntry entry({*slot, info, caller}, false);
    *type = MPI_DATATYPE_NULL;
    if (const std::optional<Handle> oldest =
            registry.retire_to_quarantine(*object, users_site(*slot))) {
        auto quarantined = from_handle<MPI_Datatype>(*oldest);
        api.Type_free(&quarantined);
    }
    return true;
}

template <Kind kind, class Function>
[[gnu::always_inline]] inline int free_object(const CallInfo &info, Caller caller,
                                              const Function &forward, Native<kind> *place) {
    if constexpr (kind == Kind::datatype)
        if (freed_plain_datatype(info, caller, place)) [[likely]]
            return MPI_SUCCESS;
    const Handle handle = place == nullptr ? 0 : to_handle(*place);
    bool gone = false;
    const int error = free_handle(info, caller, copy_of(forward), kind,
                                  place == nullptr ? nullptr : &handle, gone);
    if (gone) *place = from_handle<Native<kind>>(info_of(kind).null);
    return error;
}

int free_by_extension(Slot &slot, Forward forward, const MPI_Comm *comm);

} // namespace exeunt::pmpi
