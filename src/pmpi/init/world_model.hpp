// Starting and ending the world model.
#pragma once

#include "pmpi/handles.hpp"

namespace exeunt::pmpi {

inline int answer(int *flag, bool value) {
    *flag = value ? 1 : 0;
    return MPI_SUCCESS;
}
[[gnu::cold]] int refuse_null_flag(const CallInfo &info, Caller caller);

// `start_checks` runs before any other thread can see that MPI is initialized, and returns whether
// the checking mode is on.
int init(const CallInfo &info, Caller caller, Forward forward, bool (*start_checks)());
int finalize(const CallInfo &info, Caller caller);
int abort_job(const CallInfo &info, Caller caller, Forward forward, MPI_Comm comm, int status);

// Sets up any instance, once the engine has started. The caller holds JobInfo::instance_lock.
void begin_instance(Slot &slot, InstanceId instance, MPI_Group world);

// Refuses to start an engine that would crash if it were started now.
bool would_restart_in_vain();

} // namespace exeunt::pmpi
