// Errors that Exeunt finds go through the same error handlers as the engine's own.
// The explanation is worked out and printed only if the handler is going to end the job.
#pragma once

#include "lifecycle/notices.hpp"
#include "pmpi/errors/engine_errors.hpp"
#include "pmpi/errors/error_text.hpp"
#include "pmpi/handles.hpp"

#include <functional>

namespace exeunt::pmpi {

using Explanation = std::function<report::Notice()>;

// On a living communicator, window or file; with any other `object`, on the default handler.
// Returns `code`, if the handler returns.
int raise(Slot &slot, const Object *object, int code, const Explanation &explanation);

// `which` is "copy" or "delete", and `code` is what the callback returned.
int raise_for_callback(Slot &slot, const Object &object, std::string_view which, int code);

int raise_for_null(Slot &slot, const Object *object, std::string_view argument);

// On MPI_FILE_NULL's handler, with MPI_ERR_FILE.
int raise_for_bad_file(Slot &slot, const Explanation &explanation);

// Returns if there is no communicator to abort on.
void abort_in_engine(int status);

// For a call outside MPI, which has only the initial handler (MPI-4.1, 9.3).
[[noreturn]] void end_process(const report::Notice &notice);

// Whether an error on this communicator would end the job.
bool errors_are_fatal(const Object &comm);

// Of a communicator, window or file's own handler.
bool is_fatal(Kind kind, Handle handle);

// Whether an error that has no object is sure to end the job, whichever of MPI_COMM_WORLD and
// MPI_COMM_SELF the engine raises it on.
bool defaults_are_fatal();
// The same ever since init. It does not ask the engine.
bool defaults_were_always_fatal();

// While it lives, errors on a communicator are returned.
class ErrorsReturn {
public:
    explicit ErrorsReturn(MPI_Comm comm) : comm_(comm) {
        note_handler(MPI_ERRORS_RETURN);
        api.Comm_get_errhandler(comm, &usual_);
        api.Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    }
    ~ErrorsReturn() {
        give_usual_handler(comm_);
        api.Errhandler_free(&usual_);
    }
    ErrorsReturn(const ErrorsReturn &) = delete;
    ErrorsReturn &operator=(const ErrorsReturn &) = delete;

    // Also for a communicator that has inherited the wrong one meanwhile.
    void give_usual_handler(MPI_Comm comm) const { api.Comm_set_errhandler(comm, usual_); }

private:
    MPI_Comm comm_;
    MPI_Errhandler usual_ = MPI_ERRHANDLER_NULL;
};

// Calls that Exeunt answers by itself may race with finalize in another thread, when the engine
// cannot be asked. They then return their errors if the default handler was not fatal.
void remember_default_handler();
inline constinit Relaxed<const Slot *> finalizing_thread;

} // namespace exeunt::pmpi
