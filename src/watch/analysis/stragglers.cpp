#include "watch/analysis/stragglers.hpp"

#include "watch/analysis/buckets.hpp"
#include "watch/analysis/graph/graph.hpp"

#include <algorithm>
#include <utility>

namespace exeunt::watch {

namespace {

using analysis::Buckets;
using analysis::Flags;

// The wait-for relation, backwards, among the given waiters. Nodes are the ranks and then the sets.
class Waiters {
public:
    Waiters(const WaitsFor &waits, const std::vector<int> &waiters)
        : ranks_(static_cast<int>(waits.set_of.size())), nodes_(ranks_ + waits.sets.size()),
          behind_(nodes_, [&](auto add) {
              Flags listed(waits.sets.size());
              for (const int waiter : waiters) {
                  const std::uint32_t index = waits.set_of[waiter];
                  const auto &[ranks, is_relative] = waits.sets[index];
                  const int node = is_relative ? waiter : ranks_ + static_cast<int>(index);
                  if (!is_relative) add(node, waiter);
                  if (is_relative || std::exchange(listed[index], 1) == 0)
                      for (const int rank : ranks) add(rank + (is_relative ? waiter : 0), node);
              }
          }) {}

    [[nodiscard]] bool any_for(int rank) const { return !behind_[rank].empty(); }

    // The given ranks, and all that wait for them, directly or not.
    [[nodiscard]] std::vector<int> all_behind(std::vector<int> pending) const {
        Flags reached(nodes_);
        for (const int rank : pending) reached[rank] = 1;
        pending.reserve(nodes_);
        for (std::size_t next = 0; next < pending.size(); next++)
            for (const int node : behind_[pending[next]])
                if (std::exchange(reached[node], 1) == 0) pending.push_back(node);
        reached.resize(ranks_);
        return analysis::ranks_in(reached);
    }

private:
    int ranks_;
    std::size_t nodes_;
    Buckets<int> behind_;
};

} // namespace

void Standstills::update(const Snapshot &snapshot, Time began, Time finished) {
    ranks_.resize(snapshot.size(), {.since = finished});
    for (const int rank : snapshot.ranks()) {
        const RankState &now = snapshot.common(rank);
        const std::uint64_t activity =
            snapshot.counters(rank).activity + snapshot.counters(rank).traffic;
        if (now.run_state != ranks_[rank].run_state || activity != ranks_[rank].activity)
            ranks_[rank] = {activity, finished, now.run_state};
    }
    latest_ = began;
}

Standstills::Time Standstills::duration_of_job() const {
    if (std::ranges::count(ranks_, RunState::blocked, &Standstill::run_state) == 0) return Time(0);
    return latest_ - std::ranges::max(ranks_, {}, &Standstill::since).since;
}

Standstills::Time Standstills::next_to_reach(Time duration) const {
    Time next = Time::max();
    for (const Standstill &rank : ranks_)
        if (rank.since + duration > latest_) next = std::min(next, rank.since + duration);
    return next;
}

Findings Standstills::find_new_stragglers(const Snapshot &snapshot, Time patience) {
    std::vector<int> blocked;
    std::vector<int> silent;
    blocked.reserve(ranks_.size());
    for (int rank = 0; rank < std::ssize(ranks_); rank++) {
        if (duration(rank) < patience) continue;
        if (ranks_[rank].run_state == RunState::blocked) blocked.push_back(rank);
        if (ranks_[rank].run_state == RunState::running && !ranks_[rank].found)
            silent.push_back(rank);
    }
    Findings findings;
    if (blocked.empty() || silent.empty()) return findings;

    findings.waits = waits_for(snapshot);
    const Waiters waiters(*findings.waits, blocked);
    std::erase_if(silent, [&](int rank) { return !waiters.any_for(rank); });
    for (const int rank : silent) ranks_[rank].found = true;
    findings.stuck = waiters.all_behind(silent);
    findings.culprits = std::move(silent);
    findings.partial =
        std::ranges::count(ranks_, RunState::unreachable, &Standstill::run_state) > 0;
    return findings;
}

} // namespace exeunt::watch
