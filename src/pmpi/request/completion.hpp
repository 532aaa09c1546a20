// The wait and test families.
#pragma once

#include "pmpi/request/requests.hpp"

namespace exeunt::pmpi {

enum class Blocks : bool { no, yes };

// `statuses` is the wrapper's own argument, which `forward` reads when it is called.

// All complete together, or with a `flag` that is false, none does.
int complete_all(Slot &slot, Forward forward, Blocks blocks, int count, MPI_Request *handles,
                 const int *flag, MPI_Status *&statuses);

// `indices` names those that completed: `*completed` of them, or without `completed`, one at most.
int complete_some(Slot &slot, Forward forward, Blocks blocks, int count, MPI_Request *handles,
                  const int *completed, const int *indices, MPI_Status *&statuses);

} // namespace exeunt::pmpi
