// The sessions model. An engine without it gets only the parts that others call.
#pragma once

#include "pmpi/handles.hpp"

namespace exeunt::pmpi {

#if defined(MPI_SESSION_NULL)
int init_session(const CallInfo &info, Caller caller, Forward forward, MPI_Errhandler handler,
                 const MPI_Session *session);
int finalize_session(const CallInfo &info, Caller caller, Forward forward,
                     const MPI_Session *session);
#endif

InstanceId instance_of_session(Handle session);

// An engine may put off most of its start, threads included, until a session's first communicator.
int while_session_connects(Forward forward);

// MPI_Session_init is local, so without MPI_Init the watch starts with the first communicator
// that has every rank. Collective over it.
void watch_sessions_over(MPI_Comm everyone);

} // namespace exeunt::pmpi
