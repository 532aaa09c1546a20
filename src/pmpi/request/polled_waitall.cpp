#include "pmpi/request/polled_waitall.hpp"

#include "pmpi/errors/errhandlers.hpp"
#include "watch/track/request_rules.hpp"

#include <algorithm>
#include <map>
#include <vector>

namespace exeunt::pmpi {
namespace {

using watch::DependencyKind;
using watch::Request;

// No other thread is in MPI, so the record stays as it is.
const Request *record_of(MPI_Request handle) {
    Request *request = tracker.requests.claim(to_handle(handle));
    if (request != nullptr) watch::Requests::unclaim(*request);
    return request;
}

// Some engines advance generalized and file requests only when those are tested.
bool needs_own_tests(MPI_Request handle) {
    const Request *request = record_of(handle);
    if (request == nullptr) return false;
    const watch::WaitTraits traits = request->wait.traits;
    return (traits.kind == DependencyKind::engine && traits.limit != LimitReason::none) ||
           traits.does_io;
}

bool can_poll(std::span<const MPI_Request> handles) {
    // MPI_Request_get_status does not see that a peer has died. And a handler that jumps out of
    // EarlyCompletions would leave the program's array with handles that are gone.
    return !engine::tolerates_faults() &&
           !(engine::waitall_returns_at_first_error && has_own_handlers) &&
           !(concurrent && tracker.slots.count() > 1) &&
           std::ranges::none_of(handles, needs_own_tests);
}

bool is_polled(const Request *request, std::size_t count) {
    // The poll of a collective that fails would run the program's handler a second time.
    return request != nullptr && request->state == Request::State::active &&
           is_polled_alone(*request, count) &&
           !(has_own_handlers && request->wait.kind() == DependencyKind::collective);
}

// For an engine whose MPI_Waitall returns at the first request that fails. Only completing a
// request tells whether it has, so those that are done are completed while the poll goes on.
class EarlyCompletions {
public:
    EarlyCompletions(std::span<MPI_Request> handles, MPI_Status *statuses)
        : handles_(handles), statuses_(statuses) {}

    // Returns the error of MPI_Waitall, and leaves the statuses as that would.
    int complete_those_done() {
        std::vector<std::size_t> indices;
        std::vector<MPI_Request> done;
        for (std::size_t index = 0; index < handles_.size(); index++) {
            int flag = 0;
            if (!completed_.contains(index))
                api.Request_get_status(handles_[index], &flag, MPI_STATUS_IGNORE);
            if (flag == 0) continue;
            indices.push_back(index);
            done.push_back(handles_[index]);
        }
        if (done.empty()) return MPI_SUCCESS;

        std::vector<MPI_Status> results(done.size());
        const int error = api.Waitall(static_cast<int>(done.size()), done.data(),
                                      are_ignored() ? MPI_STATUSES_IGNORE : results.data());
        for (std::size_t nth = 0; nth < done.size(); nth++) {
            handles_[indices[nth]] = done[nth];
            completed_[indices[nth]] = results[nth];
        }
        if (error != MPI_SUCCESS && !are_ignored())
            for (MPI_Status &status : std::span(statuses_, handles_.size()))
                status.MPI_ERROR = MPI_ERR_PENDING;
        return error;
    }

    // The engine's own wait takes those for null requests, and gives them empty statuses.
    void restore_statuses() const {
        if (are_ignored()) return;
        for (const auto &[index, status] : completed_) statuses_[index] = status;
    }

private:
    [[nodiscard]] bool are_ignored() const { return statuses_ == MPI_STATUSES_IGNORE; }

    std::span<MPI_Request> handles_;
    MPI_Status *statuses_;
    std::map<std::size_t, MPI_Status> completed_;
};

int poll_each(Slot &slot, std::span<const MPI_Request> handles, EarlyCompletions &early) {
    // A look at all requests costs a poll for each, so it is rare enough not to show.
    const std::size_t polls_between_looks = 4096 + 16 * handles.size();
    std::size_t failed_polls = 0;
    // Returns a code if the polling is to end.
    const auto poll = [&](MPI_Request handle) -> std::optional<int> {
        for (int done = 0;;) {
            // The engine's own wait will find the error again.
            if (api.Request_get_status(handle, &done, MPI_STATUS_IGNORE) != MPI_SUCCESS)
                return MPI_SUCCESS;
            if (done != 0) return std::nullopt;
            if (engine::waitall_returns_at_first_error && ++failed_polls % polls_between_looks == 0)
                if (const int error = early.complete_those_done()) return error;
        }
    };
    for (const MPI_Request &handle : handles) {
        const Request *request = record_of(handle);
        if (!is_polled(request, handles.size())) continue;
        if (const auto end = block_on_one_of_all(slot, *request, [&] { return poll(handle); }))
            return *end;
    }
    return MPI_SUCCESS;
}

} // namespace

int wait_for_all_requests(Slot &slot, Forward forward, std::span<MPI_Request> handles,
                          MPI_Status *statuses) {
    EarlyCompletions early(handles, statuses);
    int error = can_poll(handles) ? poll_each(slot, handles, early) : MPI_SUCCESS;
    if (error == MPI_SUCCESS) error = block(slot, forward, watch::Waiting::all_requests);
    early.restore_statuses();
    return error;
}

} // namespace exeunt::pmpi
