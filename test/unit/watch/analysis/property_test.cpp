// The tracking, the capture and the analysis against a simulator. A failure names its seed.
#include "simulator/tracked_job.hpp"
#include "unit.hpp"
#include "watch/analysis/analysis.hpp"
#include "watch/snapshot_draft.hpp"

#include <algorithm>
#include <cstdlib>

using namespace exeunt::simulator;
using namespace std::chrono_literals;
using exeunt::unit::SnapshotDraft;

namespace {

constexpr int looks_per_run = 12;
constexpr int futures_tried = 3;

// Check's own assertions write to a file even when they pass.
#define EXPECT_PROPERTY(condition)                                                                 \
    if (!(condition)) ck_abort_msg("seed %d: %s", seed, #condition)

int program_count() {
    const char *wanted = std::getenv("PROPERTY_PROGRAMS");
    return wanted != nullptr ? std::max(std::atoi(wanted), 4000) : 4000;
}

struct Run {
    explicit Run(int number) : seed(number), dice(number), program(random_program(dice)) {}

    void advance(int most_steps) {
        for (int steps = dice.below(most_steps + 1); steps > 0; --steps) machine.step(dice);
    }

    // Rank by rank in any order, while the job takes up to so many steps between any two.
    SnapshotDraft sweep(int most_steps) {
        SnapshotDraft snapshot = {program.has_network ? program.ranks : 1,
                                  std::vector<RankState>(program.ranks)};
        std::vector<int> left;
        for (int rank = 0; rank < program.ranks; ++rank) left.push_back(rank);
        while (!left.empty()) {
            const int rank = dice.pick(left);
            std::erase(left, rank);
            snapshot.ranks[rank] = tracked.capture(rank);
            if (program.has_network) snapshot.ranks[rank].node = rank;
            advance(most_steps);
        }
        return snapshot;
    }

    // Two snapshots at random paces, with a random number of steps between them.
    Findings look_while_moving(std::chrono::seconds apart) {
        const int pace = dice.below(3) * 4;
        const SnapshotDraft before = sweep(pace);
        machine.set_clock(true);
        advance(dice.one_in(2) ? 4 : 30);
        machine.set_clock(false);
        last = sweep(pace);
        if (dice.one_in(8)) last.ranks[dice.below(program.ranks)] = {};
        return analyse(before, last,
                       {.apart = apart, .rules_only = program.strict_engine && dice.one_in(2)});
    }

    // The coordinator takes a whole snapshot only after a narrow one that shows something.
    [[nodiscard]] SnapshotDraft narrowed() const {
        SnapshotDraft narrow = last;
        const CaptureScope scope = CaptureScope::of_waits(last);
        for (RankState &state : narrow.ranks) scope.narrow(state);
        return narrow;
    }

    // With every thread polling in between, and nothing else left to happen.
    Findings look_at_standstill(bool computing, bool find_stall) {
        machine.run_dry(dice, computing);
        const SnapshotDraft before = sweep(0);
        machine.set_clock(true);
        machine.run_dry(dice, computing);
        machine.set_clock(false);
        last = sweep(0);
        return analyse(before, last, {.apart = 1s, .find_stall = find_stall});
    }

    void expect_never_to_return(const Findings &findings) {
        for (int future = 0; future < futures_tried; ++future) {
            Machine copy = machine.untracked();
            for (int steps = dice.below(100); steps > 0; --steps) copy.step(dice);
            copy.run_dry(dice);
            // Beside a thread that moves, a proof is only about the rank's main thread.
            for (const int rank : findings.stuck)
                EXPECT_PROPERTY(findings.verdict == Verdict::deadlock &&
                                        last.ranks[rank].is_limited(LimitScope::threads)
                                    ? copy.alive(rank) || copy.has_exited(rank)
                                    : copy.steps(rank) == machine.steps(rank));
        }
    }

    void expect_true(const Findings &findings) {
        EXPECT_PROPERTY(!findings.culprits.empty());
        EXPECT_PROPERTY(std::ranges::includes(findings.stuck, findings.culprits));
        EXPECT_PROPERTY(!findings.divergence || machine.calls_differ());
        if (findings.verdict == Verdict::mismatch) {
            EXPECT_PROPERTY(findings.divergence && findings.divergence->sides.size() > 1);
        } else {
            expect_never_to_return(findings);
        }
    }

    int seed;
    Dice dice;
    Program program;
    Machine machine{program, &tracked};
    TrackedJob tracked{program, machine};
    SnapshotDraft last;
};

std::vector<int> blocked_among(const SnapshotDraft &snapshot, std::vector<int> ranks) {
    std::erase_if(ranks,
                  [&](int rank) { return snapshot.ranks[rank].run_state != RunState::blocked; });
    return ranks;
}

long count_with(const SnapshotDraft &snapshot, RunState status) {
    return std::ranges::count(snapshot.ranks, status, &RankState::run_state);
}

} // namespace

UNIT_TEST(analysis_property, every_proof_from_a_moving_job_is_true) {
    int proofs = 0;
    int while_others_run = 0;
    for (int seed = 0; seed < program_count(); ++seed) {
        Run run(seed);
        for (int look = 0; look < looks_per_run; ++look) {
            const Findings findings = run.look_while_moving(1s);
            if (findings.verdict == Verdict::none) continue;
            EXPECT_PROPERTY(looks_deadlocked(run.last) && looks_deadlocked(run.narrowed()));
            run.expect_true(findings);
            ++proofs;
            while_others_run += count_with(run.last, RunState::running) > 0 ? 1 : 0;
            break;
        }
    }
    ck_assert_int_gt(proofs, program_count() / 5);
    ck_assert_int_gt(while_others_run, program_count() / 50);
}

UNIT_TEST(analysis_property, every_proof_beside_a_dead_rank_or_over_a_network_is_true) {
    int beside_dead = 0;
    int of_sends_over_network = 0;
    const auto is_in_send = [](const RankState &state) {
        return !state.waits.empty() &&
               state.waits[0].dependencies[0].kind == DependencyKind::send &&
               state.waits[0].dependencies[0].sync == SyncKind::loose;
    };
    for (int seed = 0; seed < program_count(); ++seed) {
        Run run(seed);
        std::vector<Op> &ops = run.program.threads[run.dice.below(run.program.ranks)].ops;
        run.program.exits_are_deaths = seed % 2 == 0 && !ops.empty();
        run.program.has_network = seed % 4 != 0;
        if (run.program.exits_are_deaths) ops[run.dice.below(ops.size())] = {Verb::exit};
        for (int look = 0; look < looks_per_run; ++look) {
            const Findings findings = run.look_while_moving(3s);
            if (findings.verdict == Verdict::none) continue;
            run.expect_true(findings);
            beside_dead += std::ranges::any_of(run.last.ranks, &RankState::died) ? 1 : 0;
            of_sends_over_network +=
                run.program.has_network && is_in_send(run.last.ranks[findings.stuck[0]]) ? 1 : 0;
            break;
        }
    }
    ck_assert_int_gt(beside_dead, program_count() / 10);
    ck_assert_int_gt(of_sends_over_network, program_count() / 200);
}

UNIT_TEST(analysis_property, every_hang_is_reported_and_proved_if_the_ranks_can_know) {
    int covered = 0;
    int finished = 0;
    for (int seed = 0; seed < 2 * program_count(); ++seed) { // each takes only one look
        Run run(seed);
        run.advance(100);
        const Findings findings = run.look_at_standstill(false, true);
        const long blocked = count_with(run.last, RunState::blocked);
        if (blocked == 0) {
            EXPECT_PROPERTY(findings.verdict == Verdict::none);
            ++finished;
            continue;
        }
        if (count_with(run.last, RunState::unwatched) > 0) continue; // a thread outlived finalize
        EXPECT_PROPERTY(findings.verdict != Verdict::none);
        run.expect_true(findings);
        if (!run.machine.is_provable() || run.machine.calls_differ()) continue;
        EXPECT_PROPERTY(findings.verdict == Verdict::deadlock);
        EXPECT_PROPERTY(std::ssize(blocked_among(run.last, findings.stuck)) == blocked);
        ++covered;
    }
    ck_assert_int_gt(covered, program_count() / 10);
    ck_assert_int_gt(finished, program_count() / 2);
}

UNIT_TEST(analysis_property, waiting_for_a_rank_that_computes_is_no_stall) {
    int silent_waits = 0;
    for (int seed = 0; seed < program_count(); ++seed) {
        Run run(seed);
        for (int look = 0; look < looks_per_run / 2; ++look) {
            run.advance(40);
            const Findings findings = run.look_at_standstill(true, true);
            if (findings.verdict != Verdict::none) {
                run.expect_true(findings);
                break;
            }
            silent_waits += count_with(run.last, RunState::blocked) > 0 ? 1 : 0;
        }
    }
    ck_assert_int_gt(silent_waits, program_count());
}
