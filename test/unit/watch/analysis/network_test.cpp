#include "watch/analysis/checks.hpp"

using namespace exeunt;
using namespace exeunt::unit;

namespace {

// Ranks 0 and 1, on a node each, poll in small sends to each other.
JobBuilder small_sends_between_nodes() {
    JobBuilder job(2);
    job.snapshot.nodes = 2;
    for (const int rank : {0, 1}) {
        job[rank].node = rank;
        job[rank].network = {LimitReason::none, 100};
        job[rank].ledger = {{world_id, 1 - rank, 0, 1, 0}};
        job.block(rank, {{.kind = DependencyKind::send,
                          .sync = SyncKind::loose,
                          .object = world_id,
                          .peer = 1 - rank,
                          .tag = 0,
                          .ordinal = 1,
                          .bytes = 20'000}})
            .asleep = false;
    }
    return job;
}

bool is_proven(const JobBuilder &before, JobBuilder after) {
    for (RankState &rank : after.snapshot.ranks) rank.waits[0].cpu_ns += 1'000'000'000;
    return analyse(before.snapshot, after.snapshot, a_second_apart).verdict == Verdict::deadlock;
}

} // namespace

UNIT_TEST(analysis_network, proves_small_sends_while_the_network_is_idle) {
    const JobBuilder job = small_sends_between_nodes();
    ck_assert(is_proven(job, job) && looks_deadlocked(job.snapshot));
    const auto doubts = [&](void (*change)(RankState &)) {
        JobBuilder changed = job;
        change(changed[1]);
        return !is_proven(job, changed) && !is_proven(changed, job);
    };
    ck_assert(doubts([](RankState &rank) { rank.network.limit = LimitReason::network_busy; }));
    ck_assert(doubts([](RankState &rank) { rank.network = {}; }));
    ck_assert(doubts([](RankState &rank) { rank.network.tcp_bytes++; }));
    ck_assert(doubts([](RankState &rank) { rank.waits[0].asleep = true; }));
}

UNIT_TEST(analysis_network, needs_no_evidence_for_a_pair_on_one_node) {
    JobBuilder job = small_sends_between_nodes();
    job[0].network = job[1].network = {};
    ck_assert(!is_proven(job, job));
    job[1].node = 0;
    ck_assert(is_proven(job, job));
}

UNIT_TEST(analysis_network, judges_the_root_of_a_broadcast_as_a_sender) {
    JobBuilder job = small_sends_between_nodes();
    job[0].waits.clear();
    job[0].ledger.clear();
    job[1].waits[0].dependencies = {receive_from(0)};
    job.block_in(0, {.call = "MPI_Bcast", .root = 0, .bytes = 20'000}, world_id, SyncKind::loose);
    job[0].waits[0].asleep = false;
    ck_assert(is_proven(job, job));
    job[1].network = {};
    ck_assert(!is_proven(job, job));
}
