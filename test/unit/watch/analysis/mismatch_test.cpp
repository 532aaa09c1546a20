#include "watch/analysis/checks.hpp"

using namespace exeunt;
using namespace exeunt::unit;

namespace {

constexpr ObjectId second_comm = 3;

// Rank 1 makes the odd call, 0 and 2 the usual one, and any further ranks still run.
JobBuilder odd_one_out(const CollectiveArgs &odd, const CollectiveArgs &usual, int ranks = 3) {
    JobBuilder job(ranks);
    for (const int rank : {0, 1, 2}) job.block_in(rank, rank == 1 ? odd : usual);
    return job;
}

bool is_mismatch(const JobBuilder &job) {
    return judge(job).verdict == Verdict::mismatch;
}

Divergence divergence_of(const JobBuilder &job, bool at_end = false) {
    return first_divergence(job.snapshot, at_end).value_or(Divergence{});
}

} // namespace

UNIT_TEST(analysis_mismatch, blames_the_smaller_side_and_holds_those_behind) {
    JobBuilder job = odd_one_out({"MPI_Bcast", 1}, {"MPI_Bcast", 0}, 4);
    job.block(3, {receive_from(0)});
    ck_assert(is(judge(job), Verdict::mismatch, {0, 1, 2, 3}, {1}));
    const Divergence divergence = judge(job).divergence.value_or(Divergence{});
    ck_assert(divergence.ordinal == 1 && divergence.sides.size() == 2);
    ck_assert(divergence.sides[0].ranks == Ranks{1} && divergence.sides[0].args.root == 1);
}

UNIT_TEST(analysis_mismatch, is_not_a_difference_that_engines_bear) {
    const JobBuilder job =
        odd_one_out({"MPI_Allreduce", no_root, "MPI_MAX"}, {"MPI_Allreduce", no_root, "MPI_SUM"});
    ck_assert(is_silent(job));
    ck_assert(judge(job, long_apart).verdict == Verdict::stall &&
              judge(job, long_apart).divergence);
}

UNIT_TEST(analysis_mismatch, waits_for_a_late_member_if_the_calls_could_pair_up) {
    JobBuilder job = odd_one_out({"MPI_Gatherv", 0}, {"MPI_Gather", 0}, 4);
    ck_assert(is_silent(job));
    job.enter(3, {"MPI_Gather", 0});
    ck_assert(is_mismatch(job));
    ck_assert(is_mismatch(odd_one_out({"MPI_Barrier"}, {"MPI_Gather", 0}, 4)));
    ck_assert(is_mismatch(odd_one_out({"MPI_Win_free"}, {"MPI_Win_fence"}, 4)));
}

UNIT_TEST(analysis_mismatch, needs_both_sides_to_be_held_by_it) {
    const auto mismatch_if = [](void (*change)(RankState &)) {
        JobBuilder job = odd_one_out({"MPI_Barrier"}, {"MPI_Allreduce"}, 4);
        change(job[1]);
        return is_mismatch(job);
    };
    ck_assert(mismatch_if([](RankState &rank) { rank.limits = {{LimitScope::threads}}; }));
    ck_assert(!mismatch_if([](RankState &rank) { rank.limits = {{LimitScope::rank}}; }));
    ck_assert(mismatch_if(
        [](RankState &rank) { rank.waits[0].dependencies.push_back(receive_from(1)); }));
    ck_assert(!mismatch_if(
        [](RankState &rank) { rank.waits[0].dependencies.push_back(receive_from(3)); }));
    ck_assert(!mismatch_if([](RankState &rank) { rank.waits[0].asleep = false; }));
    ck_assert(!mismatch_if(
        [](RankState &rank) { rank.limits = {{.scope = LimitScope::object, .on = {world_id}}}; }));
    ck_assert(
        !mismatch_if([](RankState &rank) { rank.waits[0].dependencies[0].runs_user_code = true; }));
    ck_assert(!mismatch_if([](RankState &rank) {
        rank.waits[0].dependencies[0].limit = LimitReason::may_be_complete;
    }));
}

