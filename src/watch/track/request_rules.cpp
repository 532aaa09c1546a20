#include "watch/track/request_rules.hpp"

#include <unordered_map>

namespace exeunt::watch {
namespace {

void limit_its_messages(Tracker &rank, const Request &request, LimitReason reason) {
    if (request.is_receive() || request.wait.kind() == DependencyKind::send)
        limit_proof(rank.limits.messages(request.wait.envelope()), reason);
}

void count_message(Tracker &rank, const Request &request, std::optional<ReceiveStatus> status) {
    const Envelope from = request.wait.envelope();
    if (request.in_doubt && !status)
        return limit_its_messages(rank, request, LimitReason::cancelled);
    if (status && status->cancelled) return;
    // A persistent request that was not active after all has an empty status.
    if (status ? status->source < 0 : !from.is_exact())
        return limit_its_messages(rank, request, LimitReason::unknown_match);
    if (from.is_exact()) return rank.ledger.count_received(request.line, from);
    if (status) rank.ledger.count_received({from.object, status->source, status->tag});
}

} // namespace

void start_request(Tracker &rank, Request &request) {
    WaitRecord &wait = request.wait;
    if (request.members > 0) wait.ordinal = wait.ordinal + 1;
    if (wait.kind() == DependencyKind::send) wait.ordinal = rank.ledger.count_sent(wait.envelope());
    rank.requests.start(request);
}

void doubt_start(Tracker &rank, Request &request) {
    limit_its_messages(rank, request, LimitReason::failed_message);
    // A send stays one, so that its later starts are counted.
    if (request.members > 0) request.wait.set({});
    limit_proof(request.wait, LimitReason::request_in_doubt);
    request.members = 0;
    rank.requests.doubt(request);
}

std::vector<const Request *> awaited_requests(const Tracker &rank, const Slot &slot) {
    const AwaitedHandles::View awaited = slot.awaited.view();
    if (awaited.handles.empty()) return {};
    std::unordered_map<Handle, const Request *> newest;
    rank.requests.visit([&](const Request &request) {
        if (request.sequence > awaited.started) return;
        const Request *&known = newest[request.handle];
        if (known == nullptr || known->sequence < request.sequence) known = &request;
    });
    std::vector<const Request *> records;
    records.reserve(awaited.handles.size());
    // A handle that is listed twice is one that the engine shares among complete requests.
    for (const Handle handle : awaited.handles)
        records.push_back(std::exchange(newest[handle], nullptr));
    return records;
}

void doubt_awaited_requests(Tracker &rank, const Slot &slot) {
    for (const Handle handle : slot.awaited.view().handles)
        rank.requests.visit_with_handle(handle,
                                        [&](Request &request) { rank.requests.doubt(request); });
}

void cancel_request(Tracker &rank, Handle handle) {
    rank.requests.visit_with_handle(handle, [&](Request &request) {
        rank.requests.doubt(request);
        // A send has been counted already. A receive's status will tell.
        if (!request.is_receive()) limit_its_messages(rank, request, LimitReason::cancelled);
    });
}

void complete_request(Tracker &rank, Request &request, std::optional<ReceiveStatus> status) {
    if (request.state == Request::State::active && request.is_receive())
        count_message(rank, request, status);
    if (!request.persistent) return rank.requests.remove(request);
    request.state = Request::State::inactive;
    Requests::unclaim(request);
}

void write_off_request(Tracker &rank, Request &request, bool is_gone) {
    limit_its_messages(rank, request, LimitReason::failed_message);
    if (is_gone) return rank.requests.remove(request);
    if (request.persistent) rank.requests.doubt(request);
    Requests::unclaim(request);
}

void free_request(Tracker &rank, Request &request) {
    if (request.state == Request::State::active && request.is_receive()) {
        if (request.in_doubt)
            limit_its_messages(rank, request, LimitReason::cancelled);
        else if (!rank.freed_receives.add(request.wait.envelope(), request.sequence))
            limit_its_messages(rank, request, LimitReason::too_many_freed_receives);
    }
    rank.requests.remove(request);
}

} // namespace exeunt::watch
