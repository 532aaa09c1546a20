// Beginning requests, and blocking where there is no peer to name.
#pragma once

#include "pmpi/handles.hpp"
#include "util/scope.hpp"
#include "watch/track/requests.hpp"

namespace exeunt::pmpi {

using watch::DependencyKind;
using watch::WaitTraits;

enum class Form : std::uint8_t { blocking, nonblocking, persistent };

// The record for a request that a call has just returned. Null if there is nothing to wait for.
[[gnu::always_inline]] inline watch::Request *
track(const Slot &slot, int error, const MPI_Request *request, bool persistent = false) {
    if (error != MPI_SUCCESS || engine::is_shared_request(to_handle(*request))) return nullptr;
    return &watch::requests.add(to_handle(*request), slot.site(), persistent);
}

// Other members of `object`, which may be null, might have to enter MPI for it to progress.
int begin_request(Slot &slot, Forward forward, WaitTraits traits, const Object *object,
                  MPI_Request *request);
int wait_on_engine(Slot &slot, Forward forward, const Object *object);

int wait_on_unknown(Slot &slot, Forward forward);
int init_unknown_request(Slot &slot, Forward forward, MPI_Request *request);

int start(Slot &slot, Forward forward, int count, const MPI_Request *handles);
int free_request(Slot &slot, Forward forward, const MPI_Request *handle);
int cancel_request(Slot &slot, Forward forward, const MPI_Request *handle);

} // namespace exeunt::pmpi
