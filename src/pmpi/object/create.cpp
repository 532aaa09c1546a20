#include "pmpi/object/create.hpp"

#include "lifecycle/finalize/cleanup.hpp"
#include "pmpi/attr/attributes.hpp"
#include "pmpi/comm/create.hpp"
#include "pmpi/errors/errors.hpp"
#include "pmpi/init/engine_ops.hpp"
#include "util/scope.hpp"

#include <cstring>
#include <span>

namespace exeunt::pmpi {
namespace {

struct Makeup {
    std::int64_t parts = 0;
    int combiner = MPI_COMBINER_NAMED;
};

Makeup makeup_of(MPI_Datatype type) {
    int combiner = MPI_COMBINER_NAMED;
#if MPI_VERSION >= 4
    std::array<MPI_Count, 4> counts{};
    api.Type_get_envelope_c(type, counts.data(), &counts[1], &counts[2], &counts[3], &combiner);
#else
    std::array<int, 3> counts{};
    api.Type_get_envelope(type, counts.data(), &counts[1], &counts[2], &combiner);
#endif
    return {counts.back(), combiner};
}

void record_predefined(Slot &slot, Handle handle) {
    if (handle == info_of(Kind::datatype).null ||
        find_live<Kind::datatype>(from_handle<MPI_Datatype>(handle)) != nullptr)
        return;
    registry.add_predefined(Kind::datatype, handle,
                            "a datatype from " + std::string(slot.site().call->name),
                            objects::no_instance);
}

// MPICH hands out a datatype's own handle with one more reference, and Open MPI a new handle.
void record_exposed(Slot &slot, MPI_Datatype type) {
    const int combiner = makeup_of(type).combiner;
    if (combiner == MPI_COMBINER_NAMED || combiner == MPI_COMBINER_F90_REAL ||
        combiner == MPI_COMBINER_F90_COMPLEX || combiner == MPI_COMBINER_F90_INTEGER)
        record_predefined(slot, to_handle(type));
    else
        registry.add(Kind::datatype, to_handle(type), users_site(slot), objects::no_instance)
            .listed_blocks = countless_blocks;
}

} // namespace

void free_released_datatypes(Slot &slot) {
    PmpiEngineOps ops(slot);
    lifecycle::collect_datatypes(slot, ops);
}

void record_made(Slot &slot, Kind kind, Handle handle, InstanceId instance) {
    if (engine::is_built_in(kind, handle)) {
        registry.add_predefined(kind, handle, "the engine's own " + std::string(noun(kind)),
                                outside_instances);
    } else if (handle != info_of(kind).null) {
        registry.add(kind, handle, users_site(slot), instance);
    }
}

int make_struct(Slot &slot, Forward forward, std::int64_t count, const MPI_Datatype *parts,
                MPI_Datatype *type) {
    std::int64_t blocks = 0;
    for (std::int64_t index = 0; parts != nullptr && index < count; index++) {
        const Object *part = find<Kind::datatype>(parts[index]);
        if (is_gone(part))
            if (const int error = refuse_stale(slot, *part)) return error;
        blocks += blocks_of(1, part);
    }
    return make_datatype(slot, forward, blocks_of(blocks, nullptr), type);
}

int make_predefined(Slot &slot, Forward forward, const Made &output) {
    const int error = forward();
    if (error == MPI_SUCCESS) record_predefined(slot, output.read(output.place));
    return error;
}

int dup_datatype(Slot &slot, Forward forward, Object *original, MPI_Datatype *copy) {
    if (const int error = forward()) return error;
    Object &made =
        registry.add(Kind::datatype, to_handle(*copy), users_site(slot), objects::no_instance);
    if (original == nullptr) return MPI_SUCCESS;
    made.listed_blocks = original->listed_blocks;
    made.is_uncommitted = original->is_uncommitted;
    const int error = [&] {
        ScopeExit undo([&] {
            registry.retire(made, Life::freed, slot.site());
            api.Type_free(copy);
        });
        const int result = copy_attributes(slot, *original, made);
        if (result == MPI_SUCCESS) undo.dismiss();
        return result;
    }();
    return error == MPI_SUCCESS ? error : raise_for_callback(slot, *original, "copy", error);
}

int expose_contents(Slot &slot, Forward forward, MPI_Datatype type, const MPI_Datatype *parts) {
    if (const int error = forward()) return error;
    for (MPI_Datatype part : std::span(parts, makeup_of(type).parts)) record_exposed(slot, part);
    return MPI_SUCCESS;
}

int expose_view(Slot &slot, Forward forward, const MPI_Datatype *element,
                const MPI_Datatype *layout) {
    if (const int error = forward()) return error;
    record_exposed(slot, *element);
    record_exposed(slot, *layout);
    return MPI_SUCCESS;
}

int unmodelled(Slot &slot, Forward forward, std::initializer_list<Made> outputs,
               InstanceId instance) {
    limit_proof(tracker.limits.whole_rank(), LimitReason::unmodelled_call);
    if (const int error = forward()) return error;
    for (const Made &output : outputs) {
        if (output.place == nullptr) continue;
        const Handle handle = output.read(output.place);
        if (output.kind == Kind::comm || output.kind == Kind::window || output.kind == Kind::file)
            record_foreign(slot, output.kind, handle, instance);
        else
            record_made(slot, output.kind, handle,
                        output.kind == Kind::group ? instance : outside_instances);
    }
    return MPI_SUCCESS;
}

int set_name(Slot & /*slot*/, Forward forward, Object *object, const char *name) {
    const int error = forward();
    if (error == MPI_SUCCESS && object != nullptr && name != nullptr)
        registry.rename(*object, {name, strnlen(name, MPI_MAX_OBJECT_NAME - 1)});
    return error;
}

// Freeing the communicator detaches the buffer, which the user may then reuse.
int attach_buffer(Slot & /*slot*/, Forward forward, Object *comm) {
    if (comm != nullptr) comm->frees_at_once = true;
    return forward();
}

} // namespace exeunt::pmpi
