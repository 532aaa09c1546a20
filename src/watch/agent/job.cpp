#include "watch/agent/job.hpp"

#include "watch/agent/ending.hpp"

#include <algorithm>

namespace exeunt::watch::agent {

namespace {

RankState state_in(const Answer &answer) {
    RankState state =
        decode<RankState>(answer.bytes).value_or(RankState{.run_state = RunState::unwatched});
    state.node = answer.node;
    return state;
}

} // namespace

Snapshot take_snapshot(Job &job, const CaptureScope &scope) {
    const auto patience_ms = static_cast<std::uint32_t>(
        std::clamp<std::uint64_t>(std::uint64_t{4} * std::exchange(job.slowest_capture_ms, 0),
                                  patience::capture_ms, patience::longest_capture_ms));
    const auto answers =
        job.ask({.topic = Topic::capture, .patience_ms = patience_ms, .payload = encode(scope)});
    const Snapshot blank = job.blank_snapshot();
    std::vector<const Answer *> by_rank(blank.size());
    for (const Answer &answer : answers) {
        if (!blank.has(answer.rank) || answer.node < 0 || answer.node >= blank.nodes()) continue;
        by_rank[answer.rank] = &answer;
        job.slowest_capture_ms = std::max(job.slowest_capture_ms, answer.capture_ms);
    }
    Snapshot snapshot(blank.nodes());
    for (const int rank : blank.ranks())
        snapshot.append(by_rank[rank] != nullptr ? state_in(*by_rank[rank]) : blank.state(rank));
    note_all_ranks_answer(std::ranges::none_of(snapshot.commons(), [](const RankState &state) {
        return state.died || state.run_state == RunState::unwatched ||
               state.run_state == RunState::unreachable;
    }));
    return snapshot;
}

std::vector<RankDetail> describe(Job &job, std::vector<int> ranks, std::uint32_t patience_ms) {
    std::vector<RankDetail> details;
    if (ranks.empty()) return details;
    for (const Answer &answer :
         job.ask({.topic = Topic::describe, .patience_ms = patience_ms, .ranks = ranks})) {
        auto detail = decode<RankDetail>(answer.bytes);
        if (!detail || !std::ranges::binary_search(ranks, answer.rank)) continue;
        detail->rank = answer.rank;
        details.push_back(std::move(*detail));
    }
    std::ranges::sort(details, {}, &RankDetail::rank);
    return details;
}

} // namespace exeunt::watch::agent
