// What happened to a rank between two snapshots.
#pragma once

#include "watch/analysis/finalize.hpp"
#include "watch/schema/snapshot.hpp"

namespace exeunt::watch::analysis {

// It serves every rank that is in the same run as `first` in both snapshots, which are those up to
// `end`. What depends only on their common states is found once.
class Interval {
public:
    Interval(const Snapshot &earlier, const Snapshot &later, int first)
        : before(earlier.common(first)), after(later.common(first)),
          end(std::min(earlier.run_of(first).end(), later.run_of(first).end())),
          finalizes(is_finalizing(before) && is_finalizing(after)), earlier_(&earlier.counters(0)),
          later_(&later.counters(0)), calls_(blocking_calls(after)),
          stays_blocked_(before.run_state == RunState::blocked &&
                         after.run_state == RunState::blocked && blocking_calls(before) == calls_),
          is_limited_(before.may_act_unseen() || after.may_act_unseen()) {}

    [[nodiscard]] bool is_unchanged(int rank) const {
        return stays_blocked_ && earlier_[rank].activity == later_[rank].activity;
    }

    // The rank must be unchanged.
    [[nodiscard]] bool is_settled(int rank, std::uint64_t cpu_ns) const {
        // A wait that sleeps between its tests uses little CPU time, so a tenth of the usual
        // settles it.
        constexpr int napping_share = 10;
        for (std::size_t index = 0; index < calls_; ++index) {
            const Wait &then = before.waits[index];
            const Wait &now = after.waits[index];
            const auto cpu_then = index == 0 ? earlier_[rank].first_wait_cpu_ns : then.cpu_ns;
            const auto cpu_now = index == 0 ? later_[rank].first_wait_cpu_ns : now.cpu_ns;
            // A signal handler's sleep or CPU time gives the engine no chance.
            if (then.interruptions != now.interruptions) return false;
            // Beside other blocked threads, one that wakes now and then may be kept from the
            // engine's lock.
            if (then.asleep && now.asleep && !now.naps &&
                (after.waits.size() == 1 || cpu_then == cpu_now))
                continue;
            const std::uint64_t enough = now.naps ? cpu_ns / napping_share : cpu_ns;
            if (cpu_now <= cpu_then || cpu_now - cpu_then < enough) return false;
        }
        return true;
    }

    // The total falls when a thread ends, which is a change too.
    [[nodiscard]] bool others_work(int rank, std::uint64_t cpu_ns) const {
        return later_[rank].other_cpu_ns - earlier_[rank].other_cpu_ns >= cpu_ns;
    }

    // A thread that has not run since it was found dormant never will, unless a blocked one
    // returns.
    [[nodiscard]] bool may_act_unseen(int rank) const {
        return is_limited_ || others_work(rank, 1);
    }

    [[nodiscard]] bool had_tcp_traffic(int rank) const {
        return earlier_[rank].tcp_bytes != later_[rank].tcp_bytes;
    }

    const RankState &before;
    const RankState &after;
    int end;
    bool finalizes;

private:
    // Without the calls of polling loops, which samples find one by one.
    static std::size_t blocking_calls(const RankState &state) {
        return std::ranges::find_if(state.waits, &Wait::polls) - state.waits.begin();
    }

    const RankCounters *earlier_; // by rank
    const RankCounters *later_;
    std::size_t calls_;
    bool stays_blocked_;
    bool is_limited_;
};

} // namespace exeunt::watch::analysis
