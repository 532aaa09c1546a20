#include "watch/analysis/graph/messages.hpp"

#include <algorithm>

namespace exeunt::watch::analysis {
namespace {

Envelope envelope_of(const PostedReceive *receive) {
    return {receive->object, receive->peer, receive->tag};
}

std::int64_t wanted_by(const Dependency &dependency) {
    return static_cast<std::int64_t>(std::clamp<std::uint64_t>(dependency.ordinal, 1, unbounded));
}

// A limit on messages leaves their upper bound sound, and not the lower.
bool is_limited(const Snapshot &snapshot, int sender, int receiver, const Dependency &message) {
    const auto at = [&](int rank, int peer) {
        return snapshot.common(rank).is_limited(LimitScope::messages,
                                                {message.object, peer, message.tag});
    };
    return at(sender, receiver) || at(receiver, sender);
}

} // namespace

Bounds Messages::from_one(int sender, int rank, const Dependency &receive) {
    const Bounds bounds = traffic_.under_way(sender, rank, receive);
    return {is_limited(snapshot_, sender, rank, receive) ? 0 : bounds.least, bounds.most};
}

Bounds Messages::from_any(int rank, const Dependency &receive) {
    const Object *object = objects_.find(receive.object);
    if (object == nullptr) return {0, unbounded};
    Bounds bounds;
    int uncounted = object->full_ledgers;
    for (const int sender : traffic_.senders_to(rank)) {
        if (objects_.view_of(*object, sender) == nullptr) continue;
        bounds += from_one(sender, rank, receive);
        uncounted -= snapshot_.common(sender).is_limited(LimitScope::unlisted_peers) ? 1 : 0;
    }
    return {bounds.least, uncounted > 0 ? unbounded : bounds.most};
}

Match Messages::match_receive(int rank, const Dependency &receive) {
    const std::tuple<int, Envelope, int> asked(rank, receive.envelope(), receive.cell);
    if (std::exchange(last_receive_, asked) != asked)
        last_bounds_ = receive.peer == any_rank ? from_any(rank, receive)
                                                : from_one(receive.peer, rank, receive);
    if (last_bounds_.most < wanted_by(receive)) return Match::lacking;
    return last_bounds_.least >= wanted_by(receive) ? Match::found : Match::unclear;
}

std::int64_t Messages::posted(int rank, Envelope pattern) {
    if (!posted_.built()) {
        const std::span<const AlikeRanks> runs = snapshot_.runs();
        posted_ = Buckets<const PostedReceive *>(runs.size(), [&](auto add) {
            for (std::size_t run = 0; run < runs.size(); ++run)
                for (const PostedReceive &receive : runs[run].common.posted) add(run, &receive);
        });
        for (std::size_t run = 0; run < runs.size(); ++run)
            std::ranges::sort(posted_[run], {}, envelope_of);
    }
    pattern.peer = snapshot_.common_peer(rank, pattern.peer);
    std::uint64_t count = 0;
    for (const PostedReceive *receive :
         std::ranges::equal_range(posted_[snapshot_.run_index(rank)], pattern, {}, envelope_of))
        count += std::min<std::uint64_t>(receive->count, unbounded);
    return static_cast<std::int64_t>(count);
}

// Messages with one key are taken in order, so those that no receive takes are the last ones.
Match Messages::match_send(int rank, const Dependency &send) {
    if (is_limited(snapshot_, rank, send.peer, send)) return Match::unclear;
    const Bounds under_way = traffic_.under_way(rank, send.peer, send);
    std::int64_t taken = posted(send.peer, {send.object, rank, send.tag});
    if (under_way.most - taken < wanted_by(send)) return Match::found;
    // A wildcard receive may have gone to another message.
    taken += posted(send.peer, {send.object, rank, any_tag}) +
             posted(send.peer, {send.object, any_rank, send.tag}) +
             posted(send.peer, {send.object});
    return under_way.least - taken >= wanted_by(send) ? Match::lacking : Match::unclear;
}

} // namespace exeunt::watch::analysis
