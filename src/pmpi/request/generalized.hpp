// Generalized requests, whose callbacks the engine runs and which may themselves call MPI.
#pragma once

#include "pmpi/request/requests.hpp"

namespace exeunt::pmpi {

int begin_generalized(Slot &slot, Forward forward, MPI_Grequest_query_function *query,
                      MPI_Grequest_free_function *free, MPI_Grequest_cancel_function *cancel,
                      void *state, MPI_Request *request);

// For an extension's kind, whose callbacks the watch cannot follow.
int begin_unmodelled_request(Slot &slot, Forward forward, MPI_Request *request);

} // namespace exeunt::pmpi
