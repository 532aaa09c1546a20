#include "pmpi/errors/errors.hpp"

#include "report/output.hpp"
#include "util/job.hpp"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>

namespace exeunt::pmpi {
namespace {

constinit Relaxed<bool> default_was_fatal{true};
constinit Relaxed<bool> had_other_default{false};
constinit Relaxed<bool> aborts_alone{false};

// For each type of handle that has an error handler.
template <class Type, class Get>
bool has_fatal_handler(Get get, Handle handle) {
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    if (get(from_handle<Type>(handle), &handler) != MPI_SUCCESS) return true;

    const bool fatal = is_fatal_handler(handler);
    if (handler != MPI_ERRHANDLER_NULL) api.Errhandler_free(&handler);
    return fatal;
}

bool world_and_self_are_fatal() {
    return is_fatal(Kind::comm, to_handle(MPI_COMM_WORLD)) &&
           is_fatal(Kind::comm, to_handle(MPI_COMM_SELF));
}

// MPI 4.0 moved errors that have no object from MPI_COMM_WORLD to MPI_COMM_SELF. Programs that
// have never set the latter's handler mean the former's.
const Object *default_target() {
    if (!state.world_is_open()) return nullptr;
    const Object *self = find<Kind::comm>(MPI_COMM_SELF);
    return engine::has_sessions && self != nullptr && self->has_own_errhandler
               ? self
               : find<Kind::comm>(MPI_COMM_WORLD);
}

const Object *target_of(const Object *object, int code) {
    if (object == nullptr || object->comm_state == nullptr || !object->is_live())
        return default_target();
    // Programs expect a bad keyval to be refused quietly if only MPI_COMM_WORLD returns errors.
    const bool falls_back = engine::errors_fall_back || code == MPI_ERR_KEYVAL;
    if (falls_back && !object->has_own_errhandler && object->instance == objects::world_instance &&
        object->kind != Kind::file && is_fatal(object->kind, object->handle))
        return default_target();
    return object;
}

void call_handler(const Object &target, int code) {
    if (target.kind == Kind::window)
        api.Win_call_errhandler(from_handle<MPI_Win>(target.handle), code);
    else if (target.kind == Kind::file)
        api.File_call_errhandler(from_handle<MPI_File>(target.handle), code);
    else
        api.Comm_call_errhandler(from_handle<MPI_Comm>(target.handle), code);
}

void prepare_for_fatal_handler(const report::Notice &notice, int code) {
    report_end_of_job(nullptr, [&] { return notice; });
    const bool has_world = state.world_is_open();
    state.disown();
    if (!engine::fatal_errors_end_job && has_world) abort_in_engine(code);
}

// An exit handler that a library's destructor adds runs after all destructors, of which some write
// the program's files, as Fortran's does.
[[gnu::destructor]] void end_lone_abort_last() {
    const auto end = [](int status, void * /*unused*/) {
        static_cast<void>(std::fflush(nullptr));
        report::let_launcher_read();
        engine::after_lone_abort(status);
    };
    if (aborts_alone) on_exit(end, nullptr);
}

} // namespace

bool is_fatal(Kind kind, Handle handle) {
    if (kind == Kind::window) return has_fatal_handler<MPI_Win>(api.Win_get_errhandler, handle);
    if (kind == Kind::file) return has_fatal_handler<MPI_File>(api.File_get_errhandler, handle);
    return has_fatal_handler<MPI_Comm>(api.Comm_get_errhandler, handle);
}

bool defaults_are_fatal() {
    return state.world_is_open() && world_and_self_are_fatal();
}

bool defaults_were_always_fatal() {
    return state.world_is_open() && !had_other_default;
}

int raise(Slot &slot, const Object *object, int code, const Explanation &explanation) {
    const bool engine_may_vanish =
        state.phase() == lifecycle::Phase::finalizing && finalizing_thread != &slot;
    const Object *target = state.usable() && !engine_may_vanish ? target_of(object, code) : nullptr;
    if (target == nullptr) {
        if (default_was_fatal) end_process(explanation());
        return code;
    }
    if (is_fatal(target->kind, target->handle)) prepare_for_fatal_handler(explanation(), code);
    call_handler(*target, code);
    return code;
}

int raise_for_callback(Slot &slot, const Object &object, std::string_view which, int code) {
    const Site site = users_site(slot);
    return raise(slot, &object, code, [&] {
        return error_text::callback_failed(site, registry.facts(object), which, code);
    });
}

int raise_for_null(Slot &slot, const Object *object, std::string_view argument) {
    const Site site = users_site(slot);
    return raise(slot, object, MPI_ERR_ARG,
                 [&] { return error_text::null_pointer(site, argument); });
}

int raise_for_bad_file(Slot & /*slot*/, const Explanation &explanation) {
    if (is_fatal(Kind::file, to_handle(MPI_FILE_NULL)))
        prepare_for_fatal_handler(explanation(), MPI_ERR_FILE);
    engine::call_null_files_handler();
    return MPI_ERR_FILE;
}

void abort_in_engine(int status) {
    // Launchers end the whole job in any case, but Hydra's status is sure only with the world.
    std::optional<Handle> comm;
    if (state.world_is_open() || engine::has_world_without_init())
        comm = to_handle(MPI_COMM_WORLD);
    else
        registry.visit_living(Kind::comm, [&](const Object &older) { comm = older.handle; });
    if (!comm) return;
    aborts_alone = job().ranks == 1;
    api.Abort(from_handle<MPI_Comm>(*comm), status);
}

void end_process(const report::Notice &notice) {
    report_end_of_job(nullptr, [&] { return notice; });
    static_cast<void>(std::fflush(nullptr));
    const bool in_mpi = state.usable() && state.phase() != lifecycle::Phase::finalizing;
    state.disown();
    if (in_mpi) abort_in_engine(1);
    _exit(1);
}

bool errors_are_fatal(const Object &comm) {
    const Object *target = target_of(&comm, MPI_ERR_OTHER);
    return target != nullptr && is_fatal(Kind::comm, target->handle);
}

void remember_default_handler() {
    const Object *target = default_target();
    default_was_fatal = target == nullptr || is_fatal(Kind::comm, target->handle);
    if (!default_was_fatal) may_handle_errors = true; // the launcher may have chosen the handler
    if (!world_and_self_are_fatal()) had_other_default = true;
}

} // namespace exeunt::pmpi
