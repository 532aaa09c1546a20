// MPICH's functions end in MPIR_Err_return_comm or its like if they fail, which they call by its
// exported name. So ours comes first. With a build that hides the name, errors go unexplained.
#include "pmpi/errors/engine_errors.hpp"
#include "pmpi/errors/errors.hpp"

namespace exeunt::pmpi {
namespace {

constinit Relaxed<Handle> file_stand_in{0};

// In doubt an error counts as handled, since the job may go on.
bool will_be_fatal(Kind kind, const void *object) {
    if (!may_handle_errors) return true;
    // The engine may hold a lock now that a question about the handler would need.
    if (concurrent || !state.usable()) return false;
    if (object == nullptr) return defaults_are_fatal();
    // Each of MPICH's objects starts with its handle, which the standard ABI translates.
    if (!engine::marks_built_in_handles) return false;
    const Object *record = registry.find(kind, to_handle(*static_cast<const int *>(object)));
    return record != nullptr && record->is_live() && is_fatal(kind, record->handle) &&
           (record->has_own_errhandler || defaults_are_fatal());
}

int raise_in(const char *symbol, Kind kind, void *object, const char *function, int code) {

    engine::load();
    auto *own = reinterpret_cast<int (*)(void *, const char *, int)>(engine::symbol(symbol));
    return raise_engine_error(code, will_be_fatal(kind, object), function,
                              [&] { return own(object, function, code); });
}

// NOLINTNEXTLINE(readability-non-const-parameter,cert-dcl50-cpp): MPI gives the signature
void report_file_error(MPI_File *file, int *code, ...) {
    raise_engine_error(*code, true, nullptr, [&] {
        api.File_set_errhandler(*file, MPI_ERRORS_ARE_FATAL);
        return api.File_call_errhandler(*file, *code);
    });
}

} // namespace

MPI_Errhandler file_handler_for_engine(MPI_Errhandler handler) {
    if (handler != MPI_ERRORS_ARE_FATAL || !state.world_is_open()) return handler;
    static const MPI_Errhandler stand_in = [] {
        MPI_Errhandler made = MPI_ERRORS_ARE_FATAL;
        api.File_create_errhandler(report_file_error, &made);
        file_stand_in = to_handle(made);
        return made;
    }();
    return stand_in;
}

void file_handler_for_program(MPI_Errhandler &handler) {
    if (to_handle(handler) != file_stand_in || !state.world_is_open()) return;
    api.Errhandler_free(&handler);
    handler = MPI_ERRORS_ARE_FATAL;
}

EXEUNT_EXPORT int MPIR_Err_return_comm(void *comm, const char *function, int code) {
    return raise_in(__func__, Kind::comm, comm, function, code);
}

EXEUNT_EXPORT int MPIR_Err_return_win(void *window, const char *function, int code) {
    return raise_in(__func__, Kind::window, window, function, code);
}

} // namespace exeunt::pmpi
