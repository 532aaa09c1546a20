// However many ranks there are, a report fits a screen and accounts for each.
#include "report/viewer/load.hpp"

#include <random>

#include "report/support.hpp"
#include "watch/explain/staged_job.hpp"

using namespace exeunt;
using namespace exeunt::unit;
using namespace exeunt::watch;

namespace {

std::string checked_text(const StagedJob &job) {
    const report::Report report = job.report();
    int ranks = 0;
    for (const report::Group &group : report.job->groups) ranks += group.ranks.count;
    ck_assert_int_eq(ranks, std::ssize(job.snapshot.ranks));
    ck_assert_uint_le(report.job->described.size(), 64);
    ck_assert(report::from_json(to_json(report)) == report);
    assert_fits_a_screen(to_text(report));
    return to_text(report);
}

} // namespace

UNIT_TEST(compose_scale, one_straggler) {
    const std::string text = checked_text(lone_free(10'000));
    ASSERT_HOLDS(text, "1 rank is freeing a window while 9999 wait in a collective");
    ASSERT_HOLDS(text, "waits for ranks 1-9999");
}

UNIT_TEST(compose_scale, a_ring_is_one_group) {
    const std::string text = checked_text(ring(10'000));
    ASSERT_HOLDS(text, "ranks 0-9999  MPI_Recv(MPI_COMM_WORLD, tag 0) at solver.c:20");
    ASSERT_HOLDS(text, "each waits for the next rank");
}

UNIT_TEST(compose_scale, a_halo_is_one_group) {
    const StagedJob job = halo(100);
    ck_assert_uint_eq(job.report().job->groups.size(), 1);
    ASSERT_HOLDS(checked_text(job),
                 "2 requests of rank 0: MPI_Irecv(MPI_COMM_WORLD, from ranks 1, 100");
}

UNIT_TEST(compose_scale, many_communicators_are_one_group) {
    ASSERT_HOLDS(checked_text(crossed_pairs(10'000)),
                 "ranks 0-9999  MPI_Barrier(various communicators) at solver.c:50");
}

UNIT_TEST(compose_scale, the_bulk_stays_in_view_among_many_odd_ones) {
    StagedJob job(1000);
    for (int rank = 0; rank < 80; rank++) job.receive(rank, 1 + rank, 999);
    for (int rank = 80; rank < 1000; rank++) job.collective(rank, "MPI_Barrier", 90, world_id);
    ASSERT_HOLDS(checked_text(job), "ranks 80-999");
}

UNIT_TEST(compose_scale, the_last_rank_is_described_if_it_stands_alone) {
    StagedJob job(1000);
    for (int rank = 0; rank < 999; rank++) job.collective(rank, "MPI_Barrier", 90, world_id);
    job.receive(999, 20, 0);
    const std::vector<int> ranks = ranks_to_describe(job.snapshot, job.findings);
    ck_assert_uint_eq(ranks.size(), 64);
    ck_assert_int_eq(ranks.back(), 999);
}

UNIT_TEST(compose_scale, random_jobs_fit) {
    std::mt19937 random(7);
    const auto below = [&](int bound) { return static_cast<int>(random() % bound); };
    for (int round = 0; round < 40; round++) {
        const int ranks = 1 + below(round * round + 3);
        const int lines = 1 + below(40);
        StagedJob job(ranks, round % 2 == 0 ? Verdict::deadlock : Verdict::stall);
        for (int rank = 0; rank < ranks; rank++) {
            const int choice = below(8);
            const SiteKey line = 2 + below(lines);
            if (choice == 0)
                job.snapshot.ranks[rank].run_state = static_cast<RunState>(2 + below(3));
            if (choice == 1 || choice == 2) job.collective(rank, "MPI_Allreduce", line, world_id);
            if (choice >= 2 && choice <= 4) job.receive(rank, line, below(ranks + 1) - 1, below(3));
            if (choice > 5) job.await_receives(rank, line, {below(ranks), below(ranks)});
        }
        job.amend_detail = [&](watch::RankDetail &detail) {
            for (WaitDetail &wait : detail.waits) {
                wait.frames.assign(1 + below(12), frame_at(7, "step"));
                wait.frames[0] =
                    frame_at(static_cast<int>(job.snapshot.ranks[detail.rank].waits[0].site));
            }
        };
        checked_text(job);
    }
}
