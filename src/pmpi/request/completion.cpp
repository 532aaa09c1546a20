#include "pmpi/request/completion.hpp"

#include "pmpi/pt2pt/messages.hpp"
#include "pmpi/request/polled_waitall.hpp"

#include <algorithm>
#include <span>

namespace exeunt::pmpi {
namespace {

using watch::Request;

using watch::Waiting;

int source_in_world(const Request &request, int source) {
    if (source < 0) return watch::any_rank;
    if (request.wait.peer != watch::any_rank) return request.wait.peer;
    if (request.peer_map == nullptr) return source;
    // If the communicator has been freed, its whole map was filled in first.
    const int known = request.peer_map->world_rank(source);
    return known != objects::PeerMap::unknown ? known : learn_world_rank(*request.about, source);
}

[[gnu::noinline]] void finish_other(Request &request, const MPI_Status *status) {
    if (status == nullptr || !needs_status(request) || !request.is_receive())
        return complete_request(tracker, request, std::nullopt);
    int cancelled = 0;
    if (request.in_doubt) api.Test_cancelled(status, &cancelled);
    const bool has_source = cancelled == 0 && request.state == Request::State::active;
    complete_request(tracker, request,
                     watch::ReceiveStatus{cancelled != 0,
                                          has_source ? source_in_world(request, status->MPI_SOURCE)
                                                     : watch::any_rank,
                                          status->MPI_TAG});
}

std::span<const MPI_Request> awaited_handles(const Slot &slot) {
    return slot.awaited.handles<MPI_Request>();
}

// Request::no_handle for one that has no record.
constexpr auto key_of = [](MPI_Request native) {
    const Handle handle = to_handle(native);
    return engine::is_shared_request(handle) || native == MPI_REQUEST_NULL ? Request::no_handle
                                                                           : handle;
};

// Every engine gives MPI_STATUSES_IGNORE the value of MPI_STATUS_IGNORE.
[[gnu::always_inline]] inline bool finish(MPI_Request native, std::uint64_t started,
                                          const MPI_Status *statuses, std::size_t status_index) {
    const Handle handle = key_of(native);
    if (handle == Request::no_handle) return false;
    Request *request = tracker.requests.complete_if_plain(handle, started);
    if (request == nullptr) [[likely]]
        return true;
    const bool was_active = request->state == Request::State::active;
    finish_other(*request, statuses == MPI_STATUS_IGNORE ? nullptr : &statuses[status_index]);
    return was_active;
}

// While it lives, the engine writes statuses that the program has no use for.
class OwnStatuses {
public:
    OwnStatuses(MPI_Status *&statuses, int count, bool needed)
        : statuses_(statuses), given_(statuses) {
        if (!needed || statuses != MPI_STATUS_IGNORE) [[likely]]
            return;
        if (count > 1) many_ = std::make_unique_for_overwrite<MPI_Status[]>(count);
        statuses = count > 1 ? many_.get() : &one_;
    }
    ~OwnStatuses() { statuses_ = given_; }
    OwnStatuses(const OwnStatuses &) = delete;
    OwnStatuses &operator=(const OwnStatuses &) = delete;

private:
    MPI_Status *&statuses_;
    MPI_Status *given_;
    MPI_Status one_{};
    std::unique_ptr<MPI_Status[]> many_;
};

// What a wait for all must know beforehand of requests that are not plain.
struct Survey {
    bool needs_statuses = false;
    bool polls_first = false;
};

Survey survey(std::span<const MPI_Request> handles) {
    Survey found;
    if (tracker.requests.are_all_plain()) return found;
    std::size_t open = 0;
    for (const MPI_Request &handle : handles) {
        tracker.requests.visit_with_handle(to_handle(handle), [&](const Request &request) {
            open++;
            if (request.is_plain) return;
            found.needs_statuses |= needs_status(request);
            found.polls_first |= is_polled_alone(request, handles.size());
        });
    }
    found.polls_first &= open > 1;
    return found;
}

// `call` is the engine's part, blocking or not.
template <class Function>
int complete_some(Slot &slot, const Function &call, int count, MPI_Request *handles,
                  const int *completed, const int *indices, MPI_Status *&statuses) {
    const OwnStatuses own(statuses, completed == nullptr ? 1 : count, may_need_statuses());
    Completion completion(slot, count, handles);
    const int error = call();
    if (!completion.succeeds(error)) return error;
    const std::span<const MPI_Request> given = awaited_handles(slot);
    const int how_many = completed != nullptr ? *completed : 1; // MPI_UNDEFINED is negative
    for (int nth = 0; nth < how_many; nth++) {
        if (static_cast<std::size_t>(indices[nth]) >= given.size()) continue;
        slot.polls().note_progress();
        end_if_shared(given[indices[nth]], &handles[indices[nth]]);
        finish(given[indices[nth]], slot.awaited.started(), statuses, nth);
    }
    return error;
}

} // namespace

EXEUNT_HOT bool Completion::complete_all(const Slot &slot, const MPI_Request *variables,
                                         const MPI_Status *statuses) {
    const std::span<const MPI_Request> handles = awaited_handles(slot);
    const std::uint64_t started = slot.awaited.started();
    if (objects::counts_shared_requests) [[unlikely]]
        for (const MPI_Request &given : handles) end_if_shared(given, variables++);
    bool any_was_active = false;
    const std::span rest =
        tracker.requests.complete_leading_plain(handles, key_of, started, any_was_active);
    for (std::size_t index = handles.size() - rest.size(); index < handles.size(); index++)
        any_was_active |= finish(handles[index], started, statuses, index);
    return any_was_active;
}

void Completion::write_off(const Slot &slot, const MPI_Request *handles) {
    for (const MPI_Request &given : awaited_handles(slot)) {
        end_if_shared(given, handles);
        const bool is_gone = *handles++ == MPI_REQUEST_NULL;
        if (Request *request = tracker.requests.claim(to_handle(given), slot.awaited.started()))
            write_off_request(tracker, *request, is_gone);
    }
}

int wait_all(Slot &slot, Forward forward, int count, MPI_Request *handles, MPI_Status *&statuses) {
    Completion completion(slot, count, handles);
    const Survey found = survey(awaited_handles(slot));
    const OwnStatuses own(statuses, count, found.needs_statuses);
    const int error = found.polls_first
                          ? wait_for_all_requests(
                                slot, forward, {handles, static_cast<std::size_t>(count)}, statuses)
                          : block(slot, forward, Waiting::all_requests);
    if (completion.succeeds(error)) Completion::complete_all(slot, handles, statuses);
    return error;
}

int test_all(Slot &slot, Forward forward, int count, MPI_Request *handles, const int *flag,
             MPI_Status *&statuses) {
    const OwnStatuses own(statuses, count, may_need_statuses());
    const auto poll = [&] { return try_all(slot, forward, count, handles, flag, statuses); };
    return peek_at_requests(slot, poll, count, handles, flag);
}

int wait_some(Slot &slot, Forward forward, int count, MPI_Request *handles, const int *completed,
              const int *indices, MPI_Status *&statuses) {
    const auto wait = [&] { return block(slot, forward, Waiting::any_request); };
    return complete_some(slot, wait, count, handles, completed, indices, statuses);
}

int test_some(Slot &slot, Forward forward, int count, MPI_Request *handles, const int *completed,
              const int *indices, MPI_Status *&statuses, const int *result) {
    const auto poll = [&] {
        return complete_some(slot, forward, count, handles, completed, indices, statuses);
    };
    return peek_at_requests(slot, poll, count, handles, result);
}

} // namespace exeunt::pmpi
