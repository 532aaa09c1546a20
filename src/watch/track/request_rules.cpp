#include "watch/track/request_rules.hpp"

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
    request.in_doubt = true;
}

void cancel_request(Tracker &rank, Handle handle) {
    rank.requests.visit_with_handle(handle, [&](Request &request) {
        request.in_doubt = true;
        // A send has been counted already. A receive's status will tell.
        if (!request.is_receive()) limit_its_messages(rank, request, LimitReason::cancelled);
    });
}

void complete_request(Tracker &rank, Request &request, std::optional<ReceiveStatus> status) {
    if (request.state == Request::State::active && request.is_receive())
        count_message(rank, request, status);
    if (!request.persistent) return Requests::remove(request);
    request.state = Request::State::inactive;
    Requests::unclaim(request);
}

void write_off_request(Tracker &rank, Request &request, bool is_gone) {
    limit_its_messages(rank, request, LimitReason::failed_message);
    if (is_gone) return Requests::remove(request);
    if (request.persistent) request.in_doubt = true;
    Requests::unclaim(request);
}

void free_request(Tracker &rank, Request &request) {
    if (request.state == Request::State::active && request.is_receive()) {
        if (request.in_doubt)
            limit_its_messages(rank, request, LimitReason::cancelled);
        else if (!rank.freed_receives.add(request.wait.envelope(), request.sequence))
            limit_its_messages(rank, request, LimitReason::too_many_freed_receives);
    }
    Requests::remove(request);
}

} // namespace exeunt::watch
