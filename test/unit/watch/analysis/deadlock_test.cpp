#include "watch/analysis/checks.hpp"

using namespace exeunt;
using namespace exeunt::unit;
using namespace std::chrono_literals;

namespace {

constexpr ObjectId window = 3;
constexpr ObjectId other = 4;

JobBuilder crossed_sends(std::int64_t bytes) {
    JobBuilder job(2);
    for (const int rank : {0, 1}) {
        job[rank].ledger = {{world_id, 1 - rank, 0, 1, 0}};
        Dependency send = {.kind = DependencyKind::send, .sync = SyncKind::loose};
        send.object = world_id;
        send.peer = 1 - rank;
        send.tag = 0;
        send.ordinal = 1;
        send.bytes = bytes;
        job.block(rank, {send});
    }
    return job;
}

Dependency lock_on(int target, bool exclusive) {
    return {.kind = DependencyKind::lock, .exclusive = exclusive, .object = window, .peer = target};
}

} // namespace

UNIT_TEST(analysis_deadlock, blames_the_cycle_and_not_those_behind_it) {
    JobBuilder job = head_to_head(5);
    job.block_in(2, {"MPI_Barrier"});
    job.block(3, {receive_from(4)});
    ck_assert(is(judge(job), Verdict::deadlock, {0, 1, 2}, {0, 1}));
    ck_assert(looks_deadlocked(job.snapshot));
}

UNIT_TEST(analysis_deadlock, blames_the_few_that_diverge_from_many) {
    JobBuilder job(4);
    for (const int rank : {0, 1, 2, 3}) job.view(rank, window);
    job.block_in(2, {"MPI_Win_free"}, window);
    for (const int rank : {0, 1, 3}) job.block_in(rank, {"MPI_Allgather"});
    ck_assert(is(judge(job), Verdict::deadlock, {0, 1, 2, 3}, {2}));
    const WaitsFor waits = waits_for(job.snapshot);
    ck_assert(waits.awaited_by(2) == Ranks({0, 1, 3}));
    ck_assert(waits.awaited_by(0) == Ranks({2}) && waits.set_of[0] == waits.set_of[3]);
}

UNIT_TEST(analysis_deadlock, needs_ranks_that_are_unchanged_and_alone) {
    const JobBuilder job = head_to_head();
    const auto silent_after = [&](void (*change)(RankState &)) {
        JobBuilder changed = job;
        change(changed[1]);
        return analyse(job.snapshot, changed.snapshot, a_second_apart).verdict == Verdict::none &&
               analyse(changed.snapshot, job.snapshot, a_second_apart).verdict == Verdict::none;
    };
    ck_assert(silent_after([](RankState &rank) { ++rank.activity; }));
    ck_assert(silent_after([](RankState &rank) { rank.limits = {{LimitScope::threads}}; }));
    ck_assert(silent_after([](RankState &rank) { rank.run_state = RunState::unwatched; }));
    ck_assert(silent_after([](RankState &rank) { rank.run_state = RunState::exited; }));
    ck_assert(silent_after([](RankState &rank) { rank.waits[0].asleep = false; }));
    ck_assert(analyse(Snapshot{}, job.snapshot, a_second_apart).verdict == Verdict::none);
}

UNIT_TEST(analysis_deadlock, waits_until_the_engine_has_had_its_chance) {
    JobBuilder before = head_to_head();
    before[0].waits[0].asleep = false;
    const auto verdict = [&](std::chrono::nanoseconds cpu, const AnalysisOptions &options) {
        JobBuilder after = before;
        after[0].waits[0].cpu_ns = cpu.count();
        return analyse(before.snapshot, after.snapshot, options).verdict;
    };
    ck_assert(verdict(19ms, a_second_apart) == Verdict::none);
    ck_assert(verdict(20ms, a_second_apart) == Verdict::deadlock);
    ck_assert(verdict(1ms, {.apart = 10ms}) == Verdict::deadlock);
    ck_assert(verdict(0ms, {}) == Verdict::none);
    ck_assert(verdict(0ms, {.rules_only = true}) == Verdict::deadlock);
}

UNIT_TEST(analysis_deadlock, proves_nothing_from_needs_that_are_not_certain) {
    for (const Dependency &dependency :
         {Dependency{DependencyKind::engine},
          Dependency{DependencyKind::engine, LimitReason::other_job}, receive_from(7),
          receive_from(-2), receive_from(1, 0, no_object)}) {
        JobBuilder job = head_to_head();
        job[0].waits[0].dependencies = {dependency};
        ck_assert(is_silent(job) && !looks_deadlocked(job.snapshot));
    }
    JobBuilder job = head_to_head();
    job[0].waits[0].dependencies[0].limit = LimitReason::may_be_complete;
    ck_assert(is_silent(job));
}

