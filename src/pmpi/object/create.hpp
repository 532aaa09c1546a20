// Calls that make, or hand out again, an object that has no CommState.
#pragma once

#include "lifecycle/releases.hpp"
#include "pmpi/handles.hpp"

#include <algorithm>

namespace exeunt::pmpi {

// A place where a call returns a handle.
struct Made {
    Kind kind;
    const void *place;
    Handle (*read)(const void *place);
};

template <Kind kind>
Made made(const Native<kind> *place) {
    return {kind, place,
            [](const void *from) { return to_handle(*static_cast<const Native<kind> *>(from)); }};
}

void record_made(Slot &slot, Kind kind, Handle handle, InstanceId instance);

[[gnu::cold]] void free_released_datatypes(Slot &slot);

template <class Function>
[[gnu::always_inline]] inline int make(Slot &slot, const Function &forward, const Made &output,
                                       InstanceId instance) {
    const int error = forward();
    if (error == MPI_SUCCESS && output.place != nullptr)
        record_made(slot, output.kind, output.read(output.place), instance);
    return error;
}

constexpr std::uint32_t countless_blocks = UINT32_MAX;

// For a constructor that lists `count` blocks of `part`. Regular strides count as one.
inline std::uint32_t blocks_of(std::int64_t count, const Object *part) {
    const auto listed =
        static_cast<std::uint64_t>(std::clamp<std::int64_t>(count, 1, countless_blocks));
    return std::min<std::uint64_t>(listed * (part == nullptr ? 1 : part->listed_blocks.get()),
                                   countless_blocks);
}

// `size` is called once the engine has accepted the arguments.
template <class Function, class Size = std::integral_constant<std::int64_t, Object::unknown_size>>
[[gnu::always_inline]] inline int make_datatype(Slot &slot, const Function &forward,
                                                std::uint32_t listed_blocks,
                                                const MPI_Datatype *type, const Size &size = {}) {
    const int error = forward();
    if (error != MPI_SUCCESS || type == nullptr) return error;
    Object &made =
        registry.add(Kind::datatype, to_handle(*type), users_site(slot), objects::no_instance);
    made.listed_blocks = listed_blocks;
    made.is_uncommitted = true;
    made.size = size();
    // Frees released datatypes, so that a loop which only makes and releases them does not grow.
    if (!lifecycle::released_datatypes.empty()) free_released_datatypes(slot);
    return error;
}

// One that holds so many `elements` of `part`. Its size is then known without asking the engine.
template <class Function>
[[gnu::always_inline]] inline int make_regular_datatype(Slot &slot, const Function &forward,
                                                        std::int64_t elements, Object *part,
                                                        const MPI_Datatype *type) {
    const auto size = [&] {
        return part != nullptr && part->is_live() ? bytes(elements, part) : Object::unknown_size;
    };
    return make_datatype(slot, forward, blocks_of(1, part), type, size);
}

int commit_datatype(Slot & /*slot*/, const auto &forward, Object *type) {
    if (type != nullptr) type->is_uncommitted = false;
    return forward();
}

int make_struct(Slot &slot, Forward forward, std::int64_t count, const MPI_Datatype *parts,
                MPI_Datatype *type);
int make_predefined(Slot &slot, Forward forward, const Made &output);
int dup_datatype(Slot &slot, Forward forward, Object *original, MPI_Datatype *copy);
int expose_contents(Slot &slot, Forward forward, MPI_Datatype type, const MPI_Datatype *parts);
int expose_view(Slot &slot, Forward forward, const MPI_Datatype *element,
                const MPI_Datatype *layout);

// The action for an extension, or for a function that the table does not list.
int unmodelled(Slot &slot, Forward forward, std::initializer_list<Made> outputs,
               InstanceId instance);

int set_name(Slot &slot, Forward forward, Object *object, const char *name);
int attach_buffer(Slot &slot, Forward forward, Object *comm);

} // namespace exeunt::pmpi
