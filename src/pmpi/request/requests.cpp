#include "pmpi/request/requests.hpp"

#include "pmpi/errors/file_errors.hpp"
#include "pmpi/pt2pt/messages.hpp"

namespace exeunt::pmpi {
namespace {

using watch::Request;

void set_wait(watch::WaitRecord &wait, WaitTraits traits, const Object *object) {
    wait.set(traits, watched(object) == nullptr ? watch::no_object : object->comm_state->id);
    if (object != nullptr && object->comm_state->foreign) limit_proof(wait, LimitReason::other_job);
}

template <class Action>
void for_each_persistent(int count, const MPI_Request *handles, Action action) {
    for (int index = 0; handles != nullptr && index < count; index++) {
        Request *request = tracker.requests.claim(to_handle(handles[index]));
        if (request == nullptr) continue;
        if (request->persistent) action(tracker, *request);
        watch::Requests::unclaim(*request);
    }
}

} // namespace

void begin_shared(const Slot &slot, const MPI_Request *variable) {
    objects::SharedRequests::of_process().begin(variable, slot.site());
}

int begin_request(Slot &slot, Forward forward, WaitTraits traits, const Object *object,
                  MPI_Request *request) {
    const int error = call_on_file(forward, object);
    if (Request *record = Recorder{slot, request}(error)) set_wait(record->wait, traits, object);
    return error;
}

int wait_on_engine(Slot &slot, Forward forward, const Object *object) {
    const bool is_file = object != nullptr && object->kind == Kind::file;
    set_wait(slot.wait, {.kind = DependencyKind::engine, .does_io = is_file},
             is_file ? nullptr : object);
    return block(slot, [&] { return call_on_file(forward, object); });
}

int block_unmodelled(Slot &slot, Forward forward, LimitReason reason) {
    slot.wait.set({});
    limit_proof(slot.wait, reason);
    return block(slot, forward);
}

int begin_unmodelled(Slot &slot, Forward forward, LimitReason reason, MPI_Request *request,
                     Form form) {
    const int error = forward();
    if (Request *record = Recorder{slot, request, form}(error)) {
        record->wait.set({});
        limit_proof(record->wait, reason);
    }
    return error;
}

int start(Slot &slot, Forward forward, int count, const MPI_Request *handles) {
    for_each_persistent(count, handles, [&](watch::Tracker &rank, Request &request) {
        watch::start_request(rank, request);
        if (const watch::WaitRecord &wait = request.wait; wait.kind() == DependencyKind::send)
            slot.sends.note(request.begun.get(), wait);
    });
    return watch::on_failure(forward,
                             [&] { for_each_persistent(count, handles, watch::doubt_start); });
}

int free_request(Slot & /*slot*/, Forward forward, const MPI_Request *handle) {
    if (handle == nullptr) return forward();
    end_if_shared(*handle, handle);
    const ScopeExit settle([&, given = to_handle(*handle), started = tracker.requests.started()] {
        Request *request =
            *handle == MPI_REQUEST_NULL ? tracker.requests.claim(given, started) : nullptr;
        if (request == nullptr) return;
        if (request->state == Request::State::active) has_unattended_sends = true;
        watch::free_request(tracker, *request);
    });
    return forward();
}

int cancel_request(Slot & /*slot*/, Forward forward, const MPI_Request *handle) {
    if (handle == nullptr) return forward();
    end_if_shared(*handle, handle);
    watch::cancel_request(tracker, to_handle(*handle));
    return forward();
}

} // namespace exeunt::pmpi
