// Beginning requests, and blocking where there is no peer to name.
#pragma once

#include "objects/shared_requests.hpp"
#include "pmpi/handles.hpp"
#include "util/scope.hpp"
#include "watch/track/request_rules.hpp"

namespace exeunt::pmpi {

using watch::DependencyKind;
using watch::WaitTraits;

enum class Form : std::uint8_t { blocking, nonblocking, persistent };

[[gnu::cold]] void begin_shared(const Slot &slot, const MPI_Request *variable);

// `given` is what the program's variable held before the call.
inline void end_if_shared(MPI_Request given, const MPI_Request *variable) {
    if (objects::counts_shared_requests && engine::is_shared_request(to_handle(given))) [[unlikely]]
        objects::SharedRequests::of_process().end(variable);
}

// Makes the record for a request that a call has just returned, unless there is nothing to wait
// for.
struct Recorder {
    const Slot &slot;
    const MPI_Request *request;
    Form form = Form::nonblocking;
    watch::Ledger::Line *line = nullptr; // of a receive

    [[gnu::always_inline]] watch::Request *operator()(int error) const {
        if (error != MPI_SUCCESS) [[unlikely]]
            return nullptr;
        if (engine::is_shared_request(to_handle(*request))) {
            if (objects::counts_shared_requests) [[unlikely]]
                begin_shared(slot, request);
            return nullptr;
        }
        return &tracker.requests.add(to_handle(*request), slot.site(), form == Form::persistent,
                                     line);
    }
};

// Other members of `object`, which may be null, might have to enter MPI for it to progress.
int begin_request(Slot &slot, Forward forward, WaitTraits traits, const Object *object,
                  MPI_Request *request);
int wait_on_engine(Slot &slot, Forward forward, const Object *object);

// For a wait whose end the watch cannot foresee.
int block_unmodelled(Slot &slot, Forward forward, LimitReason reason);
int begin_unmodelled(Slot &slot, Forward forward, LimitReason reason, MPI_Request *request,
                     Form form = Form::nonblocking);

int start(Slot &slot, Forward forward, int count, const MPI_Request *handles);
int free_request(Slot &slot, Forward forward, const MPI_Request *handle);
int cancel_request(Slot &slot, Forward forward, const MPI_Request *handle);

} // namespace exeunt::pmpi
