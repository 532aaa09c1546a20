#include "pmpi/request/requests.hpp"

#include "pmpi/pt2pt/messages.hpp"
#include "watch/capture/capture.hpp"

namespace exeunt::pmpi {
namespace {

using watch::Request;
using watch::requests;

void set_wait(watch::WaitRecord &wait, WaitTraits traits, const Object *object) {
    if (object != nullptr && object->comm_state->foreign) traits.kind = DependencyKind::unknown;
    wait.set(traits, watched(object) == nullptr ? watch::no_object : object->comm_state->id);
}

void start_one(Request &request) {
    watch::WaitRecord &wait = request.wait;
    if (request.members > 0) wait.ordinal = wait.ordinal + 1;
    if (request.counts_send)
        wait.ordinal = watch::ledger.count_sent(wait.object, wait.peer, wait.tag);
    requests.start(request);
}

// The engine may have started any of them, or none.
void doubt(Request &request) {
    watch::ledger.note_inexact();
    request.wait.traits = WaitTraits{.kind = DependencyKind::unknown};
    request.members = 0;
    request.in_doubt = true;
}

template <class Action>
void for_each_persistent(Slot &slot, int count, const MPI_Request *handles, Action action) {
    for (int index = 0; handles != nullptr && index < count; index++) {
        const Handle handle = to_handle(handles[index]);
        Request *request = requests.claim(handle, slot);
        if (request == nullptr) {
            // A call whose error handler has not returned holds it, so this start goes uncounted.
            if (requests.knows(handle)) watch::note_unmodelled_call();
            continue;
        }
        if (request->persistent) action(*request);
        watch::Requests::unclaim(*request);
    }
}

} // namespace

int begin_request(Slot &slot, Forward forward, WaitTraits traits, const Object *object,
                  MPI_Request *request) {
    const int error = forward();
    if (Request *record = track(slot, error, request)) set_wait(record->wait, traits, object);
    return error;
}

int wait_on_engine(Slot &slot, Forward forward, const Object *object) {
    const bool is_file = object != nullptr && object->kind == Kind::file;
    set_wait(slot.wait, {.kind = DependencyKind::engine, .does_io = is_file},
             is_file ? nullptr : object);
    return block(slot, forward);
}

int wait_on_unknown(Slot &slot, Forward forward) {
    slot.wait.set({.kind = DependencyKind::unknown});
    return block(slot, forward);
}

int init_unknown_request(Slot &slot, Forward forward, MPI_Request *request) {
    const int error = forward();
    if (Request *record = track(slot, error, request, true))
        record->wait.set({.kind = DependencyKind::unknown});
    return error;
}

int start(Slot &slot, Forward forward, int count, const MPI_Request *handles) {
    for_each_persistent(slot, count, handles, start_one);
    ScopeExit failed([&] { for_each_persistent(slot, count, handles, doubt); });
    const int error = forward();
    if (error == MPI_SUCCESS) failed.dismiss();
    return error;
}

int free_request(Slot &slot, Forward forward, const MPI_Request *handle) {
    Request *request = handle == nullptr ? nullptr : requests.claim(to_handle(*handle), slot);
    if (request == nullptr) return forward();
    const ScopeExit settle([&] {
        if (*handle != MPI_REQUEST_NULL) return watch::Requests::unclaim(*request);
        if (request->state == Request::State::active) has_unattended_sends = true;
        // It may yet take a message, and nobody will tell us.
        if (request->state == Request::State::active &&
            (request->wait.traits.get().kind == DependencyKind::receive || request->in_doubt))
            watch::ledger.note_inexact();
        watch::Requests::remove(*request);
    });
    return forward();
}

int cancel_request(Slot & /*slot*/, Forward forward, const MPI_Request *handle) {
    if (handle != nullptr) requests.note_cancel(to_handle(*handle));
    return forward();
}

} // namespace exeunt::pmpi
