#include "watch/analysis/messages.hpp"

#include <algorithm>
#include <array>

namespace exeunt::watch::analysis {
namespace {

// More messages than any need asks for, and small enough to add up.
constexpr std::int64_t unbounded = std::int64_t{1} << 32;

// More received than sent means that the counts are wrong, so anything may be under way.
std::int64_t under_way(std::uint64_t sent, std::uint64_t received) {
    return static_cast<std::int64_t>(std::min<std::uint64_t>(sent - received, unbounded));
}

MessageKey catch_all(int peer) {
    return {peer, no_object, 0};
}

template <typename Entry>
MessageKey key_of(const Entry &entry, int peer) {
    return entry.object == no_object ? catch_all(peer) : MessageKey{peer, entry.object, entry.tag};
}

constexpr auto own_key = [](const auto *entry) { return key_of(*entry, entry->peer); };

std::array<MessageKey, 3> wildcards_for(const MessageKey &key) {
    const auto [peer, object, tag] = key;
    return {{{peer, object, any_tag}, {any_rank, object, tag}, {any_rank, object, any_tag}}};
}

// Sorts, and folds each run of equal keys into its first element.
template <typename T, typename Fold>
void sort_and_fold(std::vector<T> &items, MessageKey T::*key, Fold fold) {
    std::ranges::sort(items, {}, key);
    std::size_t kept = 0;
    for (const T &item : items) {
        if (kept > 0 && items[kept - 1].*key == item.*key) {
            fold(items[kept - 1], item);
        } else {
            items[kept++] = item;
        }
    }
    items.resize(kept);
}

template <typename T, typename Key>
const T *find_sorted(const std::vector<T> &items, Key T::*field, const Key &key) {
    const auto found = std::ranges::lower_bound(items, key, {}, field);
    return found != items.end() && (*found).*field == key ? &*found : nullptr;
}

template <typename T>
Buckets<const T *> sort_by_key(const Snapshot &snapshot, std::vector<T> RankState::*list) {
    const std::size_t ranks = snapshot.ranks.size();
    Buckets<const T *> sorted(ranks, [&](auto add) {
        for (std::size_t rank = 0; rank < ranks; ++rank) {
            for (const T &entry : snapshot.ranks[rank].*list) add(rank, &entry);
        }
    });
    for (std::size_t rank = 0; rank < ranks; ++rank) std::ranges::sort(sorted[rank], {}, own_key);
    return sorted;
}

} // namespace

Inbox::Inbox(const Snapshot &snapshot, const Objects &objects)
    : snapshot_(snapshot), objects_(objects) {}

void Inbox::open(int rank) {
    const int ranks = static_cast<int>(snapshot_.ranks.size());
    const auto is_rank = [&](int peer) { return peer >= 0 && peer < ranks; };
    if (!sent_to_.built()) {
        sent_to_ = Buckets<Sent>(ranks, [&](auto add) {
            for (int sender = 0; sender < ranks; ++sender) {
                for (const LedgerLine &line : snapshot_.ranks[sender].ledger) {
                    if (is_rank(line.peer)) add(line.peer, Sent{sender, &line});
                }
            }
        });
    }
    rank_ = rank;
    has_wildcards_ = false;
    last_members_residue_ = {no_object, unbounded};

    flows_.clear();
    for (const auto &[sender, line] : sent_to_[rank]) {
        flows_.push_back({key_of(*line, sender), line->sent, 0, true, false});
    }
    for (const LedgerLine &line : snapshot_.ranks[rank].ledger) {
        if (is_rank(line.peer)) flows_.push_back({own_key(&line), 0, line.received, false, true});
    }
    sort_and_fold(flows_, &Flow::key, [](Flow &into, const Flow &flow) {
        into.sent += flow.sent;
        into.received += flow.received;
        into.at_sender = into.at_sender || flow.at_sender;
        into.at_receiver = into.at_receiver || flow.at_receiver;
    });

    residues_.clear();
    for (auto first = flows_.begin(); first != flows_.end();) {
        const auto last = std::find_if(first, flows_.end(), [&](const Flow &flow) {
            return std::get<0>(flow.key) != std::get<0>(first->key);
        });
        residues_.push_back(weigh({first, last}));
        first = last;
    }
}

// Marks the exact keys among one sender's flows. Each of the others has a surplus of zero or
// more, so their total bounds every part of it.
Inbox::Residue Inbox::weigh(std::span<Flow> flows) const {
    const int sender = std::get<0>(flows.front().key);
    const Flow rest = flows.front().key == catch_all(sender) ? flows.front() : Flow{};
    const bool uncounted = !rest.at_sender && snapshot_.ranks[sender].ledger_full;
    const bool sender_lists_all = rest.sent == 0 && !uncounted;
    const bool receiver_lists_all =
        rest.at_receiver ? rest.received == 0 : !snapshot_.ranks[rank_].ledger_full;

    std::uint64_t sent = 0;
    std::uint64_t received = 0;
    for (Flow &flow : flows) {
        flow.exact = flow.key != catch_all(sender) && (flow.at_sender || sender_lists_all) &&
                     (flow.at_receiver || receiver_lists_all);
        if (flow.exact) continue;
        sent += flow.sent;
        received += flow.received;
    }
    return {sender, uncounted ? unbounded : under_way(sent, received), !sender_lists_all,
            rest.at_sender};
}

Inbox::Residue Inbox::residue_of(int sender) const {
    if (const Residue *residue = find_sorted(residues_, &Residue::sender, sender)) return *residue;
    const bool full = snapshot_.ranks[sender].ledger_full;
    return {sender, full ? unbounded : 0, full, false};
}

std::int64_t Inbox::residue_of_members(ObjectId id) {
    if (last_members_residue_.first == id) return last_members_residue_.second;
    const Object *object = objects_.find(id);
    if (object == nullptr) return unbounded;
    std::int64_t most = 0;
    int uncounted = object->full_ledgers;
    for (const Residue &residue : residues_) {
        const bool counts_all =
            residue.has_catch_all && snapshot_.ranks[residue.sender].ledger_full;
        if (residue.most == 0 && !counts_all) continue;
        if (objects_.view_of(*object, residue.sender) == nullptr) continue;
        most += residue.most;
        uncounted -= counts_all ? 1 : 0;
    }
    last_members_residue_ = {id, uncounted > 0 ? unbounded : most};
    return last_members_residue_.second;
}

std::int64_t Inbox::surplus_matching(const MessageKey &pattern) {
    if (!has_wildcards_) {
        by_wildcard_.clear();
        for (const Flow &flow : flows_) {
            if (!flow.exact || flow.sent == flow.received) continue;
            for (const MessageKey &wildcard : wildcards_for(flow.key)) {
                by_wildcard_.push_back({wildcard, under_way(flow.sent, flow.received)});
            }
        }
        sort_and_fold(by_wildcard_, &Surplus::pattern,
                      [](Surplus &into, const Surplus &more) { into.count += more.count; });
        has_wildcards_ = true;
    }
    const Surplus *surplus = find_sorted(by_wildcard_, &Surplus::pattern, pattern);
    return surplus != nullptr ? surplus->count : 0;
}

Match Inbox::match(int rank, const Dependency &receive) {
    if (rank != rank_) open(rank);
    const MessageKey key = {receive.peer, receive.object, receive.tag};
    std::int64_t exact = 0;
    std::int64_t perhaps = 0;
    if (receive.peer == any_rank || receive.tag == any_tag) {
        exact = surplus_matching(key);
        perhaps = receive.peer == any_rank ? residue_of_members(receive.object)
                                           : residue_of(receive.peer).most;
    } else if (const Flow *flow = find_sorted(flows_, &Flow::key, key); flow && flow->exact) {
        exact = under_way(flow->sent, flow->received);
    } else if (const Residue residue = residue_of(receive.peer); flow || residue.has_unlisted) {
        perhaps = residue.most;
    }

    const auto wanted =
        static_cast<std::int64_t>(std::clamp<std::uint64_t>(receive.ordinal, 1, unbounded));
    if (exact + perhaps < wanted) return Match::lacking;
    const bool inexact = snapshot_.ranks[rank].ledger_inexact ||
                         (receive.peer != any_rank && snapshot_.ranks[receive.peer].ledger_inexact);
    return exact >= wanted && exact < unbounded && !inexact ? Match::found : Match::unclear;
}

bool Receivers::is_exact(int rank, const MessageKey &key,
                         std::uint64_t LedgerLine::*direction) const {
    if (std::ranges::binary_search(lines_[rank], key, {}, own_key)) return true;
    const auto rest =
        std::ranges::equal_range(lines_[rank], catch_all(std::get<0>(key)), {}, own_key);
    return rest.empty() ? !snapshot_.ranks[rank].ledger_full : rest.front()->*direction == 0;
}

std::int64_t Receivers::backlog(int rank) {
    if (backlogs_.empty()) {
        backlogs_.resize(snapshot_.ranks.size());
        for (std::size_t owner = 0; owner < backlogs_.size(); ++owner) {
            for (const LedgerLine &line : snapshot_.ranks[owner].ledger) {
                const auto peer = static_cast<std::size_t>(line.peer);
                // A running rank sends no ledger, so what was received from it has nothing to
                // offset.
                if (peer >= backlogs_.size() || snapshot_.ranks[peer].ledger.empty()) continue;
                backlogs_[peer] = static_cast<std::int64_t>(backlogs_[peer] + line.sent);
                backlogs_[owner] = static_cast<std::int64_t>(backlogs_[owner] - line.received);
            }
        }
    }
    return std::clamp<std::int64_t>(backlogs_[rank], 0, unbounded);
}

Match Receivers::match(int rank, const Dependency &send) {
    const int peer = send.peer;
    if (send.ordinal == 0 || snapshot_.ranks[rank].ledger_inexact ||
        snapshot_.ranks[peer].ledger_inexact) {
        return Match::unclear;
    }
    if (!lines_.built()) {
        lines_ = sort_by_key(snapshot_, &RankState::ledger);
        posted_ = sort_by_key(snapshot_, &RankState::posted);
    }
    const MessageKey key = {rank, send.object, send.tag};
    if (!is_exact(peer, key, &LedgerLine::received) ||
        !is_exact(rank, {peer, send.object, send.tag}, &LedgerLine::sent)) {
        return Match::unclear;
    }

    std::uint64_t taken = std::ranges::equal_range(posted_[peer], key, {}, own_key).size();
    for (const LedgerLine *line : std::ranges::equal_range(lines_[peer], key, {}, own_key)) {
        taken += line->received;
    }
    if (taken >= send.ordinal) return Match::found;
    // A wildcard receive may have gone to another message.
    for (const MessageKey &wildcard : wildcards_for(key)) {
        taken += std::ranges::equal_range(posted_[peer], wildcard, {}, own_key).size();
    }
    return taken >= send.ordinal ? Match::unclear : Match::lacking;
}

} // namespace exeunt::watch::analysis
