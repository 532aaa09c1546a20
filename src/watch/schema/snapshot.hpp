// The state of every rank. In a large job, consecutive ranks mostly differ only in their counters,
// and in peers that lie at the same distance from each. A run of such ranks is kept once, so work
// that does not depend on those is done once for the run.
#pragma once

#include "watch/schema/rank_state.hpp"

#include <ranges>
#include <span>

namespace exeunt::watch {

// The fields of a RankState that the ranks of a run do not share.
struct RankCounters {
    int node = 0;
    std::uint64_t activity = 0;
    std::uint64_t traffic = 0;
    std::uint64_t other_cpu_ns = 0;
    std::uint64_t tcp_bytes = 0;
    std::uint64_t first_wait_cpu_ns = 0;
};

struct AlikeRanks {
    RankState common; // that of the first, with zero for its counters
    int count = 1;

    [[nodiscard]] int end() const { return common.rank + count; }
    [[nodiscard]] auto ranks() const { return std::views::iota(common.rank, end()); }
};

// Whether its peer is one further on each next rank of a run. A root or a target is the same on
// all.
inline bool has_shifting_peer(const Dependency &dependency) {
    return dependency.peer >= 0 &&
           (dependency.kind == DependencyKind::receive || dependency.kind == DependencyKind::send ||
            dependency.kind == DependencyKind::peer);
}

class Snapshot {
public:
    Snapshot() = default;
    explicit Snapshot(int nodes) : nodes_(nodes) {}

    // As that of the next rank.
    void append(RankState state);

    [[nodiscard]] int nodes() const { return nodes_; }
    [[nodiscard]] int size() const { return static_cast<int>(run_indices_.size()); }
    [[nodiscard]] auto ranks() const { return std::views::iota(0, size()); }
    [[nodiscard]] bool has(int rank) const { return rank >= 0 && rank < size(); }

    [[nodiscard]] std::span<const AlikeRanks> runs() const { return runs_; }
    [[nodiscard]] std::uint32_t run_index(int rank) const { return run_indices_[rank]; }
    [[nodiscard]] const AlikeRanks &run_of(int rank) const { return runs_[run_index(rank)]; }

    [[nodiscard]] const RankState &common(int rank) const { return run_of(rank).common; }
    [[nodiscard]] const RankCounters &counters(int rank) const { return counters_[rank]; }
    // A copy, with its own counters and peers.
    [[nodiscard]] RankState state(int rank) const;

    // From a peer or a dependency of the rank's common state to the rank's own, and back.
    [[nodiscard]] int own_peer(int rank, int common_peer) const {
        return common_peer < 0 ? common_peer : common_peer + (rank - common(rank).rank);
    }
    [[nodiscard]] Dependency own(int rank, Dependency dependency) const {
        if (has_shifting_peer(dependency)) dependency.peer = own_peer(rank, dependency.peer);
        return dependency;
    }
    [[nodiscard]] int common_peer(int rank, int own_peer) const {
        const int shift = rank - common(rank).rank;
        return own_peer < 0 ? own_peer : own_peer >= shift ? own_peer - shift : no_such_peer;
    }

    // The common states of all runs.
    [[nodiscard]] auto commons() const {
        return runs_ | std::views::transform(&AlikeRanks::common);
    }
    // Those of the runs that these ascending ranks are in.
    [[nodiscard]] std::vector<const RankState *> commons_of(std::span<const int> ranks) const;

private:
    static constexpr int no_such_peer = INT32_MIN;

    int nodes_ = 1;
    std::vector<AlikeRanks> runs_;
    std::vector<std::uint32_t> run_indices_; // by rank
    std::vector<RankCounters> counters_;     // by rank
};

} // namespace exeunt::watch
