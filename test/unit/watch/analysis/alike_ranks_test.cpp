// Keeping alike ranks once must change no finding. Each random job is judged as it is, and with a
// mark on every rank that keeps it apart. A failure names its seed.
#include "watch/analysis/checks.hpp"
#include "watch/analysis/stragglers.hpp"
#include "watch/explain/compose.hpp"

#include <random>

using namespace exeunt;
using namespace exeunt::unit;
using namespace std::chrono_literals;

namespace {

// Check's own assertions write to a file even when they pass.
#define EXPECT_PROPERTY(condition)                                                                 \
    if (!(condition)) ck_abort_msg("seed %d: %s", seed, #condition)

// A few ranges of ranks. Those of one range make the same choices, about peers nearby.
class RegularJob {
public:
    explicit RegularJob(int seed) : random_(seed), size_(4 + below(30)), job_(size_) {
        job_.snapshot.nodes = 1 + below(2);
        while (std::ssize(job_.snapshot.ranks) > posed_) pose_range(1 + below(size_));
        before = after = job_.snapshot;
        for (RankState &state : after.ranks) let_time_pass(state);
    }

    SnapshotDraft before, after;

private:
    int below(int bound) { return static_cast<int>(random_() % bound); }
    bool one_in(int odds) { return below(odds) == 0; }
    int near(int rank) { return (rank + size_ - 2 + below(5)) % size_; }

    void pose_range(int count) {
        const std::minstd_rand choices(random_());
        for (; count > 0 && posed_ < size_; count--) {
            random_ = choices;
            pose(posed_++);
        }
    }

    void pose(int rank) {
        RankState &state = job_[rank];
        state.node = rank * job_.snapshot.nodes / size_;
        state.network.limit = LimitReason::none;
        if (one_in(6)) {
            state.run_state = one_in(2) ? RunState::running : RunState::exited;
            state.died = state.run_state == RunState::exited && one_in(2);
            if (state.died) state.objects.clear();
            return;
        }
        if (one_in(8)) job_.enter(rank, {"MPI_Bcast"});
        if (one_in(10)) state.limits = {{LimitScope::threads, LimitReason::other_thread}};
        if (one_in(10))
            state.limits = {
                {LimitScope::messages, LimitReason::cancelled, {world_id, below(size_)}}};
        for (int lines = below(4); lines > 0; lines--) {
            const int peer = near(rank);
            if (std::ranges::count(state.ledger, peer, &LedgerLine::peer) == 0)
                state.ledger.push_back({world_id, peer, 0, random_() % 2, random_() % 4 / 3});
        }
        if (one_in(4)) state.posted = {{world_id, one_in(3) ? any_rank : near(rank), 0}};
        for (int waits = one_in(10) ? 2 : 1; waits > 0; waits--) {
            std::vector<Dependency> dependencies(one_in(2) ? 1 : 2 + below(2));
            for (Dependency &dependency : dependencies) dependency = some_dependency(rank);
            Wait &wait = job_.block(rank, dependencies);
            wait.asleep = false;
            wait.any_dependency = one_in(4);
            wait.holds_up_finalize = wait.on_requests = true;
        }
    }

    Dependency some_dependency(int rank) {
        if (one_in(5))
            return job_.enter(rank, {one_in(4) ? "MPI_Barrier" : "MPI_Allreduce"}, world_id,
                              one_in(4) ? SyncKind::loose : SyncKind::everyone);
        Dependency message = receive_from(one_in(12) ? any_rank : one_in(12) ? 0 : near(rank));
        if (one_in(2) || message.peer == any_rank) return message;
        message.kind = one_in(6) ? DependencyKind::peer : DependencyKind::send;
        message.sync = one_in(3) ? SyncKind::everyone : SyncKind::loose;
        std::vector<LedgerLine> &ledger = job_[rank].ledger;
        if (std::ranges::count(ledger, message.peer, &LedgerLine::peer) == 0)
            ledger.push_back({world_id, message.peer, 0, 1, 0});
        return message;
    }

    void let_time_pass(RankState &state) {
        const int rarely = 3 * size_;
        for (Wait &wait : state.waits) wait.cpu_ns = one_in(rarely) ? 0 : 1'000'000'000;
        state.activity += one_in(rarely) ? 1 : 0;
        state.other_cpu_ns += one_in(rarely) ? 1'000'000'000 : 0;
        state.network.tcp_bytes += one_in(5) ? 1 : 0;
    }

    std::minstd_rand random_;
    int size_;
    int posed_ = 0;
    JobBuilder job_;
};

Snapshot kept_apart(SnapshotDraft draft) {
    for (RankState &state : draft.ranks)
        state.objects.push_back({.id = mix(7, state.rank), .size = 1});
    return draft;
}

Findings stragglers_in(const Snapshot &snapshot) {
    Standstills standstills;
    for (const auto now : {0s, 1s}) standstills.update(snapshot, now, now);
    return standstills.find_new_stragglers(snapshot, 1s);
}

void expect_same(int seed, const Snapshot &merged, const Findings &found, const Snapshot &apart,
                 const Findings &expected) {
    EXPECT_PROPERTY(is(found, expected.verdict, expected.stuck, expected.culprits));
    EXPECT_PROPERTY(found.engine_suspects == expected.engine_suspects);
    EXPECT_PROPERTY(found.waits.has_value() == expected.waits.has_value());
    for (int rank = 0; found.waits && expected.waits && rank < merged.size(); rank++) {
        const RankState state = merged.state(rank);
        EXPECT_PROPERTY(found.waits->awaited_by(rank) == expected.waits->awaited_by(rank));
        for (std::size_t wait = 0; wait < state.waits.size(); wait++)
            EXPECT_PROPERTY(std::ranges::equal(found.waits->prospects_of(state, wait),
                                               expected.waits->prospects_of(state, wait)));
    }
    const report::Report report = compose(merged, found, {}, Outcome::ends, 1s);
    report::Report wanted = compose(apart, expected, {}, Outcome::ends, 1s);
    wanted.origin = report.origin;
    EXPECT_PROPERTY(report == wanted);
}

} // namespace

UNIT_TEST(alike_ranks, each_gets_its_own_state_back) {
    int ranks = 0;
    int runs = 0;
    for (int seed = 1; seed <= 500; seed++) {
        const SnapshotDraft draft = RegularJob(seed).after;
        const Snapshot snapshot = draft;
        for (const int rank : snapshot.ranks())
            EXPECT_PROPERTY(snapshot.state(rank) == draft.ranks[rank]);
        ranks += snapshot.size();
        runs += static_cast<int>(snapshot.runs().size());
    }
    ck_assert_int_lt(runs, ranks / 2);
}

UNIT_TEST(alike_ranks, a_peer_is_never_taken_for_a_wildcard) {
    JobBuilder job(2);
    job.block(0, {receive_from(any_rank)});
    job.block(1, {receive_from(0)});
    ck_assert_int_eq(Snapshot(job.snapshot).state(1).waits[0].dependencies[0].peer, 0);
}

UNIT_TEST(alike_ranks, beside_the_dead_each_depends_on_its_own_other_peer) {
    JobBuilder before(6);
    for (const int rank : {0, 1})
        before[rank] = {.rank = rank, .run_state = RunState::exited, .died = true};
    for (const int rank : {2, 3})
        before.block(rank, {receive_from(rank - 2), receive_from(rank + 2)}).on_requests = true;
    for (const int rank : {4, 5}) before.block(rank, {receive_from(rank)});
    JobBuilder after = before;
    after[5].activity++;
    ck_assert(is(analyse(before.snapshot, after.snapshot, {.apart = 30s}), Verdict::deadlock,
                 {0, 2, 4}, {0, 4}));
}

UNIT_TEST(alike_ranks, a_mismatch_is_found_though_the_first_of_them_has_moved) {
    JobBuilder before(4);
    before.enter(0, {"MPI_Bcast", 0});
    before.block(0, {receive_from(3)});
    for (const int rank : {1, 2, 3}) before.block_in(rank, {"MPI_Barrier"});
    JobBuilder after = before;
    after[1].activity++;
    ck_assert(analyse(before.snapshot, after.snapshot, a_second_apart).verdict ==
              Verdict::mismatch);
}

UNIT_TEST(analysis_property, alike_ranks_are_judged_as_they_would_be_apart) {
    constexpr int jobs = 6000;
    std::array<int, 4> verdicts{};
    int with_relative_waits = 0;
    for (int seed = 1; seed <= jobs; seed++) {
        const RegularJob job(seed);
        const Snapshot merged = job.after;
        const Snapshot apart = kept_apart(job.after);
        EXPECT_PROPERTY(std::ssize(apart.runs()) == apart.size());
        const AnalysisOptions &options = seed % 2 == 0 ? a_second_apart : long_apart;
        const Findings found = analyse(job.before, merged, options);
        expect_same(seed, merged, found, apart, analyse(kept_apart(job.before), apart, options));
        expect_same(seed, merged, stragglers_in(merged), apart, stragglers_in(apart));
        verdicts.at(static_cast<std::size_t>(found.verdict))++;
        if (found.waits && std::ranges::any_of(found.waits->sets, &WaitsFor::Set::is_relative))
            with_relative_waits++;
    }
    for (const int count : verdicts) ck_assert_int_gt(count, jobs / 100);
    ck_assert_int_gt(with_relative_waits, jobs / 5);
}
