// Says why a stall is not a proof.
#include "report/wording.hpp"
#include "watch/analysis/network.hpp"
#include "watch/explain/summary.hpp"

#include <set>

namespace exeunt::watch::explain {
namespace {

constexpr std::size_t most_lines = 4;

std::string_view words_for(LimitReason reason) {
    switch (reason) {
    case LimitReason::none:
        return "a user-defined operator may be what takes the time";
    case LimitReason::unmodelled_call:
        return "a call that Exeunt does not model may have communicated";
    case LimitReason::unseen_handler:
        return "an error handler may be running unseen";
    case LimitReason::ranks_may_fail:
        return "the engine tolerates faults and may yet return an error";
    case LimitReason::polling:
        return "the program polls and may give up at any time";
    case LimitReason::other_thread:
        return "another thread could still call MPI";
    case LimitReason::thread_has_timeout:
        return "another thread sleeps with a timeout and could still call MPI";
    case LimitReason::thread_in_system_call:
        return "another thread waits for I/O or the like and could still call MPI";
    case LimitReason::thread_awaits_signal:
        return "another thread waits for a signal and could still call MPI";
    case LimitReason::shared_futex:
        return "another thread waits on memory that other processes may share";
    case LimitReason::thread_unreadable:
        return "/proc does not show what another thread waits for";
    case LimitReason::armed_timer:
        return "a timer is armed and could wake a sleeping thread";
    case LimitReason::live_child:
        return "a child process lives and could wake a sleeping thread";
    case LimitReason::signal_handler:
        return "a signal handler of the program could wake a sleeping thread";
    case LimitReason::engine_thread_runs:
        return "a thread of the engine is running";
    case LimitReason::shared_engine_threads:
        return "the program uses one of the engine's libraries, whose threads could wake its own";
    case LimitReason::network_unseen:
        return "a send to or from another node may only be slow: it is under 256 KiB, and may use "
               "a device or protocol whose queues the kernel does not show";
    case LimitReason::network_busy:
        return "a send to or from another node may only be slow: it is under 256 KiB, and TCP "
               "connections are not idle";
    case LimitReason::failed_collective:
        return "a collective failed and may not count on all ranks";
    case LimitReason::racing_constructors:
        return "two threads made communicators from one parent at once, so ranks may pair them "
               "differently";
    case LimitReason::log_being_written:
        return "a thread was entering a collective";
    case LimitReason::failed_message:
        return "a message failed and may be miscounted";
    case LimitReason::handler_ran:
        return "an error handler ran, so messages may be miscounted";
    case LimitReason::cancelled:
        return "a cancelled message may be miscounted";
    case LimitReason::unknown_match:
        return "a receive did not say which message it took";
    case LimitReason::too_many_freed_receives:
        return "too many different receives were freed while active";
    case LimitReason::too_many_peers:
        return "there were too many peers to count their messages";
    case LimitReason::other_job:
        return "the wait is for something unseen, such as a spawned job";
    case LimitReason::unmodelled_wait:
        return "the wait is for something unseen, which Exeunt does not model";
    case LimitReason::request_in_doubt:
        return "a request that was cancelled or failed may be over already";
    case LimitReason::may_be_complete:
        return "a part of the wait may be complete already";
    case LimitReason::lock_may_be_released:
        return "the lock may have been released already";
    case LimitReason::too_many_requests:
        return "the wait has too many different requests to list";
    }
    return {};
}

// What the stalled ranks wait on, to tell the limits that matter from the others.
struct Awaited {
    std::set<ObjectId> objects;
    std::set<std::pair<int, Envelope>> sends; // as the sender sees each, and as the receiver does

    [[nodiscard]] bool is_under(int rank, bool stalled, const ProofLimit &limit) const {
        if (limit.scope == LimitScope::object) return objects.contains(limit.on.object);
        if (limit.scope == LimitScope::unlisted_peers) return true;
        if (limit.scope != LimitScope::messages) return stalled;
        return std::any_of(sends.lower_bound({rank, {}}), sends.lower_bound({rank + 1, {}}),
                           [&](const auto &send) { return limit.on.overlaps(send.second); });
    }
};

bool is_small_send_between_nodes(const Snapshot &snapshot, int rank, const Dependency &send) {
    return send.kind == DependencyKind::send && send.sync == SyncKind::loose &&
           send.bytes < analysis::unbuffered_between_nodes && snapshot.has(send.peer) &&
           snapshot.counters(send.peer).node != snapshot.counters(rank).node;
}

} // namespace

std::vector<std::string> why_unproven(const ReportInput &input, Names &names) {
    // In the order of the reasons, which puts the widest first.
    std::map<std::tuple<LimitReason, CallName, SiteKey>, std::vector<int>> causes;
    const auto add = [&](int rank, LimitReason reason, CallName call, SiteKey site) {
        std::vector<int> &ranks = causes[{reason, call, site}];
        const auto place = std::ranges::lower_bound(ranks, rank);
        if (place == ranks.end() || *place != rank) ranks.insert(place, rank);
    };
    Awaited awaited;
    for (const int rank : input.findings.stuck)
        for (const Wait &wait : input.snapshot.common(rank).waits)
            for (const Dependency &common : wait.dependencies) {
                const Dependency one = input.snapshot.own(rank, common);
                awaited.objects.insert(one.object);
                if (one.kind == DependencyKind::send)
                    awaited.sends.insert(
                        {{rank, one.envelope()}, {one.peer, {one.object, rank, one.tag}}});
                if (is_small_send_between_nodes(input.snapshot, rank, one))
                    for (const int end : {rank, one.peer})
                        if (const LimitReason why = input.snapshot.common(end).network.limit;
                            why != LimitReason::none && !input.snapshot.common(end).waits.empty())
                            add(end, why, {}, 0);
                if (one.runs_user_code) add(rank, LimitReason::none, {}, 0);
                if (one.is_limited() && one.begun_by.empty())
                    add(rank, one.limit, wait.call, wait.site);
                else if (one.is_limited())
                    add(rank, one.limit, one.begun_by, one.begun_at);
            }
    for (const int rank : input.snapshot.ranks())
        for (const ProofLimit &limit : input.snapshot.common(rank).limits)
            if (awaited.is_under(rank, std::ranges::binary_search(input.findings.stuck, rank),
                                 limit))
                add(rank, limit.reason, limit.call, limit.site);

    std::vector<std::string> lines;
    for (const auto &[cause, ranks] : causes) {
        const auto &[reason, call, site] = cause;
        // Most waits have such a part, so it explains a stall only when nothing else does.
        if (reason == LimitReason::may_be_complete && !lines.empty()) continue;
        if (lines.size() == most_lines) break;
        lines.push_back("on " + to_text(report::RankSet::of(ranks)) + ", " +
                        std::string(words_for(reason)));
        if (reason != LimitReason::none) lines.back() += ", which prevents proof";
        if (!call.empty()) lines.back() += " (" + report::call_text(names.site(call, site)) + ")";
    }
    return lines;
}

} // namespace exeunt::watch::explain
