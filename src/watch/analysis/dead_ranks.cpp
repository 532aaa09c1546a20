// Waits on ranks that have died. Such a rank lists no objects and no messages, so the counts that
// other proofs rest on are missing. Time takes their place: all that it sent has long arrived.
#include "watch/analysis/graph/graph_builder.hpp"
#include "watch/schema/call_class.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

namespace exeunt::watch::analysis {
namespace {

// The survivors of a collective may have yet to connect to each other. They are given the time
// that these bytes take, which is two seconds.
constexpr std::int64_t bytes_per_setup = 200'000'000;

// Each of a wait's requests counts as this many more bytes.
constexpr std::int64_t bytes_per_request = 10'000;

} // namespace

Node WaitForGraphBuilder::any_rank_at_all() {
    if (!any_rank_at_all_) {
        std::vector<Node> all(snapshot_.size());
        std::iota(all.begin(), all.end(), 0);
        any_rank_at_all_ = graph_.any_of(all);
    }
    return *any_rank_at_all_;
}

// None can if their peers cannot move, and all that they could carry has had the time to arrive.
Node WaitForGraphBuilder::any_request_may_complete(int rank, const Wait &wait) {
    std::vector<Node> peers;
    std::int64_t room = premises_.most_unbuffered - bytes_per_setup;
    for (const Dependency &common : wait.dependencies) {
        const Dependency request = snapshot_.own(rank, common);
        if (request.is_limited() && request.limit != LimitReason::may_be_complete)
            return graph_.always();
        const Object *object = objects_.find(request.object, rank);
        // Without requests, only an exchange is known: a receive, and its send as a `peer`.
        const bool is_message =
            wait.on_requests
                ? request.kind == DependencyKind::receive || request.kind == DependencyKind::send
                : wait.dependencies.front().kind == DependencyKind::receive &&
                      wait.dependencies.back().kind == DependencyKind::peer;
        if (has_class(request.begun_by, CallClass::begins_exchange)) return graph_.always();
        if (!is_message && (request.kind != DependencyKind::collective || object == nullptr ||
                            !could_have_finished(rank, request, *object)))
            return graph_.always();

        const std::int64_t count = std::max<std::int64_t>(request.requests, 1);
        if (request.bytes < 0 || request.bytes > room / count - bytes_per_request)
            return graph_.always();
        room -= count * (request.bytes + bytes_per_request);

        const bool has_peer = is_message && is_rank(request.peer);
        const Flags &idle = premises_.network_idle;
        const auto is_quiet = [&](int one) { return idle[one] != 0 || snapshot_.common(one).died; };
        if (!idle.empty() &&
            !(is_quiet(rank) &&
              (has_peer
                   ? is_quiet(request.peer)
                   : object != nullptr && !objects_.any_member(*object, std::not_fn(is_quiet)))))
            return graph_.always();
        peers.push_back(has_peer ? request.peer : any_rank_at_all());
    }
    return graph_.any_of(peers);
}

// In a wait for several things, the dead rank's part may be complete, and the rest be what takes
// the time. A request that may finish alone is already limited, unless it is known to be
// incomplete.
Node WaitForGraphBuilder::others_may_complete(int rank, const Wait &wait,
                                              const Dependency &dependency) {
    if (has_class(dependency.begun_by, CallClass::begins_exchange)) return graph_.always();
    if (wait.any_dependency || wait.dependencies.size() == 1 ||
        dependency.sync != SyncKind::everyone)
        return graph_.never();
    if (const std::pair asked(rank, &wait); std::exchange(last_asked_, asked) != asked)
        last_may_complete_ = any_request_may_complete(rank, wait);
    return last_may_complete_;
}

// The dead rank may have done its part, so the others must have had the time to do theirs.
bool WaitForGraphBuilder::could_have_finished(int rank, const Dependency &dependency,
                                              const Object &object) const {
    const ObjectState *own = objects_.view_of(object, rank);
    const CollectiveArgs *call = own != nullptr ? args_at(*own, dependency.ordinal) : nullptr;
    if (call == nullptr || dependency.runs_user_code) return false;
    // Without a size, only a collective that nobody leaves early is known to have little left to
    // do.
    if (call->bytes == 0 && dependency.sync != SyncKind::everyone) return false;
    return premises_.most_unbuffered >= bytes_per_setup &&
           call->bytes <= (premises_.most_unbuffered - bytes_per_setup) / object.size;
}

void WaitForGraphBuilder::add_dead_ranks(Standing &standing, int rank, const Wait &wait,
                                         const Dependency &dependency, const Object *object) {
    const auto or_others = [&](Node proof) {
        return graph_.any_of(std::array{proof, others_may_complete(rank, wait, dependency)});
    };
    const bool receives = dependency.kind == DependencyKind::receive;
    const bool collective = dependency.kind == DependencyKind::collective;
    if (!collective && dependency.kind != DependencyKind::lock && is_rank(dependency.peer)) {
        if (!snapshot_.common(dependency.peer).died) return;
        const bool sends =
            dependency.kind == DependencyKind::send &&
            (dependency.sync != SyncKind::loose ||
             !may_be_buffered(dependency.bytes, 0, may_be_slow_between(rank, dependency.peer)));
        standing = matched(receives || sends ? Match::lacking : Match::unclear, dependency.peer);
        standing.proof = or_others(standing.proof);
        return;
    }
    if (object == nullptr || object->complete() ||
        object->size - object->listed > std::ssize(dead_))
        return;

    if (!any_dead_) any_dead_ = graph_.any_of(dead_);
    standing.awaited = graph_.any_of(std::array{standing.awaited, *any_dead_});
    standing.explained = true;
    // The members that do not list the object are not known, so no rank at all may be able to move.
    if (receives ? messages_.match_receive(rank, dependency) == Match::lacking
                 : collective && could_have_finished(rank, dependency, *object))
        standing.proof = graph_.all_of(std::array{standing.proof, or_others(any_rank_at_all())});
}

} // namespace exeunt::watch::analysis
