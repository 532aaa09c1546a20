// What the report says of each kind of finding.
#include "report/support.hpp"
#include "watch/explain/staged_job.hpp"

using namespace exeunt;
using namespace exeunt::unit;
using namespace exeunt::watch;

namespace {

constexpr ObjectId first_window = StagedJob::first_window;

StagedJob stalled(StagedJob job) {
    job.findings.verdict = Verdict::stall;
    job.outcome = Outcome::goes_on;
    return job;
}

watch::Divergence parting(const CollectiveArgs &few, const CollectiveArgs &most) {
    return {world_id, 4, false, {{few, {0}}, {most, {1, 2, 3}}}};
}

std::string warning_text(const watch::Divergence &divergence) {
    return to_text(to_report(compose_warning(divergence, ring(4).details())));
}

} // namespace

UNIT_TEST(compose, a_lone_free) {
    StagedJob job = lone_free(64);
    job.amend_detail = [](RankDetail &detail) {
        if (detail.rank == 0)
            detail.waits[0].frames = {frame_at(41, "~Array"), frame_at(88, "step")};
    };
    ASSERT_TEXT("\n" + job.text(), R"(
exeunt: deadlock: 1 rank is freeing a window while 63 wait in a collective
exeunt:   rank 0      MPI_Win_free(window 10) at solver.c:41, waits for ranks 1-63
exeunt:                 called from ~Array, step at solver.c:88
exeunt:   ranks 1-63  MPI_Allgather(MPI_COMM_WORLD) at solver.c:97, wait for rank 0
exeunt:   window 10 was made by MPI_Win_allocate at solver.c:10
exeunt:   rank 0 is on node0, pid 5000, package 0, core 0
exeunt:   rank 1 is on node0, pid 5001, package 0, core 1
exeunt: MPI_Win_free is collective: every rank must free the same windows in the same order.
exeunt: A destructor or a garbage collector often breaks that. See EXEUNT_ON_DEADLOCK=defer.
exeunt: The job ends with status 86. EXEUNT_ON_DEADLOCK=report would keep it for a debugger.
)");
}

UNIT_TEST(compose, says_what_it_can_with_no_details) {
    const StagedJob job = lone_free(3);
    RankDetail stranger;
    stranger.rank = 3;
    const std::string text =
        to_text(compose(job.snapshot, job.findings, {&stranger, 1}, Outcome::ends, {}));
    ASSERT_HOLDS(text, "MPI_Win_free(a window), waits for ranks 1-2");
    ASSERT_HOLDS(text, "MPI_Allgather(MPI_COMM_WORLD), wait for rank 0");
}

UNIT_TEST(compose, windows_are_told_apart_by_where_they_were_made) {
    StagedJob job(2);
    job.share(first_window, 0, 1);
    job.share(first_window + 1, 0, 1);
    for (const int rank : {0, 1}) job.collective(rank, "MPI_Win_free", 41, first_window + rank);
    ASSERT_HOLDS(job.text(), "2 ranks are freeing different windows");
    ASSERT_HOLDS(job.text(), "window 11 was made by MPI_Win_allocate at solver.c:11");
    job.amend_detail = [](RankDetail &detail) {
        detail.objects = {detail.objects[1 + detail.rank]};
        detail.objects[0].label = "window 1";
    };
    ASSERT_HOLDS(job.text(), "window 1 was made by MPI_Win_allocate at solver.c:10");
    ASSERT_HOLDS(job.text(), "window 1 of rank 1 was made by MPI_Win_allocate at solver.c:11");
}

UNIT_TEST(compose, a_request_is_traced_to_its_start) {
    StagedJob job(2);
    job.receive(0, 13, any_rank, any_tag);
    job.await_receives(1, 16, {0});
    ASSERT_HOLDS(job.text(), "MPI_Recv(MPI_COMM_WORLD, from any rank, any tag) at solver.c:13");
    ASSERT_HOLDS(job.text(),
                 "request: MPI_Irecv(MPI_COMM_WORLD, from rank 0, tag 0) at solver.c:15");
}

