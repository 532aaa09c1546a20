#include "watch/analysis/model.hpp"

#include <algorithm>

namespace exeunt::watch::analysis {
namespace {

// What an unreceived message costs the engine that has to queue it, as the bytes that it could copy
// in that time.
constexpr std::int64_t bytes_per_queued_message = 10'000;

std::vector<std::pair<int, ObjectId>> list_meetings(const Snapshot &snapshot) {
    std::vector<std::pair<int, ObjectId>> meetings;
    for (std::size_t rank = 0; rank < snapshot.ranks.size(); ++rank) {
        for (const Wait &wait : snapshot.ranks[rank].waits) {
            for (const Need &need : wait.needs) {
                if (need.kind == NeedKind::meeting) meetings.emplace_back(rank, need.object);
            }
        }
    }
    std::ranges::sort(meetings);
    return meetings;
}

} // namespace

Model::Model(const Snapshot &snapshot, Premises premises, bool with_excuses)
    : snapshot_(snapshot), premises_(premises), with_excuses_(with_excuses), objects_(snapshot),
      graph_(snapshot.ranks.size()), groups_(objects_, graph_), locks_(snapshot, graph_),
      inbox_(snapshot, objects_), receivers_(snapshot), last_awaited_node_(graph_.never()) {}

Standing Model::standing(int rank) {
    Standing whole = {graph_.always(), graph_.never(), graph_.never()};
    of_waits_.clear();
    awaited_.clear();
    excuses_.clear();
    for (const Wait &wait : snapshot_.ranks[rank].waits) {
        of_needs_.clear();
        for (const Need &need : wait.needs) {
            const Standing part = of_need(rank, need);
            const bool sure = need.certainty != Certainty::maybe_done;
            of_needs_.push_back(sure ? part.proof : graph_.always());
            awaited_.push_back(part.awaited);
            excuses_.push_back(part.excuse);
            whole.explained = whole.explained || part.explained;
            whole.hidden = whole.hidden || part.hidden;
        }
        const bool one_will_do = wait.any_need && !wait.needs.empty();
        of_waits_.push_back(one_will_do ? graph_.any_of(of_needs_) : graph_.all_of(of_needs_));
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

Standing Model::of_need(int rank, const Need &need) {
    if (need.kind == NeedKind::peer) return of_peer(need);
    if (need.kind == NeedKind::meeting) return of_meeting(rank, need); // its key is no object

    const Object *object = objects_.find(need.object, rank);
    Standing standing = unknown();
    if (need.kind == NeedKind::collective && object != nullptr) {
        standing = of_collective(rank, need, *object);
    } else if (need.kind == NeedKind::receive) {
        standing = of_receive(rank, need, object);
    } else if (need.kind == NeedKind::send) {
        standing = of_send(rank, need);
    } else if (need.kind == NeedKind::lock) {
        standing = of_lock(rank, need, object);
    } else if (need.kind == NeedKind::engine) {
        standing = of_engine(need, object);
    } else {
        standing.hidden = true; // whatever it waits for may be any rank's to do
    }
    if (object != nullptr && !object->trusted) standing.proof = graph_.always();
    return standing;
}

Standing Model::of_collective(int rank, const Need &need, const Object &object) {
    Standing standing = {graph_.always(), graph_.never(), graph_.never()};
    standing.hidden = !object.complete();
    if (!object.trusted || need.ordinal > object.most_entered) {
        standing.explained = true;
        standing.excuse = helpers(&object);
        return standing;
    }

    bool freeing = true; // where unsure, since it leaves fewer members missing
    if (const ObjectState *own = object.any_freed ? objects_.view_of(object, rank) : nullptr) {
        const Signature *signature = signature_at(*own, need.ordinal);
        freeing = signature == nullptr || is_free(signature->call);
    }
    const std::optional<Node> missing = groups_.missing(object, need.ordinal, freeing);
    standing.explained = missing || standing.hidden;
    if (!missing) {
        standing.excuse = need.runs_user_code ? graph_.always() : helpers(&object);
        return standing;
    }

    standing.awaited = standing.excuse = *missing;
    if (need.shape == Shape::everyone) {
        standing.proof = *missing;
        return standing;
    }
    const ObjectState *root =
        need.shape == Shape::root ? objects_.view_of(object, need.peer) : nullptr;
    if (root != nullptr && Groups::entered(*root, freeing) < need.ordinal) {
        standing.awaited = need.peer;
        standing.proof = root->freed ? graph_.never() : standing.awaited;
        return standing;
    }
    standing.excuse = helpers(&object);
    // A rank that only sends, such as the root of a broadcast, is like one in a standard send.
    const ObjectState *own = objects_.view_of(object, rank);
    const Signature *call = own != nullptr ? signature_at(*own, need.ordinal) : nullptr;
    const bool may_finish = need.shape == Shape::loose && call != nullptr && call->bytes > 0 &&
                            may_be_buffered(call->bytes, 0);
    if (object.complete() && !need.runs_user_code && !may_finish)
        standing.proof = groups_.any_member(object);
    return standing;
}

Standing Model::of_receive(int rank, const Need &need, const Object *object) {
    if (need.object == no_object) return unknown();
    if (is_rank(need.peer)) return matched(inbox_.match(rank, need), need.peer);
    if (need.peer != any_rank) return unknown();

    const ObjectState *own = object != nullptr ? objects_.view_of(*object, rank) : nullptr;
    Standing standing = unknown();
    if (own != nullptr) {
        const std::uint8_t other_side = own->side == 0 ? 0 : own->side == 1 ? 2 : 1;
        const Match match = object->complete() ? inbox_.match(rank, need) : Match::unclear;
        standing = matched(match, groups_.any_member(*object, other_side));
    }
    standing.hidden = own == nullptr || !object->complete();
    return standing;
}

Standing Model::of_send(int rank, const Need &need) {
    if (need.object == no_object || !is_rank(need.peer)) return unknown();
    Standing standing = matched(receivers_.match(rank, need), need.peer);
    if (need.certainty == Certainty::unless_buffered &&
        may_be_buffered(need.bytes, receivers_.backlog(need.peer) * bytes_per_queued_message)) {
        standing.proof = graph_.always();
    }
    return standing;
}

bool Model::may_be_buffered(std::int64_t bytes, std::int64_t queued_bytes) const {
    return bytes < premises_.least_unbuffered || bytes > premises_.most_unbuffered - queued_bytes;
}

Standing Model::of_peer(const Need &need) const {
    if (!is_rank(need.peer)) return unknown();
    const auto is_same = [&](const Need &other) {
        return other.kind == NeedKind::collective && other.object == need.object &&
               other.ordinal == need.ordinal;
    };
    // A peer that has left the collective has done its part, whatever it waits for now.
    const bool holds_up =
        need.object == no_object ||
        std::ranges::any_of(snapshot_.ranks[need.peer].waits, [&](const Wait &wait) {
            return std::ranges::any_of(wait.needs, is_same);
        });
    return matched(holds_up ? Match::lacking : Match::unclear, need.peer);
}

Standing Model::of_meeting(int rank, const Need &need) {
    if (!is_rank(need.peer)) return unknown();
    if (need.tag == leader_tag) return matched(inbox_.match(rank, need), need.peer);
    if (!meetings_) meetings_ = list_meetings(snapshot_);
    const bool met = std::ranges::binary_search(*meetings_, std::pair(need.peer, need.object));
    const Match absent = premises_.meetings_are_current ? Match::lacking : Match::unclear;
    return matched(met ? Match::found : absent, need.peer);
}

// A running rank lists no locks, so any member may be the holder.
Standing Model::of_lock(int rank, const Need &need, const Object *object) {
    const Node holders = locks_.holders(rank, need, false);
    const bool contested = holders != graph_.always();
    const Node awaited = contested ? holders : graph_.never();
    return {need.granted_only ? locks_.holders(rank, need, true) : holders, awaited,
            graph_.any_of(std::array{with_excuses_ ? awaited : graph_.never(), helpers(object)}),
            contested, object == nullptr || !object->complete()};
}

Standing Model::of_engine(const Need &need, const Object *object) {
    const Node peer = with_excuses_ && is_rank(need.peer) ? need.peer : graph_.never();
    const Node excuse =
        need.runs_user_code ? graph_.always() : graph_.any_of(std::array{peer, helpers(object)});
    return {graph_.always(), graph_.never(), excuse, false,
            object != nullptr && !object->complete()};
}

Standing Model::unknown() const {
    return {graph_.always(), graph_.never(), graph_.never(), true};
}

// Even a matched message may need its peer to call MPI before it completes.
Standing Model::matched(Match match, Node peer) const {
    return {match == Match::lacking ? peer : graph_.always(),
            match == Match::found ? graph_.never() : peer, peer, match != Match::found};
}

bool Model::is_rank(int peer) const {
    return peer >= 0 && graph_.is_rank(static_cast<Node>(peer));
}

Node Model::helpers(const Object *object) {
    return with_excuses_ && object != nullptr ? groups_.any_member(*object) : graph_.never();
}

} // namespace exeunt::watch::analysis
