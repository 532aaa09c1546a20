#include "watch/analysis/checks.hpp"

using namespace exeunt;
using namespace exeunt::unit;
using namespace std::chrono_literals;

namespace {

constexpr AnalysisOptions seconds_apart = {.apart = 3s};

JobBuilder with_last_rank_dead(int ranks) {
    JobBuilder job(ranks);
    job[ranks - 1] = {.rank = ranks - 1, .run_state = RunState::exited, .died = true};
    return job;
}

JobBuilder in_collective(const CollectiveArgs &call, SyncKind sync) {
    JobBuilder job = with_last_rank_dead(3);
    for (const int rank : {0, 1}) job.block_in(rank, call, world_id, sync);
    return job;
}

} // namespace

UNIT_TEST(analysis_dead_ranks, a_receive_from_one_is_proved_whatever_came_before) {
    JobBuilder job = with_last_rank_dead(3);
    job[0].ledger = {{world_id, 2, 0, 0, 7}};
    job.block(0, {receive_from(2)});
    ck_assert(is(judge(job), Verdict::deadlock, {0, 2}, {2}));
}

UNIT_TEST(analysis_dead_ranks, a_wildcard_receive_is_proved_once_no_survivor_can_send) {
    JobBuilder job = with_last_rank_dead(3);
    job.block(0, {receive_from(any_rank)});
    ck_assert(is_silent(job, long_apart));
    job.block(1, {receive_from(2)});
    ck_assert(is(judge(job), Verdict::deadlock, {0, 1, 2}, {2}));
}

UNIT_TEST(analysis_dead_ranks, a_barrier_is_proved_once_the_survivors_have_had_time) {
    const JobBuilder job = in_collective({"MPI_Barrier"}, SyncKind::everyone);
    ck_assert(looks_deadlocked(job.snapshot) && is_silent(job));
    ck_assert(is(judge(job, seconds_apart), Verdict::deadlock, {0, 1, 2}, {2}));
}

UNIT_TEST(analysis_dead_ranks, a_collective_that_a_survivor_has_yet_to_enter_may_finish) {
    for (const RunState other : {RunState::running, RunState::unwatched}) {
        JobBuilder job = with_last_rank_dead(3);
        job[1].run_state = other;
        job.block_in(0, {"MPI_Barrier"});
        ck_assert(is_silent(job, long_apart));
    }
}

UNIT_TEST(analysis_dead_ranks, a_collective_may_still_be_moving_the_data_of_survivors) {
    const JobBuilder large =
        in_collective({.call = "MPI_Gather", .bytes = 500'000'000}, SyncKind::loose);
    ck_assert(is_silent(large, seconds_apart));
    ck_assert(judge(large, long_apart).verdict == Verdict::deadlock);
    const JobBuilder unknown_size = in_collective({"MPI_Gatherv"}, SyncKind::loose);
    ck_assert(is(judge(unknown_size, long_apart), Verdict::stall, {0, 1, 2}, {2}));
}

UNIT_TEST(analysis_dead_ranks, a_survivor_with_a_live_thread_is_not_proved_stuck) {
    JobBuilder job = in_collective({"MPI_Barrier"}, SyncKind::everyone);
    job[1].limits.push_back({.scope = LimitScope::threads});
    ck_assert(is_silent(job, seconds_apart));
}
