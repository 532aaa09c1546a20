#include "watch/analysis/checks.hpp"

using namespace exeunt;
using namespace exeunt::unit;

UNIT_TEST(analysis_stall, is_never_a_wait_for_a_rank_that_works_or_is_stopped) {
    for (const RunState status : {RunState::running, RunState::unwatched}) {
        JobBuilder job(3);
        job[2].run_state = status;
        if (status == RunState::unwatched) job[2].objects.clear();
        job.block_in(1, {"MPI_Barrier"});
        job.block(0, {receive_from(1)}).dependencies[0].limit = LimitReason::may_be_complete;
        ck_assert(is_silent(job, long_apart));
    }
}

UNIT_TEST(analysis_stall, is_a_cycle_without_proof_unless_other_threads_work) {
    JobBuilder job = head_to_head(3);
    job[0].limits = {{LimitScope::threads}};
    ck_assert(is_silent(job));
    ck_assert(is(judge(job, long_apart), Verdict::stall, {0, 1}, {0, 1}));
    ck_assert(judge(job, long_apart).engine_suspects.empty());

    JobBuilder later = job;
    later[0].other_cpu_ns = 5'000'000;
    ck_assert(analyse(job.snapshot, later.snapshot, long_apart).verdict == Verdict::stall);
    later[0].other_cpu_ns = 5'000'000'000;
    ck_assert(analyse(job.snapshot, later.snapshot, long_apart).verdict == Verdict::none);
}

UNIT_TEST(analysis_stall, suspects_the_engine_when_there_is_nothing_to_wait_for) {
    constexpr ObjectId window = 3;
    JobBuilder job(3);
    job.join(0, window, 1, Kind::window);
    Dependency &dependency =
        job.block(0, {{.kind = DependencyKind::engine, .object = window}}).dependencies[0];
    job.block(1, {receive_from(0)});
    ck_assert(is(judge(job, long_apart), Verdict::stall, {0, 1}, {0}));
    ck_assert(judge(job, long_apart).engine_suspects == Ranks{0});
    dependency.peer = 2;
    ck_assert(is_silent(job, long_apart));
}

UNIT_TEST(analysis_stall, does_not_suspect_the_engine_for_what_is_not_modelled) {
    JobBuilder job(2);
    job.block(0, {{DependencyKind::engine, LimitReason::other_job}});
    ck_assert(is_silent(job, long_apart)); // it may be waiting for the rank that runs
    job.block(1, {receive_from(0)});
    ck_assert(is(judge(job, long_apart), Verdict::stall, {0, 1}, {0}));
    ck_assert(judge(job, long_apart).engine_suspects.empty());
}

UNIT_TEST(analysis_stall, lets_a_collective_that_all_entered_wait_for_progress_or_user_code) {
    JobBuilder job(2);
    job.block_in(0, {"MPI_Iallreduce"});
    Dependency dependency = job.enter(1, {"MPI_Iallreduce"});
    ck_assert(is_silent(job, long_apart));
    job.block(1, {dependency});
    ck_assert(judge(job, long_apart).engine_suspects == Ranks({0, 1}));
    job[1].waits[0].dependencies[0].runs_user_code = true;
    ck_assert(is_silent(job, long_apart));
}

UNIT_TEST(analysis_stall, is_all_that_a_silent_node_allows) {
    JobBuilder job = head_to_head(4);
    job[3] = {.rank = 3, .run_state = RunState::unreachable};
    ck_assert(is_silent(job) && judge(job).partial && !looks_deadlocked(job.snapshot));
    job.block(2, {receive_from(3)});
    const Findings findings = judge(job, long_apart);
    ck_assert(findings.partial && is(findings, Verdict::stall, {0, 1, 2}, {0, 1, 2}));

    JobBuilder barrier(2);
    barrier.block_in(0, {"MPI_Barrier"});
    barrier[1] = {.rank = 1, .run_state = RunState::unreachable};
    ck_assert(is(judge(barrier, long_apart), Verdict::stall, {0}, {0}));
    ck_assert(judge(barrier, long_apart).engine_suspects.empty());
}

UNIT_TEST(analysis_stall, tells_the_dependencies_that_cannot_complete_from_the_others) {
    JobBuilder job(4);
    job.block(0, {job.enter(0, {"MPI_Ibarrier"}), receive_from(3), receive_from(1)});
    for (const int rank : {1, 2, 3}) job.enter(rank, {"MPI_Ibarrier"});
    job.block(1, {receive_from(0)});
    const WaitsFor waits = judge(job).waits.value_or(WaitsFor{});
    ck_assert(std::ranges::equal(waits.prospects_of(job[0], 0),
                                 std::array{Prospect::matched, Prospect::open, Prospect::held}));
}

UNIT_TEST(analysis_stall, is_all_that_polling_gives) {
    JobBuilder cycle = head_to_head();
    JobBuilder mismatch(2);
    mismatch.block_in(0, {"MPI_Ibarrier"});
    mismatch.block_in(1, {"MPI_Iallreduce"});
    for (JobBuilder *job : {&cycle, &mismatch}) {
        (*job)[0].waits[0].polls = true;
        ck_assert(is_silent(*job) && !looks_deadlocked(job->snapshot));
        ck_assert(judge(*job, long_apart).verdict == Verdict::stall);
    }
    JobBuilder later = cycle;
    later.block(0, {receive_from(1, 9)}, "MPI_Iprobe").polls = true;
    ck_assert(analyse(cycle.snapshot, later.snapshot, long_apart).verdict == Verdict::stall);
}
