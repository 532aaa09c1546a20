#include "watch/agent/coordinator.hpp"

#include "deferred_free/participant.hpp"
#include "unit.hpp"
#include "watch/agent/rank_states.hpp"

#include <algorithm>

using namespace exeunt;
using namespace exeunt::watch;
using namespace exeunt::watch::agent;
using namespace std::chrono_literals;

namespace {

using deferred_free::DeferredFree;
using deferred_free::Phase;
using deferred_free::Vote;

constexpr int size = 3;

// The script answers for the ranks.
struct Leader final : deferred_free::Participant {
    Vote prepare(const DeferredFree & /*subject*/) override { return Vote::stranger; }
    void settle(const DeferredFree & /*subject*/, bool /*commit*/,
                const std::string & /*freed*/) override {}
    void leave(const DeferredFree & /*subject*/) override {}
};

// Three ranks whose states the test sets, and a clock that jumps.
struct ScriptedJob final : Job {
    explicit ScriptedJob(const Settings &settings = {}) : coordinator(*this, leader, settings) {}

    Time now() override { return clock; }
    Time cpu_used() override { return cost * asked[Topic::capture]; }
    Snapshot blank_snapshot() override {
        Snapshot blank;
        for (int rank = 0; rank < size; rank++) blank.append({.run_state = RunState::unreachable});
        return blank;
    }
    void publish(const report::Report &report) override { topics.push_back(report.topic); }
    void end() override { ended = true; }

    std::vector<Answer> ask(Question question) override {
        asked[question.topic]++;
        if (question.topic == Topic::capture)
            subtree.news = subtree.hurry = subtree.exiting = false;
        std::optional<Phase> phase;
        if (const auto proposal = decode<deferred_free::Proposal>(question.payload)) {
            phase = proposal->phase;
            phases[*phase]++;
            if (phase == Phase::settle) committed = proposal->commit;
            if (phase == Phase::leave) left = question.ranks;
        }
        std::vector<Answer> answers;
        for (int rank = 0; rank < size; rank++)
            if (states[rank].run_state != RunState::unreachable)
                answers.push_back({rank, 0, answer(rank, question.topic, phase)});
        return answers;
    }

    std::string answer(int rank, Topic topic, std::optional<Phase> phase) {
        if (rank == mute_rank && phase == mute_phase) return {};
        if (topic == Topic::capture) return encode(states[rank]);
        if (topic == Topic::describe) return encode(RankDetail{});
        if (phase != Phase::prepare) return "+";
        const bool frees = !states[rank].waits.empty() && states[rank].waits[0].can_defer;
        return encode(frees ? Vote::joined : vote);
    }

    void set(int rank, RankState state) {
        state.activity = ++activity;
        subtree.news |= state.run_state == RunState::blocked;
        states[rank] = std::move(state);
        subtree.waiting = std::ranges::count(states, RunState::blocked, &RankState::run_state) > 0;
        subtree.moving = std::ranges::count(states, RunState::running, &RankState::run_state) > 0;
    }
    void set_all(std::initializer_list<RankState> all) {
        int rank = 0;
        for (const RankState &state : all) set(rank++, state);
    }

    void run_for(Time duration) {
        const Time limit = clock + duration;
        for (Time due; !ended && (due = coordinator.due(subtree)) <= limit; clock += 1us) {
            clock = std::max(clock, due);
            coordinator.step(SubtreeState(subtree));
        }
        clock = std::max(clock, limit);
    }

    void hurry() {
        subtree.news = subtree.waiting = false;
        subtree.hurry = true;
        run_for(1ms);
    }

    Leader leader;
    Coordinator coordinator;
    std::vector<RankState> states{size, computing(size)};
    SubtreeState subtree;
    Time clock{0};
    Time cost = 100us;
    std::uint64_t activity = 0;
    Vote vote = Vote::agreed;
    int mute_rank = -1;
    std::optional<Phase> mute_phase; // none: it answers only in the phases of a deferral

    std::map<Topic, int> asked;
    std::map<Phase, int> phases;
    std::vector<std::string> topics;
    std::vector<int> left;
    bool committed = false;
    bool ended = false;
};

const std::vector<std::string> one_deadlock{"deadlock"};
const std::vector<std::string> one_stall{"stall"};
const Settings deferring{.on_deadlock = OnDeadlock::defer, .net_devices = {}, .report_dir = {}};

Settings with_stall(OnStall on_stall) {
    Settings settings;
    settings.on_stall = on_stall;
    return settings;
}

void run_imbalanced(ScriptedJob &job, int steps) {
    for (int step = 0; step < steps; step++) {
        job.set_all({computing(size), in_barrier(size), in_barrier(size)});
        job.run_for(1s);
        job.set_all({computing(size), computing(size), computing(size)});
        job.run_for(200ms);
    }
}

} // namespace

