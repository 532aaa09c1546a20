#include "watch/analysis/checks.hpp"

using namespace exeunt;
using namespace exeunt::unit;

namespace {

void add_live_thread(RankState &rank) {
    rank.limits.push_back({LimitScope::threads, LimitReason::thread_has_timeout});
}

// Rank 1 is in finalize, and both ranks have a live thread. Rank 0 is yet to be given its wait.
JobBuilder beside_finalize() {
    JobBuilder job(2);
    job.view(0, finalize_barrier_id);
    job.block_in(1, {"MPI_Finalize"}, finalize_barrier_id);
    for (const int rank : {0, 1}) add_live_thread(job[rank]);
    return job;
}

JobBuilder receiving_beside_finalize(int source = 1) {
    JobBuilder job = beside_finalize();
    job.block(0, {receive_from(source)}).holds_up_finalize = true;
    return job;
}

} // namespace

UNIT_TEST(analysis_threads, blames_a_dormant_rank_that_others_wait_for) {
    JobBuilder job(3);
    job[1].dormant = job[2].dormant = true;
    ck_assert(is_silent(job));
    job.block(0, {receive_from(1)});
    ck_assert(is(judge(job), Verdict::deadlock, {0, 1}, {1}) && looks_deadlocked(job.snapshot));
    job[1].ledger = {{world_id, 0, 0, 1, 0}};
    ck_assert(is_silent(job));
}

UNIT_TEST(analysis_threads, needs_a_rank_to_be_dormant_in_both_snapshots_and_between) {
    JobBuilder awake(2);
    awake.block(0, {receive_from(1)});
    JobBuilder dormant = awake;
    dormant[1].dormant = true;
    JobBuilder has_run = dormant;
    has_run[1].other_cpu_ns = 1;
    ck_assert(analyse(awake.snapshot, dormant.snapshot, a_second_apart).verdict == Verdict::none);
    ck_assert(analyse(dormant.snapshot, awake.snapshot, a_second_apart).verdict == Verdict::none);
    ck_assert(analyse(dormant.snapshot, has_run.snapshot, a_second_apart).verdict == Verdict::none);
}

UNIT_TEST(analysis_threads, needs_sleeping_threads_not_to_have_run) {
    const JobBuilder before = head_to_head();
    JobBuilder after = before;
    after[1].other_cpu_ns = 1;
    ck_assert(analyse(before.snapshot, after.snapshot, a_second_apart).verdict == Verdict::none);
    ck_assert(analyse(before.snapshot, after.snapshot, {.rules_only = true}).verdict ==
              Verdict::none);
}

UNIT_TEST(analysis_threads, doubts_a_blocked_thread_that_contends_with_another) {
    JobBuilder before = head_to_head();
    before.block(1, {receive_from(0, 1)});
    ck_assert(judge(before).verdict == Verdict::deadlock);
    JobBuilder after = before;
    after[1].waits[1].cpu_ns = 1000;
    ck_assert(analyse(before.snapshot, after.snapshot, a_second_apart).verdict == Verdict::none);
}

UNIT_TEST(analysis_threads, proves_a_wait_for_a_rank_in_finalize) {
    const JobBuilder job = receiving_beside_finalize();
    ck_assert(is(judge(job), Verdict::deadlock, {0, 1}, {0, 1}) && looks_deadlocked(job.snapshot));

    JobBuilder collective = beside_finalize();
    collective.block_in(0, {"MPI_Ibarrier"});
    collective[0].waits[0].holds_up_finalize = collective[0].waits[0].on_requests = true;
    ck_assert(judge(collective).verdict == Verdict::deadlock);
}

UNIT_TEST(analysis_threads, leaves_a_wait_that_another_thread_could_end) {
    const auto silent_if = [](int source, void (*change)(JobBuilder &)) {
        JobBuilder job = receiving_beside_finalize(source);
        change(job);
        const bool with_thread = is_silent(job);
        job[0].limits.clear();
        return with_thread && !is_silent(job);
    };
    ck_assert(silent_if(any_rank, [](JobBuilder & /*job*/) {}));
    ck_assert(silent_if(1, [](JobBuilder &job) { job[0].waits[0].on_requests = true; }));
    ck_assert(silent_if(1, [](JobBuilder &job) { job[0].waits[0].holds_up_finalize = false; }));
}

UNIT_TEST(analysis_threads, lets_a_rank_in_finalize_move_if_it_may) {
    const auto silent_if = [](void (*change)(JobBuilder &)) {
        JobBuilder job = receiving_beside_finalize();
        change(job);
        return is_silent(job);
    };
    ck_assert(silent_if([](JobBuilder &job) { job[0].has_session = true; }));
    ck_assert(silent_if([](JobBuilder &job) { job[1].has_session = true; }));
    ck_assert(silent_if([](JobBuilder &job) { job[1].ledger = {{world_id, 0, 0, 1, 0}}; }));
    ck_assert(silent_if([](JobBuilder &job) { job[1].waits[0].asleep = false; }));
    ck_assert(silent_if([](JobBuilder &job) { job[1].limits.push_back({LimitScope::rank}); }));
    // Rank 0 is past the barrier, in a callback of a later stage.
    ck_assert(
        silent_if([](JobBuilder &job) { job.enter(0, {"MPI_Finalize"}, finalize_barrier_id); }));
}
