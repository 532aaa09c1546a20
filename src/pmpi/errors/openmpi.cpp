// Open MPI runs every error handler through one function, which it calls by its exported name. So
// ours comes first. With a build that binds the name inside the library, errors go unexplained.
#include "pmpi/errors/engine_errors.hpp"
#include "pmpi/errors/errors.hpp"
#include "pmpi/errors/file_errors.hpp"

namespace exeunt::pmpi {

const bool hook_sees_file_errors = true;

// Version 5 passes no handler for an error that belongs to no object.
EXEUNT_EXPORT int ompi_errhandler_invoke(MPI_Errhandler handler, void *object, int type, int code,
                                         const char *function) {
    engine::load();
    auto *own = reinterpret_cast<decltype(&ompi_errhandler_invoke)>(engine::symbol(__func__));
    const bool is_fatal = handler == nullptr ? defaults_are_fatal() : is_fatal_handler(handler);
    return raise_engine_error(code, is_fatal, function,
                              [&] { return own(handler, object, type, code, function); });
}

} // namespace exeunt::pmpi
