#include "pmpi/handles.hpp"

#include "lifecycle/finalize/cleanup.hpp"
#include "pmpi/errors/errors.hpp"

namespace exeunt::pmpi {
namespace {

template <class Type, class Free>
int free_copy(const Free &free, Handle handle) {
    auto copy = from_handle<Type>(handle);
    return free(&copy);
}

} // namespace

KindInfo info_of(Kind kind) {
    switch (kind) {
    case Kind::comm:
        return {to_handle(MPI_COMM_NULL), "MPI_COMM_NULL", MPI_ERR_COMM};
    case Kind::window:
        return {to_handle(MPI_WIN_NULL), "MPI_WIN_NULL", MPI_ERR_WIN};
    case Kind::datatype:
        return {to_handle(MPI_DATATYPE_NULL), "MPI_DATATYPE_NULL", MPI_ERR_TYPE};
    case Kind::file:
        return {to_handle(MPI_FILE_NULL), "MPI_FILE_NULL", MPI_ERR_FILE};
    case Kind::op:
        return {to_handle(MPI_OP_NULL), "MPI_OP_NULL", MPI_ERR_OP};
    case Kind::group:
        return {to_handle(MPI_GROUP_NULL), "MPI_GROUP_NULL", MPI_ERR_GROUP};
    case Kind::info:
        return {to_handle(MPI_INFO_NULL), "MPI_INFO_NULL", MPI_ERR_INFO};
    case Kind::errhandler:
        return {to_handle(MPI_ERRHANDLER_NULL), "MPI_ERRHANDLER_NULL", MPI_ERR_ARG};
    case Kind::keyval:
    case Kind::request:
    case Kind::message:
        break;
    }
    return {to_handle(int{MPI_KEYVAL_INVALID}), "MPI_KEYVAL_INVALID", MPI_ERR_KEYVAL};
}

int free_in_engine(Kind kind, Handle handle) {
    switch (kind) {
    case Kind::comm:
        return free_copy<MPI_Comm>(api.Comm_free, handle);
    case Kind::window:
        return free_copy<MPI_Win>(api.Win_free, handle);
    case Kind::datatype:
        return free_copy<MPI_Datatype>(api.Type_free, handle);
    case Kind::file:
        return free_copy<MPI_File>(api.File_close, handle);
    case Kind::op:
        return free_copy<MPI_Op>(api.Op_free, handle);
    case Kind::group:
        return free_copy<MPI_Group>(api.Group_free, handle);
    case Kind::info:
        return free_copy<MPI_Info>(api.Info_free, handle);
    case Kind::errhandler:
        return free_copy<MPI_Errhandler>(api.Errhandler_free, handle);
    case Kind::keyval:
    case Kind::request:
    case Kind::message:
        break;
    }
    return MPI_ERR_INTERN;
}

int refuse_stale(Slot &slot, const Object &object, const Object *owner) {
    // The engine may hand its callbacks a handle that the user has freed and it still holds, and
    // may use a freed handle's value for an object of its own.
    if (slot.in_engines_callback() ||
        engine::calls_itself(symbolize::native_return_address(slot.frame.return_address)))
        return MPI_SUCCESS;
    // An operator on the engine's own thread is inside no call.
    if (lifecycle::is_in_reduction(object)) return MPI_SUCCESS;
    const Site site = users_site(slot);
    const auto explanation = [&] { return error_text::stale(site, object); };
    const int error_class = info_of(object.kind).error_class;
    return object.kind == Kind::file ? raise_for_bad_file(slot, explanation)
                                     : raise(slot, owner, error_class, explanation);
}

std::int64_t learn_size(Object &type) {
    MPI_Count size = 0;
    if (type.is_live()) api.Type_size_x(from_handle<MPI_Datatype>(type.handle), &size);
    type.size = std::max<std::int64_t>(size, 0);
    return type.size;
}

InstanceId instance_of(Kind kind, Handle handle) {
    const Object *object = registry.find(kind, handle);
    return object == nullptr || object->instance == objects::timeless ? objects::no_instance
                                                                      : object->instance;
}

} // namespace exeunt::pmpi
