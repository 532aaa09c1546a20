#include "watch/analysis/graph/graph_builder.hpp"
#include "watch/analysis/finalize.hpp"
#include "watch/schema/call_class.hpp"

#include <algorithm>

namespace exeunt::watch::analysis {
namespace {

// An engine that has to queue unexpected messages is slow to buffer another. Each queued message
// counts as this many more bytes to copy.
constexpr std::int64_t bytes_per_queued_message = 10'000;

std::vector<std::pair<int, ObjectId>> list_group_collectives(const Snapshot &snapshot) {
    std::vector<std::pair<int, ObjectId>> group_collectives;
    for (const int rank : snapshot.ranks()) {
        for (const Wait &wait : snapshot.common(rank).waits) {
            for (const Dependency &dependency : wait.dependencies) {
                if (dependency.kind == DependencyKind::group_collective)
                    group_collectives.emplace_back(rank, dependency.object);
            }
        }
    }
    std::ranges::sort(group_collectives);
    return group_collectives;
}

} // namespace

WaitForGraphBuilder::WaitForGraphBuilder(const Snapshot &snapshot, Premises premises,
                                         bool with_excuses)
    : snapshot_(snapshot), premises_(std::move(premises)), with_excuses_(with_excuses),
      objects_(snapshot), graph_(snapshot.size()), groups_(objects_, graph_),
      locks_(snapshot, graph_), messages_(snapshot, objects_), last_awaited_node_(graph_.never()) {
    for (const AlikeRanks &run : snapshot.runs())
        if (run.common.died) std::ranges::copy(run.ranks(), std::back_inserter(dead_));
}

Standing WaitForGraphBuilder::of_waits(int rank) {
    Standing whole = {graph_.always(), graph_.never(), graph_.never()};
    of_waits_.clear();
    awaited_.clear();
    excuses_.clear();
    for (const Wait &wait : snapshot_.common(rank).waits) {
        of_dependencies_.clear();
        for (const Dependency &dependency : wait.dependencies) {
            const Standing part = of_dependency(rank, wait, snapshot_.own(rank, dependency));
            of_dependencies_.push_back(dependency.is_limited() ? graph_.always() : part.proof);
            awaited_.push_back(part.awaited);
            excuses_.push_back(part.excuse);
            dependencies_.push_back({part.awaited, part.matched});
            whole.explained = whole.explained || part.explained;
            whole.hidden = whole.hidden || part.hidden;
        }
        if (wait.polls) of_dependencies_.assign(1, graph_.always());
        const bool one_will_do = wait.any_dependency && !wait.dependencies.empty();
        of_waits_.push_back(one_will_do ? graph_.any_of(of_dependencies_)
                                        : graph_.all_of(of_dependencies_));
    }
    // A thread that returns may then do what the others wait for.
    if (!of_waits_.empty()) whole.proof = graph_.any_of(of_waits_);
    // Neighbours often wait for the same several things, and can then share a node.
    if (awaited_ != last_awaited_) {
        last_awaited_.swap(awaited_);
        last_awaited_node_ = graph_.any_of(last_awaited_);
    }
    whole.awaited = last_awaited_node_;
    if (with_excuses_) whole.excuse = graph_.any_of(excuses_);
    return whole;
}

Node WaitForGraphBuilder::proof_beside_threads(int rank) {
    of_waits_.clear();
    for (const Wait &wait : snapshot_.common(rank).waits) {
        if (!wait.holds_up_finalize || wait.polls || wait.dependencies.empty()) continue;
        of_dependencies_.clear();
        for (const Dependency &dependency : wait.dependencies) {
            const bool may_end = dependency.is_limited() || can_be_cancelled(wait, dependency);
            of_dependencies_.push_back(
                may_end ? graph_.always()
                        : of_dependency(rank, wait, snapshot_.own(rank, dependency)).proof);
        }
        of_waits_.push_back(wait.any_dependency ? graph_.any_of(of_dependencies_)
                                                : graph_.all_of(of_dependencies_));
    }
    return graph_.all_of(of_waits_);
}

Standing WaitForGraphBuilder::of_dependency(int rank, const Wait &wait,
                                            const Dependency &dependency) {
    if (dependency.kind == DependencyKind::peer) return of_peer(dependency);
    if (dependency.kind == DependencyKind::group_collective)
        return of_group_collective(rank, dependency); // its key is no object

    const Object *object = objects_.find(dependency.object, rank);
    Standing standing = unknown();
    if (dependency.kind == DependencyKind::collective && object != nullptr) {
        standing = of_collective(rank, dependency, *object);
    } else if (dependency.kind == DependencyKind::receive) {
        standing = of_receive(rank, dependency, object);
    } else if (dependency.kind == DependencyKind::send) {
        standing = of_send(rank, dependency);
    } else if (dependency.kind == DependencyKind::lock) {
        standing = of_lock(rank, dependency, object);
    } else if (dependency.kind == DependencyKind::engine && !dependency.is_limited()) {
        standing = of_engine(dependency, object);
    } else {
        standing.hidden = true; // whatever it waits for may be any rank's to do
    }
    if (!dead_.empty()) add_dead_ranks(standing, rank, wait, dependency, object);
    if (object != nullptr && object->limited) standing.proof = graph_.always();
    return standing;
}

Standing WaitForGraphBuilder::of_collective(int rank, const Dependency &dependency,
                                            const Object &object) {
    Standing standing = {graph_.always(), graph_.never(), graph_.never()};
    standing.hidden = !object.complete();
    if (object.limited || dependency.ordinal > object.most_entered) {
        standing.explained = true;
        standing.excuse = helpers(&object);
        return standing;
    }

    bool freeing = true; // when in doubt, since fewer members then count as missing
    if (const ObjectState *own = object.any_freed ? objects_.view_of(object, rank) : nullptr) {
        const CollectiveArgs *args = args_at(*own, dependency.ordinal);
        freeing = args == nullptr || has_class(args->call, CallClass::frees);
    }
    const std::optional<Node> missing = groups_.missing(object, dependency.ordinal, freeing);
    if (!missing) return of_entered_collective(rank, dependency, object);

    standing.explained = true;
    standing.awaited = standing.excuse = *missing;
    if (dependency.sync == SyncKind::everyone) {
        standing.proof = *missing;
        return standing;
    }
    const ObjectState *root =
        dependency.sync == SyncKind::root ? objects_.view_of(object, dependency.peer) : nullptr;
    if (root != nullptr && Groups::entered(*root, freeing) < dependency.ordinal) {
        standing.awaited = dependency.peer;
        standing.proof = root->freed ? graph_.never() : standing.awaited;
        return standing;
    }
    standing.excuse = helpers(&object);
    // A rank that only sends, such as the root of a broadcast, is like one in a standard send.
    const ObjectState *own = objects_.view_of(object, rank);
    const CollectiveArgs *call = own != nullptr ? args_at(*own, dependency.ordinal) : nullptr;
    const bool may_finish = dependency.sync == SyncKind::loose && call != nullptr &&
                            call->bytes > 0 &&
                            may_be_buffered(call->bytes, 0, may_be_slow_within(object));
    if (object.complete() && !dependency.runs_user_code && !may_finish)
        standing.proof = groups_.any_member(object);
    return standing;
}

// Every listed member has entered a collective with this number, but perhaps not the same one.
Standing WaitForGraphBuilder::of_entered_collective(int rank, const Dependency &dependency,
                                                    const Object &object) {
    Standing standing = {graph_.always(), graph_.never(),
                         dependency.runs_user_code ? graph_.always() : helpers(&object)};
    standing.explained = standing.hidden = !object.complete();
    const ObjectState *own = object.alike() ? nullptr : objects_.view_of(object, rank);
    const OtherCalls::Found others =
        own != nullptr ? other_calls_.find(object, *own, dependency.ordinal) : OtherCalls::Found{};
    const std::optional<Node> awaited = others.absent ? others.absent : others.far_ahead;
    standing.matched = !standing.hidden && !awaited;
    if (!awaited) return standing;

    standing.explained = true;
    standing.awaited = *awaited;
    // Different calls can pair up inside an engine, and the collective may then only be slow.
    const bool may_be_slow = others.most_bytes > premises_.most_unbuffered / object.listed;
    if (!others.absent || standing.hidden || may_be_slow || dependency.runs_user_code ||
        !premises_.waiters_are_settled)
        return standing;
    const bool needs_them = dependency.sync == SyncKind::everyone ||
                            (dependency.sync == SyncKind::root &&
                             form_of(objects_.view_of(object, dependency.peer),
                                     dependency.ordinal) != form_of(own, dependency.ordinal));
    if (!needs_them && may_be_buffered(others.most_bytes, 0, may_be_slow_within(object)))
        return standing;
    standing.proof =
        dependency.sync == SyncKind::everyone ? *others.absent : groups_.any_member(object);
    mismatched_.emplace_back(rank, standing.proof);
    return standing;
}

Standing WaitForGraphBuilder::of_receive(int rank, const Dependency &dependency,
                                         const Object *object) {
    if (dependency.object == no_object) return unknown();
    if (is_rank(dependency.peer))
        return matched(messages_.match_receive(rank, dependency), dependency.peer);
    if (dependency.peer != any_rank) return unknown();

    const ObjectState *own = object != nullptr ? objects_.view_of(*object, rank) : nullptr;
    Standing standing = unknown();
    if (own != nullptr) {
        const std::uint8_t other_side = own->side == 0 ? 0 : own->side == 1 ? 2 : 1;
        const Match match =
            object->complete() ? messages_.match_receive(rank, dependency) : Match::unclear;
        standing = matched(match, groups_.any_member(*object, other_side));
    }
    standing.hidden = own == nullptr || !object->complete();
    return standing;
}

Standing WaitForGraphBuilder::of_send(int rank, const Dependency &dependency) {
    if (dependency.object == no_object || !is_rank(dependency.peer)) return unknown();
    Standing standing = matched(messages_.match_send(rank, dependency), dependency.peer);
    if (may_be_buffered(rank, dependency)) standing.proof = graph_.always();
    return standing;
}

bool WaitForGraphBuilder::may_be_buffered(int rank, const Dependency &send) {
    return send.sync == SyncKind::loose &&
           may_be_buffered(send.bytes, messages_.backlog(send.peer) * bytes_per_queued_message,
                           may_be_slow_between(rank, send.peer));
}

bool WaitForGraphBuilder::may_be_buffered(std::int64_t bytes, std::int64_t queued_bytes,
                                          bool over_slow_network) const {
    return (over_slow_network && bytes < premises_.least_unbuffered) ||
           bytes > premises_.most_unbuffered - queued_bytes;
}

bool WaitForGraphBuilder::may_be_slow_between(int rank, int peer) const {
    const Flags &idle = premises_.network_idle;
    return !idle.empty() && snapshot_.counters(rank).node != snapshot_.counters(peer).node &&
           (idle[rank] == 0 || idle[peer] == 0);
}

// The engine may send a collective's messages between any two members.
bool WaitForGraphBuilder::may_be_slow_within(const Object &object) {
    if (premises_.network_idle.empty()) return false;
    const auto [known, is_new] = slow_within_.try_emplace(object.id);
    const int node = snapshot_.counters(objects_.members(object)[0].first).node;
    const auto is_elsewhere = [&](int rank) { return snapshot_.counters(rank).node != node; };
    const auto is_busy = [&](int rank) { return premises_.network_idle[rank] == 0; };
    if (is_new)
        known->second =
            objects_.any_member(object, is_elsewhere) && objects_.any_member(object, is_busy);
    return known->second;
}

Standing WaitForGraphBuilder::of_peer(const Dependency &dependency) const {
    if (!is_rank(dependency.peer)) return unknown();
    const auto is_same = [&](const Dependency &other) {
        return other.kind == DependencyKind::collective && other.object == dependency.object &&
               other.ordinal == dependency.ordinal;
    };
    // A peer that has left the collective has done its part, whatever it waits for now.
    const bool holds_up =
        dependency.object == no_object ||
        std::ranges::any_of(snapshot_.common(dependency.peer).waits, [&](const Wait &wait) {
            return std::ranges::any_of(wait.dependencies, is_same);
        });
    return matched(holds_up ? Match::lacking : Match::unclear, dependency.peer);
}

Standing WaitForGraphBuilder::of_group_collective(int rank, const Dependency &dependency) {
    if (!is_rank(dependency.peer)) return unknown();
    if (dependency.tag == leader_tag)
        return matched(messages_.match_receive(rank, dependency), dependency.peer);
    if (!group_collectives_) group_collectives_ = list_group_collectives(snapshot_);
    const bool present = std::ranges::binary_search(*group_collectives_,
                                                    std::pair(dependency.peer, dependency.object));
    const Match absent = premises_.waiters_are_settled ? Match::lacking : Match::unclear;
    return matched(present ? Match::found : absent, dependency.peer);
}

// A running rank lists no locks, so any member may be the holder.
Standing WaitForGraphBuilder::of_lock(int rank, const Dependency &dependency,
                                      const Object *object) {
    const Node holders = locks_.holders(rank, dependency, false);
    const bool contested = holders != graph_.always();
    const Node awaited = contested ? holders : graph_.never();
    return {dependency.granted_only ? locks_.holders(rank, dependency, true) : holders, awaited,
            graph_.any_of(std::array{with_excuses_ ? awaited : graph_.never(), helpers(object)}),
            contested, object == nullptr || !object->complete()};
}

Standing WaitForGraphBuilder::of_engine(const Dependency &dependency, const Object *object) {
    const Node peer = with_excuses_ && is_rank(dependency.peer) ? dependency.peer : graph_.never();
    const Node excuse = dependency.runs_user_code
                            ? graph_.always()
                            : graph_.any_of(std::array{peer, helpers(object)});
    return {graph_.always(), graph_.never(), excuse, false,
            object != nullptr && !object->complete()};
}

Standing WaitForGraphBuilder::unknown() const {
    return {graph_.always(), graph_.never(), graph_.never(), true};
}

// Even a matched message may need its peer to call MPI before it completes.
Standing WaitForGraphBuilder::matched(Match match, Node peer) const {
    return {match == Match::lacking ? peer : graph_.always(),
            match == Match::found ? graph_.never() : peer,
            peer,
            match != Match::found,
            false,
            match == Match::found};
}

Node WaitForGraphBuilder::helpers(const Object *object) {
    return with_excuses_ && object != nullptr ? groups_.any_member(*object) : graph_.never();
}

} // namespace exeunt::watch::analysis
