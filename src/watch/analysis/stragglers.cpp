#include "watch/analysis/stragglers.hpp"

#include <algorithm>
#include <utility>

namespace exeunt::watch {

namespace {

// The wait-for relation, backwards, among the given waiters.
class Waiters {
public:
    Waiters(const WaitsFor &waits, const std::vector<int> &waiters)
        : users_of_set_(waits.sets.size()), sets_with_rank_(waits.set_of.size()) {
        for (const int rank : waiters) users_of_set_[waits.set_of[rank]].push_back(rank);
        for (std::size_t set = 0; set < waits.sets.size(); set++)
            if (!users_of_set_[set].empty())
                for (const int rank : waits.sets[set]) sets_with_rank_[rank].push_back(set);
    }

    [[nodiscard]] bool any_for(int rank) const { return !sets_with_rank_[rank].empty(); }

    // The given ranks, and all that wait for them, directly or not. Each rank has one set, and
    // each set is emptied when it is reached, so none is added twice.
    std::vector<int> take_all_behind(std::vector<int> ranks) {
        for (std::size_t next = 0; next < ranks.size(); next++)
            for (const std::size_t set : sets_with_rank_[ranks[next]])
                for (const int waiter : std::exchange(users_of_set_[set], {}))
                    ranks.push_back(waiter);
        std::ranges::sort(ranks);
        return ranks;
    }

private:
    std::vector<std::vector<int>> users_of_set_;
    std::vector<std::vector<std::size_t>> sets_with_rank_;
};

} // namespace

void Standstills::update(const Snapshot &snapshot, Time began, Time finished) {
    ranks_.resize(snapshot.ranks.size(), {.since = finished});
    for (std::size_t rank = 0; rank < ranks_.size(); rank++) {
        const RankState &now = snapshot.ranks[rank];
        const std::uint64_t activity = now.activity + now.traffic;
        if (now.run_state != ranks_[rank].run_state || activity != ranks_[rank].activity)
            ranks_[rank] = {now.run_state, activity, finished};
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
    for (int rank = 0; rank < std::ssize(ranks_); rank++) {
        if (duration(rank) < patience) continue;
        if (ranks_[rank].run_state == RunState::blocked) blocked.push_back(rank);
        if (ranks_[rank].run_state == RunState::running && !ranks_[rank].found)
            silent.push_back(rank);
    }
    Findings findings;
    if (blocked.empty() || silent.empty()) return findings;

    findings.waits = waits_for(snapshot);
    Waiters waiters(*findings.waits, blocked);
    std::erase_if(silent, [&](int rank) { return !waiters.any_for(rank); });
    for (const int rank : silent) ranks_[rank].found = true;
    findings.stuck = waiters.take_all_behind(silent);
    findings.culprits = std::move(silent);
    findings.partial =
        std::ranges::count(ranks_, RunState::unreachable, &Standstill::run_state) > 0;
    return findings;
}

} // namespace exeunt::watch
