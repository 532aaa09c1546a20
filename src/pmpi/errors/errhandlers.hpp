// The program's own error handlers, which the engine runs in the middle of a call.
#pragma once

#include "pmpi/errors/engine_errors.hpp"
#include "pmpi/object/create.hpp"

namespace exeunt::pmpi {

// A function to give the engine in place of `handler`, which marks the user's code and calls it.
attr::Function stand_in_for_handler(attr::Function handler, bool code_by_value);

// Whether the program has made or set one.
inline constinit Relaxed<bool> has_own_handlers{false};

// As MPICH's MPIX handlers do.
template <class Handler>
constexpr bool takes_code_by_value = false;
template <class Native>
constexpr bool takes_code_by_value<void(Native, int, void *)> = true;

template <class Handler>
int make_errhandler(Slot &slot, Forward forward, Handler **handler, const Made &output,
                    InstanceId instance) {
    *handler = reinterpret_cast<Handler *>(stand_in_for_handler(
        reinterpret_cast<attr::Function>(*handler), takes_code_by_value<Handler>));
    return make(slot, forward, output, instance);
}

int set_errhandler(Slot &slot, Forward forward, Kind kind, Handle handle, MPI_Errhandler handler);

// A handler may set its code to MPI_SUCCESS. The call has failed all the same, and our records must
// not say otherwise, so that takes effect only on the way back to the program.
[[gnu::cold]] int unless_cleared(const CallInfo &call, int error);

inline int result_of(const CallInfo &call, int error) {
    if (error != MPI_SUCCESS) [[unlikely]]
        return unless_cleared(call, error);
    return MPI_SUCCESS;
}

} // namespace exeunt::pmpi