UNIT_TEST(coordinator, a_job_that_moves_is_never_asked) {
    ScriptedJob job;
    job.run_for(24h);
    ck_assert(job.asked.empty());
}

UNIT_TEST(coordinator, a_deadlock_is_confirmed_after_the_delay_and_ends_the_job) {
    ScriptedJob job;
    job.set_all({receiving(size, 1), receiving(size, 0), computing(size)});
    job.run_for(150ms);
    ck_assert(!job.ended);
    job.run_for(100ms);
    ck_assert(job.ended && job.topics == one_deadlock && job.asked[Topic::flush] == 1);
}

UNIT_TEST(coordinator, ranks_that_get_little_cpu_are_given_time_to_settle) {
    ScriptedJob job;
    job.set_all({receiving(size, 1), receiving(size, 0), computing(size)});
    job.states[0].waits[0].asleep = false;
    for (int tick = 0; tick < 100 && !job.ended; tick++) {
        job.states[0].waits[0].cpu_ns += 1'000'000;
        job.run_for(100ms);
    }
    ck_assert(job.ended && job.clock > 2s && job.clock < 5s);
}

UNIT_TEST(coordinator, steady_imbalance_is_looked_at_seldom) {
    ScriptedJob job;
    run_imbalanced(job, 500);
    ck_assert(job.topics.empty());
    ck_assert_int_lt(job.asked[Topic::capture], 500 / 3);
}

UNIT_TEST(coordinator, a_straggler_is_reported_once_each_time) {
    ScriptedJob job;
    for (std::size_t times = 0; times < 2; times++) {
        job.set_all({computing(size), in_barrier(size), in_barrier(size)});
        job.run_for(9min);
        ck_assert_uint_eq(job.topics.size(), times);
        job.run_for(1h);
        ck_assert(job.topics == std::vector<std::string>(times + 1, "straggler") && !job.ended);
    }
}

UNIT_TEST(coordinator, sigterm_gets_a_report_only_if_no_rank_has_moved) {
    for (const bool moves : {false, true}) {
        ScriptedJob job;
        job.set_all({computing(size), in_barrier(size), in_barrier(size)});
        job.run_for(1s);
        ck_assert(job.asked[Topic::catch_sigterm] == 1 && job.asked[Topic::release_sigterm] == 0);
        if (moves) job.states[0].traffic++;
        job.subtree.terminating = true;
        job.run_for(1ms);
        ck_assert_int_eq(job.asked[Topic::release_sigterm], 1);
        ck_assert(job.topics == std::vector<std::string>(moves ? 0 : 1, "terminated"));
    }
}

UNIT_TEST(coordinator, costly_looks_are_spaced_further) {
    Settings settings;
    settings.stall = 0s;
    ScriptedJob job(settings);
    job.cost = 500ms;
    run_imbalanced(job, 500);
    ck_assert(job.cpu_used() < job.clock / 100);
}

UNIT_TEST(coordinator, backing_off_does_not_delay_a_deadlock_of_all) {
    ScriptedJob job;
    run_imbalanced(job, 50);
    job.set_all({receiving(size, 1), receiving(size, 0), in_barrier(size)});
    job.run_for(250ms);
    ck_assert(job.ended);
}

UNIT_TEST(coordinator, a_long_healthy_wait_does_not_delay_a_deadlock_of_some) {
    ScriptedJob job;
    job.set(0, receiving(size, 1));
    job.run_for(1h);
    ck_assert(job.topics == std::vector<std::string>{"straggler"} && !job.ended);
    job.set(1, receiving(size, 0));
    job.run_for(450ms);
    ck_assert(job.ended);
}

UNIT_TEST(coordinator, report_mode_reports_once_and_leaves_the_job) {
    Settings settings;
    settings.on_deadlock = OnDeadlock::report;
    ScriptedJob job(settings);
    job.set_all({receiving(size, 1), receiving(size, 0), computing(size)});
    job.run_for(1min);
    job.set(2, in_barrier(size));
    job.run_for(1h);
    ck_assert(!job.ended && job.topics == one_deadlock);
}

UNIT_TEST(coordinator, a_stall_is_reported_on_time_and_once_per_standstill) {
    Settings settings;
    settings.straggler = 0s;
    ScriptedJob job(settings);
    job.set(2, receiving(size, 1)); // a healthy wait, which began earlier
    job.run_for(10s);
    job.set(0, lost(size));
    job.run_for(29s);
    ck_assert(job.topics.empty());
    job.run_for(2s);
    ck_assert(job.topics == one_stall);
    job.run_for(1h);
    ck_assert(job.topics == one_stall);
    job.set(0, lost(size));
    job.run_for(31s);
    ck_assert(job.topics.size() == 2 && !job.ended);
}