UNIT_TEST(analysis_deadlock, tells_any_from_all) {
    JobBuilder job = head_to_head(3);
    job[0].waits[0].dependencies.push_back(receive_from(2));
    ck_assert(is(judge(job), Verdict::deadlock, {0, 1}, {0, 1}));
    job[0].waits[0].any_dependency = true;
    ck_assert(is_silent(job));

    job = head_to_head(3);
    job.block(0, {receive_from(2)}); // a second thread
    ck_assert(is_silent(job));
}

UNIT_TEST(analysis_deadlock, names_an_exited_rank_unless_its_message_is_under_way) {
    JobBuilder job(3);
    job[1].run_state = job[2].run_state = RunState::exited;
    ck_assert(is_silent(job, long_apart));
    job.block(0, {receive_from(1)});
    ck_assert(is(judge(job), Verdict::deadlock, {0, 1}, {1}));
    job[1].ledger = {{world_id, 0, 0, 1, 0}};
    ck_assert(is_silent(job));
    job[0].waits[0].dependencies[0].ordinal = 2;
    ck_assert(!is_silent(job));
}

UNIT_TEST(analysis_deadlock, bounds_messages_from_a_crowded_ledger) {
    JobBuilder job = head_to_head();
    job[1].ledger = {{world_id, 0, 5, 3, 0}, {no_object, 0, 0, 4, 0}};
    job[0].ledger = {{no_object, 1, 0, 0, 7}};
    ck_assert(!is_silent(job));
    job[0].ledger[0].received = 6;
    ck_assert(is_silent(job));
    job[0].ledger[0].received = 8; // impossible, so not to be trusted
    ck_assert(is_silent(job));

    job = head_to_head();
    job[1].limits = {{LimitScope::unlisted_peers}};
    ck_assert(is_silent(job));
    job[1].ledger = {{no_object, 0, 0, 0, 0}};
    job[0].waits[0].dependencies[0].peer = any_rank;
    ck_assert(!is_silent(job));
}

UNIT_TEST(analysis_deadlock, lets_any_possible_sender_satisfy_a_wildcard) {
    JobBuilder job(3);
    job.block(0, {receive_from(any_rank, any_tag, other)});
    job.block(1, {receive_from(0)});
    job.view(0, other).side = 1;
    job.view(1, other).side = 2;
    ck_assert(is_silent(job)); // a third member is not known
    job.view(2, other).side = 2;
    ck_assert(is_silent(job));
    job.view(2, other).side = 1;
    ck_assert(is(judge(job), Verdict::deadlock, {0, 1}, {0, 1}));
}

UNIT_TEST(analysis_deadlock, counts_a_standard_send_only_if_it_cannot_be_in_a_buffer) {
    JobBuilder small = crossed_sends(1000);
    ck_assert(!is_silent(small));
    small.snapshot.nodes = 2;
    small[1].node = 1;
    ck_assert(is_silent(small) && !looks_deadlocked(small.snapshot));
    ck_assert(!is_silent(small, {.rules_only = true}));
    ck_assert(judge(small, long_apart).verdict == Verdict::stall);

    JobBuilder large = crossed_sends(150'000'000);
    large.snapshot.nodes = 2;
    large[1].node = 1;
    ck_assert(is_silent(large) && looks_deadlocked(large.snapshot));
    ck_assert(!is_silent(large, {.apart = 2s}));
}

UNIT_TEST(analysis_deadlock, excuses_a_send_that_may_have_been_matched) {
    const auto silent_if = [](void (*change)(JobBuilder &)) {
        JobBuilder job = crossed_sends(8);
        change(job);
        return is_silent(job);
    };
    ck_assert(silent_if([](JobBuilder &job) { job[1].posted = {{world_id, any_rank, any_tag}}; }));
    ck_assert(!silent_if([](JobBuilder &job) { job[1].posted = {{world_id, 0, 9}}; }));
    ck_assert(silent_if([](JobBuilder &job) { job[1].ledger[0].received = 1; }));
    ck_assert(silent_if([](JobBuilder &job) { job[1].limits = {{LimitScope::messages}}; }));
    ck_assert(!silent_if([](JobBuilder &job) {
        job[1].limits = {{.scope = LimitScope::messages, .on = {.tag = 9}}};
    }));
    ck_assert(silent_if([](JobBuilder &job) { job[0].waits[0].dependencies[0].ordinal = 2; }));
}

