// Errors that the engine finds. Exeunt leaves the error handlers as they are, and steps in where
// the engine is about to run one: see mpich.cpp and openmpi.cpp in this folder.
#pragma once

#include "lifecycle/errors/failed_call.hpp"
#include "pmpi/handles.hpp"

#include <functional>

namespace exeunt::pmpi {

// Reports an error if it `is_fatal`, and then runs the engine's `handler`. `function` is the
// engine's own name for the call.
int raise_engine_error(int code, bool is_fatal, const char *function, Forward handler);

// The program is being handed this error, as a result or in its own handler.
void note_handled_error(Site site, int code);

// Reports a call of MPI_Abort.
void report_abort(const Slot &slot, MPI_Comm comm, int status);

// Publishes the notice with this thread's callers, if this rank is the first that ends the job. Any
// other waits for that report, so that it does not cut it short. `failed` may be null.
void report_end_of_job(lifecycle::FailedCall *failed,
                       const std::function<report::Notice()> &explain);

// Whether an error handler other than the fatal ones may be attached to a communicator, window or
// session.
inline constinit Relaxed<bool> may_handle_errors{false};

inline bool is_fatal_handler(MPI_Errhandler handler) {
#if defined(MPI_ERRORS_ABORT)
    if (handler == MPI_ERRORS_ABORT) return true;
#endif
    return handler == MPI_ERRORS_ARE_FATAL;
}

inline void note_handler(MPI_Errhandler handler) {
    if (!is_fatal_handler(handler)) may_handle_errors = true;
}

} // namespace exeunt::pmpi