UNIT_TEST(coordinator, a_stall_ends_the_job_when_asked_to) {
    ScriptedJob job(with_stall(OnStall::abort));
    job.set(0, lost(size));
    job.run_for(31s);
    ck_assert(job.ended && job.topics == one_stall);
}

UNIT_TEST(coordinator, a_silent_node_gives_a_report_that_ends_nothing) {
    ScriptedJob job(with_stall(OnStall::abort));
    job.set_all({receiving(size, 1), receiving(size, 0), {.run_state = RunState::unreachable}});
    job.run_for(1h);
    ck_assert(!job.ended && job.topics == one_stall);
}

UNIT_TEST(coordinator, a_rank_that_does_not_answer_is_no_alarm) {
    ScriptedJob job(with_stall(OnStall::abort));
    job.mute_rank = 1;
    job.set_all({receiving(size, 1), receiving(size, 0), computing(size)});
    job.run_for(1h);
    ck_assert(job.topics.empty());
}

UNIT_TEST(coordinator, the_time_that_a_rank_was_stopped_is_no_stall) {
    ScriptedJob job(with_stall(OnStall::abort));
    job.set_all({receiving(size, 1), lost(size), computing(size)});
    job.run_for(1s);
    job.mute_rank = 1;
    job.run_for(28s);
    job.mute_rank = -1;
    job.run_for(10s);
    ck_assert(!job.ended);
    job.run_for(1min);
    ck_assert(job.ended);
}

UNIT_TEST(coordinator, exiting_ranks_are_released_once_all_are) {
    ScriptedJob job;
    for (int rank = 0; rank < size; rank++) {
        ck_assert_int_eq(job.asked[Topic::all_exiting], 0);
        job.set(rank, {.run_state = RunState::exited});
        job.subtree.exiting = true;
        job.run_for(10ms);
    }
    ck_assert(job.asked[Topic::all_exiting] == 1 && job.topics.empty());
}

UNIT_TEST(deferral, a_lone_free_leaves_at_once_and_warns_once_per_site) {
    ScriptedJob job(deferring);
    for (int time = 1; time <= 3; time++) {
        job.set_all({in_barrier(size), freeing(size), in_barrier(size)});
        if (time == 3) job.states[1].waits[0].site++;
        job.hurry();
        ck_assert(job.committed && job.phases[Phase::leave] == time && job.left == std::vector{1});
        ck_assert_uint_eq(job.topics.size(), time == 3 ? 2 : 1);
    }
}

UNIT_TEST(deferral, the_frees_of_the_majority_are_put_off_too) {
    ScriptedJob job(deferring);
    job.set_all({freeing(size), in_barrier(size), freeing(size)});
    job.hurry();
    ck_assert((job.left == std::vector{0, 2}));
}

UNIT_TEST(deferral, a_free_behind_another_deadlock_is_not_put_off) {
    ScriptedJob job(deferring);
    job.set_all({receiving(size, 1), receiving(size, 0), freeing(size)});
    job.run_for(1s);
    ck_assert(job.phases[Phase::prepare] == 0 && job.ended);
}

UNIT_TEST(deferral, a_refusal_ends_the_job_only_on_the_full_proof) {
    ScriptedJob job(deferring);
    job.vote = Vote::refused;
    job.set_all({in_barrier(size), freeing(size), in_barrier(size)});
    job.hurry();
    ck_assert(job.phases[Phase::settle] == 1 && !job.committed && !job.ended);
    job.set_all({in_barrier(size), freeing(size), in_barrier(size)});
    job.run_for(1s);
    ck_assert(job.ended && job.left.empty());
}

UNIT_TEST(deferral, nobody_leaves_unless_every_member_has_voted_and_settled) {
    for (const Phase missed : {Phase::prepare, Phase::settle}) {
        ScriptedJob job(deferring);
        job.mute_rank = 2;
        job.mute_phase = missed;
        job.set_all({in_barrier(size), freeing(size), in_barrier(size)});
        job.hurry();
        ck_assert(job.phases[Phase::settle] == 1 && job.left.empty() && job.topics.empty());
        ck_assert(job.committed == (missed == Phase::settle));
    }
}

UNIT_TEST(deferral, a_gate_that_waits_for_a_computing_peer_is_looked_at_seldom) {
    ScriptedJob job(deferring);
    job.set(1, freeing(size));
    for (int call = 0; call < 1000; call++) job.hurry();
    ck_assert_int_lt(job.asked[Topic::capture], 30);
    ck_assert_int_eq(job.phases[Phase::prepare], 0);
}
