#include "binding/requests.hpp"

#include "binding/messages.hpp"
#include "lifecycle/capture.hpp"

namespace exeunt::binding {
namespace {

using watch::Request;
using watch::requests;

void set_step(watch::Step &step, Traits traits, const Object *object) {
    if (object != nullptr && object->team->foreign) traits.kind = NeedKind::unknown;
    step.set(traits, watched(object) == nullptr ? watch::no_object : object->team->id);
}

void start_one(Request &request) {
    watch::Step &step = request.step;
    if (request.members > 0) step.ordinal = step.ordinal + 1;
    if (request.counts_send)
        step.ordinal = watch::ledger.count_sent(step.object, step.peer, step.tag);
    requests.start(request);
}

// The engine may have started any of them, or none.
void doubt(Request &request) {
    watch::ledger.note_inexact();
    request.step.traits = Traits{.kind = NeedKind::unknown};
    request.members = 0;
    request.in_doubt = true;
}

template <class Action>
void for_each_persistent(Slot &call, int count, const MPI_Request *handles, Action action) {
    for (int index = 0; handles != nullptr && index < count; index++) {
        const Handle handle = to_handle(handles[index]);
        Request *request = requests.claim(handle, call);
        if (request == nullptr) {
            // A call whose error handler has not returned holds it, so this start goes uncounted.
            if (requests.knows(handle)) lifecycle::note_unmodelled_call();
            continue;
        }
        if (request->persistent) action(*request);
        watch::Requests::unclaim(*request);
    }
}

} // namespace

int begin_request(Slot &call, Forward forward, Traits traits, const Object *object,
                  MPI_Request *request) {
    const int error = forward();
    if (Request *record = track(call, error, request)) set_step(record->step, traits, object);
    return error;
}

int wait_on_engine(Slot &call, Forward forward, const Object *object) {
    const bool is_file = object != nullptr && object->kind == Kind::file;
    set_step(call.step, {.kind = NeedKind::engine, .does_io = is_file}, is_file ? nullptr : object);
    return block(call, forward);
}

int wait_on_unknown(Slot &call, Forward forward) {
    call.step.set({.kind = NeedKind::unknown});
    return block(call, forward);
}

int init_unknown_request(Slot &call, Forward forward, MPI_Request *request) {
    const int error = forward();
    if (Request *record = track(call, error, request, true))
        record->step.set({.kind = NeedKind::unknown});
    return error;
}

int start(Slot &call, Forward forward, int count, const MPI_Request *handles) {
    for_each_persistent(call, count, handles, start_one);
    ScopeExit failed([&] { for_each_persistent(call, count, handles, doubt); });
    const int error = forward();
    if (error == MPI_SUCCESS) failed.dismiss();
    return error;
}

int free_request(Slot &call, Forward forward, const MPI_Request *handle) {
    Request *request = handle == nullptr ? nullptr : requests.claim(to_handle(*handle), call);
    if (request == nullptr) return forward();
    const ScopeExit settle([&] {
        if (*handle != MPI_REQUEST_NULL) return watch::Requests::unclaim(*request);
        if (request->state == Request::State::active) has_unattended_sends = true;
        // It may yet take a message, and nobody will tell us.
        if (request->state == Request::State::active &&
            (request->step.traits.get().kind == NeedKind::receive || request->in_doubt))
            watch::ledger.note_inexact();
        watch::Requests::remove(*request);
    });
    return forward();
}

int cancel_request(Slot & /*call*/, Forward forward, const MPI_Request *handle) {
    if (handle != nullptr) requests.note_cancel(to_handle(*handle));
    return forward();
}

} // namespace exeunt::binding
