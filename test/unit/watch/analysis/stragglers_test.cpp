#include "watch/analysis/stragglers.hpp"

#include "unit.hpp"
#include "watch/agent/rank_states.hpp"
#include "watch/snapshot_draft.hpp"

using namespace exeunt::watch;
using namespace exeunt::watch::agent;
using namespace std::chrono_literals;

namespace {

constexpr int size = 4;
constexpr auto patience = 10s;

// Rank 0 waits for rank 1, which waits for rank 2. Nobody waits for rank 3.
struct Chain {
    Chain() { look(0s); }

    Findings look(Standstills::Time now) {
        standstills.update(snapshot, now, now);
        return standstills.find_new_stragglers(snapshot, patience);
    }

    exeunt::unit::SnapshotDraft snapshot{
        1, {receiving(size, 1), receiving(size, 2), computing(size), computing(size)}};
    Standstills standstills;
};

} // namespace

UNIT_TEST(stragglers, only_a_rank_that_is_waited_for_is_one) {
    Chain job;
    ck_assert(job.look(9s).culprits.empty());
    ck_assert(job.standstills.next_to_reach(patience) == patience);
    const Findings findings = job.look(10s);
    ck_assert(findings.culprits == std::vector{2});
    ck_assert((findings.stuck == std::vector{0, 1, 2}));
    ck_assert(job.look(1h).culprits.empty());
}

UNIT_TEST(stragglers, the_time_starts_again_when_either_side_moves) {
    for (const int mover : {1, 2}) {
        Chain job;
        job.snapshot.ranks[mover].activity++;
        job.look(5s);
        ck_assert(job.look(14s).culprits.empty());
        ck_assert(job.look(15s).culprits == std::vector{2});
    }
}

UNIT_TEST(stragglers, time_in_a_debugger_does_not_count) {
    Chain job;
    job.snapshot.ranks[2].run_state = RunState::unwatched;
    job.look(1s);
    ck_assert(job.look(1h).culprits.empty());
    job.snapshot.ranks[2].run_state = RunState::running;
    ck_assert(job.look(2h).culprits.empty());
}