UNIT_TEST(compose, waiting_for_any_differs_from_waiting_for_all) {
    StagedJob job(3);
    job.await_receives(0, 16, {1, 2});
    ASSERT_HOLDS(job.text(), "waits for ranks 1-2");
    job.snapshot.ranks[0].waits[0].any_dependency = true;
    ASSERT_HOLDS(job.text(), "waits for any of ranks 1-2");
}

UNIT_TEST(compose, ranks_that_came_by_another_path_stand_apart) {
    StagedJob job = lone_free(100);
    job.amend_detail = [](RankDetail &detail) {
        detail.waits[0].frames = {frame_at(97, "gather"), frame_at(detail.rank == 5 ? 70 : 60)};
    };
    const std::string text = job.text();
    ASSERT_HOLDS(text, "rank 5 ");
    ASSERT_HOLDS(text, "  called from gather, main at solver.c:70");
    ASSERT_HOLDS(text, "ranks 1-4, 6-99");
    ASSERT_HOLDS(text, "on rank 1, called from gather, main at solver.c:60");
}

UNIT_TEST(compose, the_stack_of_a_rank_that_has_moved_on_is_not_used) {
    StagedJob job = ring(1);
    job.amend_detail = [](RankDetail &detail) { detail.waits[0].frames = {frame_at(70)}; };
    ASSERT_HOLDS(job.text(), "tag 0) at solver.c:20");
    for (const char *last : {"MPI_Barrier", "MPI_Recv"}) {
        job.amend_detail = [last](RankDetail &detail) {
            detail.waits[0].frames = {frame_at(70)};
            detail.sites.clear();
            detail.last_calls = {{last, frame_at(70)}};
        };
        ck_assert((job.text().find("solver.c:70") != std::string::npos) ==
                  (last == std::string("MPI_Recv")));
    }
}

UNIT_TEST(compose, a_lock_names_its_target) {
    StagedJob job(1);
    job.share(first_window, 0, 0);
    job.block(0, "MPI_Win_lock", 12).dependencies = {
        {.kind = DependencyKind::lock, .object = first_window, .peer = 0},
        {.kind = DependencyKind::engine, .object = first_window}};
    ASSERT_HOLDS(job.text(), "MPI_Win_lock(window 10, target 0)");
}

UNIT_TEST(compose, callbacks_threads_and_locks) {
    StagedJob job = lone_free(2);
    job.snapshot.ranks[0].waits[0].inside = "MPI_Finalize";
    job.snapshot.ranks[1].locks = {{first_window, 0, true, true}};
    job.receive(1, 22, 0);
    ASSERT_HOLDS(job.text(), "in a callback run by MPI_Finalize\n");
    ASSERT_HOLDS(job.text(), "another thread: MPI_Recv");
    ASSERT_HOLDS(job.text(), "holds an exclusive lock on window 10 (target 0)");
    job.amend_detail = [](RankDetail &detail) {
        if (detail.rank == 0) detail.waits[0].inside = {"MPI_Finalize", frame_at(99)};
    };
    ASSERT_HOLDS(job.text(), "in a callback run by MPI_Finalize at solver.c:99");
}

UNIT_TEST(compose, a_stray_message_is_a_hint_only_while_it_is_under_way) {
    StagedJob job = ring(2);
    job.snapshot.ranks[1].ledger = {{world_id, 0, 7, 1, 0}};
    ASSERT_HOLDS(job.text(), "from rank 1 to rank 0 is under way, but with tag 7, not 0");
    job.snapshot.ranks[0].ledger = {{world_id, 1, 7, 0, 1}};
    ASSERT_LACKS(job.text(), "under way");
    job.snapshot.ranks[0].ledger = {{no_object, 1, 0, 0, 1}};
    ASSERT_LACKS(job.text(), "under way");
    job.snapshot.ranks[0].ledger = {};
    job.share(100, 0, 1);
    job.snapshot.ranks[1].ledger = {{100, 0, 0, 1, 0}};
    ASSERT_HOLDS(job.text(), "but on communicator 100, not MPI_COMM_WORLD");
}

