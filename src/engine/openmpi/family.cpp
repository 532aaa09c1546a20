#include "engine/engine.hpp"

#include <dlfcn.h>
#include <execinfo.h>

#include <algorithm>

namespace exeunt::engine {
namespace {

bool is_one_of(void (*function)(), std::initializer_list<const char *> names) {
    return std::ranges::any_of(names, [&](const char *name) {
        return reinterpret_cast<void *>(function) == symbol(name);
    });
}

} // namespace

bool is_built_in(Kind kind, Handle handle) {
    return kind == Kind::errhandler &&
           handle == to_handle(dlsym(RTLD_DEFAULT, "ompi_mpi_errors_throw_exceptions"));
}

bool is_dup_callback(void (*function)()) {
    return function != nullptr &&
           is_one_of(function, {"OMPI_C_MPI_COMM_DUP_FN", "OMPI_C_MPI_TYPE_DUP_FN"});
}

bool is_null_callback(void (*function)()) {
    return function == nullptr ||
           is_one_of(function, {"OMPI_C_MPI_COMM_NULL_DELETE_FN", "OMPI_C_MPI_COMM_NULL_COPY_FN",
                                "OMPI_C_MPI_TYPE_NULL_DELETE_FN", "OMPI_C_MPI_TYPE_NULL_COPY_FN"});
}

// Its handler of crashes calls backtrace, whose first call allocates. After an abort inside malloc
// or free, that would wait for the heap's lock for ever.
Workarounds::Workarounds() {
    void *frame = nullptr;
    backtrace(&frame, 1);
}

Workarounds::~Workarounds() {
    static_cast<void>(variable_);
}

void after_lone_abort(int /*status*/) {}

void after_last_finalize() {}

// It refuses to call that handler by name, and does call it for a null file.
void call_null_files_handler() {
    int mode = 0;
    api.File_get_amode(MPI_FILE_NULL, &mode);
}

// Since version 5, under `mpiexec --with-ft ulfm`.
bool tolerates_faults() {
    static const auto *const enabled = static_cast<const bool *>(symbol("ompi_ftmpi_enabled"));
    return enabled != nullptr && *enabled;
}

bool locks_eagerly() {
    return false; // it depends on the one-sided component
}

bool can_restart() {
    return true;
}

bool has_world_without_init() {
    return false;
}

} // namespace exeunt::engine
