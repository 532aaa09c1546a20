// MPICH's functions end in MPIR_Err_return_comm or its like if they fail, which they call by its
// exported name. So ours comes first. With a build that hides the name, errors go unexplained.
#include "pmpi/errors/engine_errors.hpp"
#include "pmpi/errors/errors.hpp"
#include "pmpi/errors/file_errors.hpp"

namespace exeunt::pmpi {
namespace {

// In doubt an error counts as handled, since the job may go on.
bool will_be_fatal(Kind kind, const void *object) {
    if (!may_handle_errors) return true;
    if (!state.usable()) return false;
    // The engine may hold a lock now that a question about a handler would need.
    const bool may_ask = !concurrent;
    const bool by_default = may_ask ? defaults_are_fatal() : defaults_were_always_fatal();
    if (object == nullptr) return by_default;
    // Each of MPICH's objects starts with its handle, which the standard ABI translates.
    if (!engine::marks_built_in_handles) return false;
    const Object *record = registry.find(kind, to_handle(*static_cast<const int *>(object)));
    if (record == nullptr || !record->is_live()) return false;
    if (may_ask)
        return is_fatal(kind, record->handle) && (record->has_own_errhandler || by_default);
    return by_default && watched(record) != nullptr &&
           (record->predefined || !record->has_own_errhandler);
}

int raise_in(const char *symbol, Kind kind, void *object, const char *function, int code) {
    engine::load();
    auto *own = reinterpret_cast<int (*)(void *, const char *, int)>(engine::symbol(symbol));
    return raise_engine_error(code, will_be_fatal(kind, object), function,
                              [&] { return own(object, function, code); });
}

} // namespace

const bool hook_sees_file_errors = false;

EXEUNT_EXPORT int MPIR_Err_return_comm(void *comm, const char *function, int code) {
    return raise_in(__func__, Kind::comm, comm, function, code);
}

EXEUNT_EXPORT int MPIR_Err_return_win(void *window, const char *function, int code) {
    return raise_in(__func__, Kind::window, window, function, code);
}

} // namespace exeunt::pmpi
