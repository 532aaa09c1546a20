#include "watch/schema/snapshot.hpp"

#include <utility>

namespace exeunt::watch {
namespace {

void swap_counters(RankState &state, RankCounters &counters) {
    std::swap(state.node, counters.node);
    std::swap(state.activity, counters.activity);
    std::swap(state.traffic, counters.traffic);
    std::swap(state.other_cpu_ns, counters.other_cpu_ns);
    std::swap(state.network.tcp_bytes, counters.tcp_bytes);
    if (!state.waits.empty()) std::swap(state.waits[0].cpu_ns, counters.first_wait_cpu_ns);
}

void visit_shifting_peers(RankState &state, const auto &visit) {
    for (Wait &wait : state.waits)
        for (Dependency &dependency : wait.dependencies)
            if (has_shifting_peer(dependency)) visit(dependency.peer);
    for (LedgerLine &line : state.ledger)
        if (line.peer >= 0) visit(line.peer);
    for (PostedReceive &receive : state.posted)
        if (receive.peer >= 0) visit(receive.peer);
}

void shift(RankState &state, int distance) {
    state.rank += distance;
    visit_shifting_peers(state, [&](int &peer) { peer += distance; });
}

// `next` is as it was afterwards.
bool continues(const AlikeRanks &run, RankState &next) {
    // A limit on one peer's messages bears on one rank of a run, and not on the rest.
    bool can_shift = std::ranges::all_of(
        next.limits, [](const ProofLimit &limit) { return limit.on.peer == any_rank; });
    visit_shifting_peers(next, [&](int peer) { can_shift = can_shift && peer >= run.count; });
    if (!can_shift) return false;
    shift(next, -run.count);
    const bool alike = next == run.common;
    shift(next, run.count);
    return alike;
}

} // namespace

void Snapshot::append(RankState state) {
    state.rank = size();
    swap_counters(state, counters_.emplace_back());
    if (!runs_.empty() && continues(runs_.back(), state))
        runs_.back().count++;
    else
        runs_.push_back({std::move(state)});
    run_indices_.push_back(static_cast<std::uint32_t>(runs_.size() - 1));
}

std::vector<const RankState *> Snapshot::commons_of(std::span<const int> ranks) const {
    std::vector<const RankState *> commons;
    for (auto rank = ranks.begin(); rank != ranks.end();) {
        const AlikeRanks &run = run_of(*rank);
        commons.push_back(&run.common);
        const auto bound = rank + std::min<std::ptrdiff_t>(run.count, ranks.end() - rank);
        rank = std::lower_bound(rank, bound, run.end());
    }
    return commons;
}

RankState Snapshot::state(int rank) const {
    RankState state = common(rank);
    RankCounters own = counters(rank);
    swap_counters(state, own);
    shift(state, rank - state.rank);
    return state;
}

} // namespace exeunt::watch
