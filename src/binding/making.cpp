#include "binding/making.hpp"

#include "base/scope.hpp"
#include "binding/attributes.hpp"
#include "binding/engine_port.hpp"
#include "binding/errors.hpp"
#include "binding/teams.hpp"
#include "lifecycle/capture.hpp"
#include "lifecycle/cleanup.hpp"

#include <cstring>
#include <span>

namespace exeunt::binding {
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

void record_predefined(Slot &call, Handle handle) {
    if (handle == info_of(Kind::datatype).null ||
        find_live<Kind::datatype>(from_handle<MPI_Datatype>(handle)) != nullptr)
        return;
    objects.add_predefined(Kind::datatype, handle,
                           "a datatype from " + std::string(call.site().call->name),
                           registry::no_model);
}

// MPICH hands out a datatype's own handle with one more reference, and Open MPI a new handle.
void record_exposed(Slot &call, MPI_Datatype type) {
    const int combiner = makeup_of(type).combiner;
    if (combiner == MPI_COMBINER_NAMED || combiner == MPI_COMBINER_F90_REAL ||
        combiner == MPI_COMBINER_F90_COMPLEX || combiner == MPI_COMBINER_F90_INTEGER)
        record_predefined(call, to_handle(type));
    else
        objects.add(Kind::datatype, to_handle(type), users_site(call), registry::no_model)
            .listed_blocks = countless_blocks;
}

} // namespace

void free_released_datatypes(Slot &call) {
    EnginePort port(call);
    lifecycle::collect_datatypes(call, port);
}

void record_made(Slot &call, Kind kind, Handle handle, Model model) {
    if (engine::is_built_in(kind, handle)) {
        objects.add_predefined(kind, handle, "the engine's own " + std::string(noun(kind)),
                               outside_models);
    } else if (handle != info_of(kind).null) {
        objects.add(kind, handle, users_site(call), model);
    }
}

int make_struct(Slot &call, Forward forward, std::int64_t count, const MPI_Datatype *parts,
                MPI_Datatype *type) {
    std::int64_t blocks = 0;
    for (std::int64_t index = 0; parts != nullptr && index < count; index++) {
        const Object *part = find<Kind::datatype>(parts[index]);
        if (is_gone(part))
            if (const int error = refuse_stale(call, *part)) return error;
        blocks += blocks_of(1, part);
    }
    return make_datatype(call, forward, blocks_of(blocks, nullptr), type);
}

int make_predefined(Slot &call, Forward forward, const Made &output) {
    const int error = forward();
    if (error == MPI_SUCCESS) record_predefined(call, output.read(output.place));
    return error;
}

int dup_datatype(Slot &call, Forward forward, Object *original, MPI_Datatype *copy) {
    if (const int error = forward()) return error;
    Object &made =
        objects.add(Kind::datatype, to_handle(*copy), users_site(call), registry::no_model);
    if (original == nullptr) return MPI_SUCCESS;
    made.listed_blocks = original->listed_blocks;
    const int error = [&] {
        ScopeExit undo([&] {
            objects.retire(made, Life::freed, call.site());
            api.Type_free(copy);
        });
        const int result = copy_attributes(call, *original, made);
        if (result == MPI_SUCCESS) undo.dismiss();
        return result;
    }();
    return error == MPI_SUCCESS ? error : raise_for_callback(call, *original, "copy", error);
}

int expose_contents(Slot &call, Forward forward, MPI_Datatype type, const MPI_Datatype *parts) {
    if (const int error = forward()) return error;
    for (MPI_Datatype part : std::span(parts, makeup_of(type).parts)) record_exposed(call, part);
    return MPI_SUCCESS;
}

int expose_view(Slot &call, Forward forward, const MPI_Datatype *element,
                const MPI_Datatype *layout) {
    if (const int error = forward()) return error;
    record_exposed(call, *element);
    record_exposed(call, *layout);
    return MPI_SUCCESS;
}

int unmodelled(Slot &call, Forward forward, std::initializer_list<Made> outputs, Model model) {
    lifecycle::note_unmodelled_call();
    if (const int error = forward()) return error;
    for (const Made &output : outputs) {
        if (output.place == nullptr) continue;
        const Handle handle = output.read(output.place);
        if (output.kind == Kind::comm || output.kind == Kind::window || output.kind == Kind::file)
            record_foreign(call, output.kind, handle, model);
        else
            record_made(call, output.kind, handle,
                        output.kind == Kind::group ? model : outside_models);
    }
    return MPI_SUCCESS;
}

int set_name(Slot & /*call*/, Forward forward, Object *object, const char *name) {
    const int error = forward();
    if (error == MPI_SUCCESS && object != nullptr && name != nullptr)
        objects.rename(*object, {name, strnlen(name, MPI_MAX_OBJECT_NAME - 1)});
    return error;
}

// Freeing the communicator detaches the buffer, which the user may then reuse.
int attach_buffer(Slot & /*call*/, Forward forward, Object *comm) {
    if (comm != nullptr) comm->frees_at_once = true;
    return forward();
}

} // namespace exeunt::binding
