// One-sided communication: the bounds of windows, epochs and origin buffers.
#pragma once

#include "check/call.hpp"

namespace exeunt::check {

// `size` and `unit` describe this rank's part. A dynamic window has no bounds that an origin knows.
int make_window(const Call &call, MPI_Comm comm, std::int64_t size, std::int64_t unit,
                const MPI_Win *window);

struct Access {
    std::optional<Data> origin; // which is read
    std::optional<Data> result; // which is written
    int target = 0;
    std::int64_t displacement = 0;
    std::int64_t count = 0;
    MPI_Datatype type = {};
    std::optional<MPI_Op> op = {};
};

int access_window(const Call &call, MPI_Win window, const MPI_Request *request,
                  const Access &access);

// A call that completes, at the origin, the operations on one target or on all.
int complete_accesses(const Call &call, MPI_Win window, std::optional<int> target = std::nullopt);
int fence_window(const Call &call, MPI_Win window, int assertions);
void before_free(const CallInfo &info, pmpi::Caller caller, const MPI_Win *window);

// In finalize.
void raise_unfenced_windows(Site finalize);

} // namespace exeunt::check
