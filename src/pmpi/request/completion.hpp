// The wait and test families.
#pragma once

#include "pmpi/request/requests.hpp"

namespace exeunt::pmpi {

// `statuses` is the wrapper's own argument, which `forward` reads when it is called.

// All complete together, or with a `flag` that is false, none does.
int wait_all(Slot &slot, Forward forward, int count, MPI_Request *handles, MPI_Status *&statuses);
int test_all(Slot &slot, Forward forward, int count, MPI_Request *handles, const int *flag,
             MPI_Status *&statuses);
int test_one(Slot &slot, Forward forward, MPI_Request *handle, const int *flag,
             MPI_Status *&status);

// `indices` names those that completed: `*completed` of them, or without `completed`, one at most.
int wait_some(Slot &slot, Forward forward, int count, MPI_Request *handles, const int *completed,
              const int *indices, MPI_Status *&statuses);
// `*result` is 0 if it has to be tried again.
int test_some(Slot &slot, Forward forward, int count, MPI_Request *handles, const int *completed,
              const int *indices, MPI_Status *&statuses, const int *result);

} // namespace exeunt::pmpi
