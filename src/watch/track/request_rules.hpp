// How a request is tracked once it has a record. The calling thread has claimed it.
#pragma once

#include "watch/track/tracker.hpp"

#include <optional>

namespace exeunt::watch {

// A snapshot lists at most so many dependencies for one wait.
constexpr std::size_t many_requests = 4096;

// Whether only the engine's status can tell what to count.
inline bool needs_status(const Request &request) {
    return request.in_doubt ||
           (request.line == nullptr && request.is_receive() && !request.wait.envelope().is_exact());
}

// What the engine's status says of a receive. The source is a world rank.
struct ReceiveStatus {
    bool cancelled = false;
    int source = any_rank;
    int tag = any_tag;
};

void start_request(Tracker &rank, Request &request);

// After a start that failed: the engine may have started it or not.
void doubt_start(Tracker &rank, Request &request);

// From any thread: the record of each request in the slot's wait or test, or null if it has none.
std::vector<const Request *> awaited_requests(const Tracker &rank, const Slot &slot);

// Before the error handler of a failed call, which may never return to say what is complete.
void doubt_awaited_requests(Tracker &rank, const Slot &slot);

// It need not be claimed: another thread may be waiting for it.
void cancel_request(Tracker &rank, Handle handle);

// `status` is for one that needs it, and may be missing if another thread has cancelled it.
void complete_request(Tracker &rank, Request &request, std::optional<ReceiveStatus> status);

// After a wait or test that failed: it is not known whether it completed, or how.
void write_off_request(Tracker &rank, Request &request, bool is_gone);

void free_request(Tracker &rank, Request &request);

// Whether a wait for all of `count` requests should first poll this one by itself: it may be
// complete though nothing matches it, or be left out of a snapshot.
inline bool is_polled_alone(const Request &request, std::size_t count) {
    return request.wait.may_finish_alone() ||
           (count > many_requests && request.wait.kind() == DependencyKind::send);
}

// Blocks in `poll`, which returns only once this one of a wait's requests is complete. So the
// capture knows that it is not.
template <class Poll>
auto block_on_one_of_all(Slot &slot, const Request &request, const Poll &poll) {
    const ScopeExit unfocus([&] { slot.focus = nullptr; });
    slot.focus = &request;
    return block(slot, poll, Waiting::all_requests);
}

} // namespace exeunt::watch
