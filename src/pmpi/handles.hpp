// Each kind's handle type, and the records of a call's arguments.
#pragma once

#include "objects/registry.hpp"
#include "pmpi/entry.hpp"

#include <tuple>

namespace exeunt::pmpi {

using objects::CommState;
using objects::InstanceId;
using objects::Life;
using objects::Object;
using objects::registry;

// In the order of Kind.
template <Kind kind>
using Native = std::tuple_element_t<static_cast<std::size_t>(kind),
                                    std::tuple<MPI_Comm, MPI_Win, MPI_Datatype, MPI_File, MPI_Op,
                                               MPI_Group, MPI_Info, MPI_Errhandler>>;

struct KindInfo {
    Handle null;
    std::string_view null_name;
    int error_class;
};
KindInfo info_of(Kind kind);

// Frees one reference in the engine.
int free_in_engine(Kind kind, Handle handle);

// Null for a handle that the engine will refuse, or that is its own.
template <Kind kind>
Object *find(Native<kind> handle) {
    return registry.find(kind, to_handle(handle));
}

// Null also for a freed one, and while another thread edits the index.
template <Kind kind>
Object *find_live(Native<kind> handle) {
    return registry.try_find_live(kind, to_handle(handle));
}

inline bool is_gone(const Object *object) {
    return object != nullptr && !object->is_live();
}

// Raises the error for a handle that was freed. Returns zero if the call should go on anyway.
[[gnu::cold]] int refuse_stale(Slot &slot, const Object &object, const Object *owner = nullptr);

[[gnu::cold]] std::int64_t learn_size(Object &type);

// A count may be any number: it is the engine that refuses it.
inline std::int64_t wrapping_product(std::int64_t count, std::int64_t size) {
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(count) *
                                     static_cast<std::uint64_t>(size));
}

inline std::int64_t bytes(std::int64_t count, Object *type) {
    if (type == nullptr) [[unlikely]]
        return 0;
    const std::int64_t size = type->size;
    return wrapping_product(count, size < 0 ? learn_size(*type) : size);
}

// Null unless the watch can follow the object.
inline CommState *watched(const Object *object) {
    return object == nullptr || object->comm_state->foreign ? nullptr : object->comm_state.get();
}

// From MPI 4.0 on, an info may be made before init and used after finalize (MPI-4.1, 11.4.1).
constexpr InstanceId outside_instances =
    engine::has_sessions ? objects::timeless : objects::no_instance;

InstanceId instance_of(Kind kind, Handle handle);

} // namespace exeunt::pmpi