UNIT_TEST(compose, a_rank_that_exited_is_blamed_only_if_it_is_needed) {
    StagedJob job(3);
    job.snapshot.ranks[2].run_state = RunState::exited;
    job.receive(0, 20, 1);
    job.receive(1, 20, 0);
    ASSERT_HOLDS(job.text(), "deadlock: 2 ranks wait for messages from each other");
    ASSERT_HOLDS(job.text(), "rank 2  exited without MPI_Finalize");
    job.snapshot.ranks[1].waits[0].dependencies[0].peer = 2;
    job.findings.stuck = {0, 1, 2};
    job.findings.culprits = {2};
    ASSERT_HOLDS(job.text(), "deadlock: rank 2 exited without MPI_Finalize");
}

UNIT_TEST(compose, a_mismatch_leads_with_the_first_divergence) {
    StagedJob job(4, Verdict::mismatch);
    job.collective(0, "MPI_Bcast", 30, world_id);
    for (const int rank : {1, 2, 3}) job.collective(rank, "MPI_Barrier", 32, world_id);
    job.findings.divergence = parting({"MPI_Bcast", 2, {}, 4, 30}, {"MPI_Barrier", -1, {}, 0, 32});
    const std::vector<std::string> lines = lines_of(job.text());
    ASSERT_HOLDS(lines[0], "mismatch: 1 rank called MPI_Bcast where 3 called MPI_Barrier on MPI_");
    ASSERT_HOLDS(lines[1], "first divergence: collective 4 on MPI_COMM_WORLD");
    ASSERT_HOLDS(lines[2], "rank 0     called MPI_Bcast(root 2) at solver.c:30");
    job.findings.divergence = parting({"MPI_Scan", -1, "MPI_MAX"}, {"MPI_Scan", -1, "MPI_SUM"});
    ASSERT_HOLDS(job.text(), "mismatch: ranks are stuck in collectives that do not match");
    ASSERT_HOLDS(job.text(), "called MPI_Scan(MPI_MAX)");
}

UNIT_TEST(compose, a_mismatch_that_did_not_hang_names_what_differs) {
    const CollectiveArgs sum = {"MPI_Reduce", 0, "MPI_SUM", 4, 30};
    ASSERT_HOLDS(warning_text(parting({"MPI_Reduce", 1, "MPI_SUM", 4, 30}, sum)),
                 "warning: ranks disagree on the root of MPI_Reduce");
    ASSERT_HOLDS(warning_text(parting({"MPI_Reduce", 0, "MPI_MAX", 4, 30}, sum)),
                 "rank 0 called MPI_Reduce(MPI_MAX, root 0) at solver.c:30");
    ASSERT_HOLDS(warning_text(parting({"MPI_Reduce", 0, "MPI_SUM", 8, 30}, sum)),
                 "ranks 1-3 called MPI_Reduce(4 bytes, root 0)");
    ASSERT_HOLDS(warning_text(parting({}, sum)), "1 rank skipped MPI_Reduce");
    ASSERT_HOLDS(warning_text({world_id, 4, true, {}}), "at or before collective 4");
}

UNIT_TEST(compose, a_stall_is_a_guess_and_says_why) {
    StagedJob job = stalled(ring(2));
    job.snapshot.ranks[1].limits = {{LimitScope::threads, LimitReason::other_thread}};
    ASSERT_HOLDS(job.text(), "exeunt: stall (a guess): ");
    ASSERT_HOLDS(job.text(), "no progress for 30 s");
    ASSERT_HOLDS(job.text(), "on rank 1, another thread could still call MPI");
    ASSERT_HOLDS(job.text(), "the job goes on");
    ASSERT_LACKS(job.text(), "may only be slow");
    ck_assert(!job.report().job->proven);
    job.outcome = Outcome::ends;
    ASSERT_HOLDS(job.text(), "status 86 because EXEUNT_ON_STALL=abort");
}