UNIT_TEST(analysis_deadlock, follows_the_shape_of_a_collective) {
    const auto stuck = [](SyncKind sync, int root, bool third_runs, bool user_code = false) {
        JobBuilder job(3);
        job.block_in(0, {"MPI_Any", root}, world_id, sync).runs_user_code = user_code;
        job.block(1, {receive_from(0)});
        job.enter(2, {"MPI_Any", root});
        if (!third_runs) job.block(2, {receive_from(0)});
        return !is_silent(job);
    };
    ck_assert(stuck(SyncKind::everyone, no_root, true));
    ck_assert(stuck(SyncKind::root, 1, true) && !stuck(SyncKind::root, 2, true));
    ck_assert(stuck(SyncKind::root, 2, false));
    ck_assert(stuck(SyncKind::loose, 1, false) && !stuck(SyncKind::loose, 1, true));
    ck_assert(!stuck(SyncKind::loose, 1, false, true));
}

UNIT_TEST(analysis_deadlock, proves_nothing_from_a_doubtful_object) {
    JobBuilder job(2);
    job.block_in(0, {"MPI_Barrier"}, other);
    job.block(1, {receive_from(0)});
    ck_assert(is_silent(job));
    job.view(1, other);
    ck_assert(!is_silent(job));
    job[1].limits = {{.scope = LimitScope::object, .on = {world_id}}};
    ck_assert(is_silent(job));
    job[1].limits = {{.scope = LimitScope::object, .on = {window}}};
    ck_assert(!is_silent(job));
    job[1].limits = {{.scope = LimitScope::object, .on = {other}}};
    ck_assert(is_silent(job));
    job[1].limits = {};
    job.view(1, other) = {other, Kind::comm, 5}; // another object with the same id
    ck_assert(is_silent(job));
}

UNIT_TEST(analysis_deadlock, knows_that_a_member_which_freed_never_enters) {
    JobBuilder job(2);
    job.block_in(0, {"MPI_Barrier"}, other);
    job.view(1, other).freed = true;
    ck_assert(is(judge(job), Verdict::deadlock, {0}, {0}));
    job.enter(1, {"MPI_Comm_free"}, other);
    ck_assert(is(judge(job), Verdict::deadlock, {0}, {0}));
    ck_assert(judge(job).divergence.has_value());

    JobBuilder both(2);
    both.block_in(0, {"MPI_Win_free"}, window);
    both.enter(1, {"MPI_Win_free"}, window);
    both.view(1, window).freed = true;
    ck_assert(is_silent(both));
}

UNIT_TEST(analysis_deadlock, needs_every_other_holder_of_a_conflicting_lock) {
    const auto stuck = [](const Dependency &wanted, const HeldLock &held) {
        JobBuilder job(3);
        job.block(1, {wanted});
        job[1].locks = {{window, wanted.peer, wanted.exclusive, true}};
        job.block(2, {receive_from(1)});
        job[2].locks = {held};
        return !is_silent(job);
    };
    ck_assert(stuck(lock_on(0, true), {window, 0, false}));
    ck_assert(stuck(lock_on(0, true), {window, all_targets, false}));
    ck_assert(stuck(lock_on(all_targets, false), {window, 2, true}));
    ck_assert(!stuck(lock_on(0, false), {window, 0, false}));
    ck_assert(!stuck(lock_on(0, true), {window, 1, true}));
    ck_assert(!stuck(lock_on(0, true), {other, 0, true}));
    Dependency lazy = lock_on(0, true);
    lazy.granted_only = true;
    ck_assert(!stuck(lazy, {window, 0, true, false}) && stuck(lazy, {window, 0, true, true}));
}

UNIT_TEST(analysis_deadlock, matches_group_collectives_by_their_key) {
    JobBuilder job(2);
    job.block(0, {{.kind = DependencyKind::group_collective, .object = 70, .peer = 1}});
    job.block(1, {{.kind = DependencyKind::group_collective, .object = 70, .peer = 0}});
    ck_assert(is_silent(job));
    job[1].waits[0].dependencies[0].object = 71;
    ck_assert(!is_silent(job) && is_silent(job, {.rules_only = true}));
    job[1].waits[0].dependencies[0] = {.kind = DependencyKind::peer, .peer = 0};
    ck_assert(!is_silent(job));
}

// Quadratic work or recursion would pass the time limit or the end of the stack.
UNIT_TEST(analysis_deadlock, stays_linear_when_every_rank_is_in_a_different_collective) {
    constexpr int ranks = 50'000;
    JobBuilder job(ranks);
    job[0].run_state = RunState::exited;
    for (int rank = 1; rank < ranks; ++rank) {
        job.view(rank, world_id).entered = rank - 1;
        job.block_in(rank, {"MPI_Barrier"});
    }
    const Findings findings = judge(job);
    ck_assert(std::ssize(findings.stuck) == ranks && findings.culprits == Ranks{0});
    const WaitsFor waits = waits_for(job.snapshot);
    ck_assert(waits.abridged && waits.awaited_by(3) == Ranks({0, 1, 2}));
    ck_assert_int_eq(waits.awaited_by(ranks - 1).back(), ranks - 2);
}