UNIT_TEST(analysis_mismatch, gives_the_earliest_divergence_of_the_object_waited_on) {
    JobBuilder job(2);
    for (const int rank : {0, 1}) {
        job.enter(rank, {"MPI_Bcast", rank});
        job.enter(rank, {"MPI_Barrier"}, second_comm);
        job.enter(rank, {"MPI_Bcast", 0, "", 4 + rank}, second_comm);
        job.block_in(rank, {rank == 0 ? "MPI_Barrier" : "MPI_Allreduce"}, second_comm);
    }
    const Divergence divergence = judge(job).divergence.value_or(Divergence{});
    ck_assert(divergence.object == second_comm && divergence.ordinal == 2 && !divergence.forgotten);
    ck_assert(divergence_of(job).object == world_id);
}

UNIT_TEST(analysis_mismatch, finds_a_forgotten_divergence_by_the_digests) {
    JobBuilder job(3);
    for (const int rank : {0, 1, 2}) {
        job.enter(rank, {"MPI_Bcast", rank / 2});
        for (int more = 0; more < 5; ++more) job.enter(rank, {"MPI_Barrier"});
        job.view(rank, world_id).recent.assign(2, {"MPI_Barrier"});
    }
    job.enter(2, {"MPI_Comm_free"});
    const Divergence divergence = divergence_of(job);
    ck_assert(divergence.forgotten && divergence.ordinal == 4);
    ck_assert(divergence.sides.at(0).ranks == Ranks{2});
}

UNIT_TEST(analysis_mismatch, counts_a_missing_call_only_at_the_end_and_a_leak_never) {
    JobBuilder job(2);
    job.view(1, second_comm);
    job.enter(0, {"MPI_Comm_free"}, second_comm);
    job.view(0, second_comm).freed = true;
    ck_assert(!first_divergence(job.snapshot, true));

    job.enter(0, {"MPI_Bcast", 0});
    ck_assert(!first_divergence(job.snapshot, false));
    Divergence divergence = divergence_of(job, true);
    ck_assert(divergence.ordinal == 1 && divergence.sides.at(1).args.call.empty());

    job.view(0, world_id).entered = 100;
    divergence = divergence_of(job, true);
    ck_assert(divergence.ordinal == 1 && divergence.sides.at(0).args.call == forgotten_call);
}

namespace {

// Rank 0 has left a broadcast and waits for a message from rank 1, which is in `held` with rank 2.
JobBuilder root_ran_ahead(const CollectiveArgs &held = {"MPI_Barrier"}) {
    JobBuilder job(3);
    job.enter(0, {"MPI_Bcast", 0, "", 4});
    job.block(0, {receive_from(1)});
    for (const int rank : {1, 2}) job.block_in(rank, held);
    return job;
}

} // namespace

UNIT_TEST(analysis_mismatch, is_found_when_one_side_is_stuck_in_a_later_call) {
    const Findings findings = judge(root_ran_ahead());
    ck_assert(findings.verdict == Verdict::mismatch && findings.stuck == Ranks({0, 1, 2}));
    ck_assert(findings.divergence.value_or(Divergence{}).sides.at(0).ranks == Ranks{0});
    ck_assert(looks_deadlocked(root_ran_ahead().snapshot));
}

UNIT_TEST(analysis_mismatch, is_not_found_while_the_side_that_ran_ahead_may_still_join) {
    JobBuilder running = root_ran_ahead();
    running[0].run_state = RunState::running;
    running[0].waits.clear();
    ck_assert(is_silent(running, long_apart));

    JobBuilder joined = root_ran_ahead();
    joined.enter(0, {"MPI_Barrier"});
    ck_assert(is_silent(joined));

    ck_assert(is_silent(root_ran_ahead({"MPI_Allreduce", no_root, "MPI_SUM", 1'000'000'000})));
    ck_assert(is_silent(root_ran_ahead(), {.rules_only = true}));
}

UNIT_TEST(analysis_mismatch, without_proof_is_not_laid_to_the_engine) {
    JobBuilder far_ahead = root_ran_ahead();
    far_ahead.view(0, world_id).entered = 100;
    const JobBuilder large = root_ran_ahead({"MPI_Allreduce", no_root, "MPI_SUM", INT64_MAX});
    const JobBuilder other_size = odd_one_out({"MPI_Allreduce", no_root, "MPI_SUM", 8},
                                              {"MPI_Allreduce", no_root, "MPI_SUM", 4});
    for (const JobBuilder &job : {far_ahead, large, other_size}) {
        const Findings findings = judge(job, long_apart);
        ck_assert(findings.verdict == Verdict::stall && findings.engine_suspects.empty());
    }
}
