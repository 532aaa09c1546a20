#include "pmpi/errors/file_errors.hpp"

#include "pmpi/errors/errors.hpp"

namespace exeunt::pmpi {
namespace {

// Another thread's call on the file would meet the wrong handler.
bool may_take_handler_off() {
    return !hook_sees_file_errors && has_fatal_file_handler &&
           (!concurrent || tracker.slots.count() == 1);
}

int with_handler_off(Forward forward, MPI_File file, const MPI_File *opened) {
    if (!is_fatal(Kind::file, to_handle(file))) return forward();
    MPI_Errhandler usual = MPI_ERRHANDLER_NULL; // a predefined one, so it need not be freed
    api.File_get_errhandler(file, &usual);
    api.File_set_errhandler(file, MPI_ERRORS_RETURN);
    const int error = forward();
    api.File_set_errhandler(file, usual);
    if (error != MPI_SUCCESS)
        return raise_engine_error(error, true, nullptr,
                                  [&] { return api.File_call_errhandler(file, error); });
    if (opened != nullptr) api.File_set_errhandler(*opened, usual); // it inherited the other one
    return error;
}

} // namespace

int call_on_file(Forward forward, const Object *object) {
    if (object == nullptr || object->kind != Kind::file || !may_take_handler_off())
        return forward();
    return with_handler_off(forward, from_handle<MPI_File>(object->handle), nullptr);
}

int call_to_open(Forward forward, const MPI_File *opened) {
    return may_take_handler_off() ? with_handler_off(forward, MPI_FILE_NULL, opened) : forward();
}

} // namespace exeunt::pmpi