UNIT_TEST(compose, a_stall_mentions_crowded_cores) {
    StagedJob job = stalled(ring(3));
    job.amend_detail = [](RankDetail &detail) { detail.locality = {"node0", 0, 1, 2, 2}; };
    ASSERT_HOLDS(job.text(), "3 ranks outnumber the 2 cores of node0");
    job.amend_detail = [](RankDetail &detail) { detail.locality.core = detail.rank / 2; };
    ASSERT_HOLDS(job.text(), "ranks 0-1 share core 0 of node0");
}

UNIT_TEST(compose, the_engine_as_suspect) {
    StagedJob job = stalled(StagedJob(1));
    job.share(first_window, 0, 0);
    job.block(0, "MPI_Accumulate", 12).dependencies = {
        {.kind = DependencyKind::engine, .object = first_window}};
    job.findings.engine_suspects = {0};
    ASSERT_HOLDS(job.text(), "the engine is the suspect: rank 0 spent 30 s in MPI_Accumulate");
}

UNIT_TEST(compose, a_silent_node_makes_it_partial) {
    StagedJob job = stalled(StagedJob(3));
    job.receive(0, 20, 2);
    job.snapshot.nodes = 2;
    for (const int rank : {1, 2}) job.snapshot.ranks[rank] = {rank, 1, RunState::unreachable};
    job.findings.partial = true;
    ASSERT_HOLDS(lines_of(job.text())[0], "partial");
    ASSERT_HOLDS(job.text(), "1 of 2 nodes did not answer");
    ck_assert(ranks_to_describe(job.snapshot, job.findings) == std::vector{0});
}

UNIT_TEST(compose, a_deferral_is_a_warning_and_a_later_report_recalls_it) {
    StagedJob job = lone_free(2);
    job.outcome = Outcome::deferred;
    for (const char *part : {"warning: MPI_Win_free at solver.c:41", "MPI_Allgather", "solver.c:97",
                             "solver.c:10", "The job goes on"})
        ASSERT_HOLDS(job.text(), part);
    job.outcome = Outcome::deferral_refused;
    ASSERT_HOLDS(job.text(), "could not be put off");
    job.amend_detail = [](RankDetail &detail) {
        if (detail.rank == 1) detail.deferrals = {{"window 2", {"MPI_Win_free", frame_at(8)}, 3}};
    };
    ASSERT_HOLDS(job.text(), "earlier, MPI_Win_free(window 2) at solver.c:8 was put off on rank 1");
}

UNIT_TEST(compose, status_shows_every_rank_and_live_objects) {
    StagedJob job(4, Verdict::none);
    for (const int rank : {0, 1, 2}) job.collective(rank, "MPI_Barrier", 30, world_id);
    job.amend_detail = [](RankDetail &detail) {
        detail.live = {{Kind::datatype, {"MPI_Type_vector", frame_at(9)}, 12}};
    };
    for (const char *part :
         {"status: 4 ranks on 1 node, 3 blocked and 1 running", "wait for rank 3",
          "rank 3     running", "on each of ranks 0-3", "12 datatypes made by MPI_Type_vector"})
        ASSERT_HOLDS(job.text(), part);
    ck_assert(job.report().severity == report::Severity::note);
    ASSERT_LACKS(job.text(), "The job");
}

UNIT_TEST(compose, a_communicator_that_threads_made_at_once) {
    StagedJob job = stalled(crossed_pairs(2));
    job.snapshot.ranks[0].limits = {{LimitScope::object,
                                     LimitReason::racing_constructors,
                                     {StagedJob::first_communicator},
                                     "MPI_Comm_dup",
                                     12}};
    ASSERT_HOLDS(job.text(), "on rank 0, two threads made communicators from one parent at once");
    ASSERT_HOLDS(job.text(), "MPI_Comm_dup at solver.c:12");
    ASSERT_HOLDS(job.text(), "Make a communicator for each thread");
}
