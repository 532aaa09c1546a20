#include "watch/agent/coordinator.hpp"
#include "report/debug_log.hpp"

#include <algorithm>

namespace exeunt::watch::agent {

namespace {

using report::debug_log;
using std::chrono::milliseconds;

// A proven deadlock is not left standing for ever because a member keeps missing the vote.
constexpr int most_undecided_deferrals = 3;

milliseconds in_ms(Time time) {
    return std::chrono::duration_cast<milliseconds>(time);
}

bool proven(const Findings &findings) {
    return !findings.partial &&
           (findings.verdict == Verdict::deadlock || findings.verdict == Verdict::mismatch);
}

bool is_blocked_in(const Snapshot &snapshot, int rank, std::uint64_t activity) {
    return snapshot.common(rank).run_state == RunState::blocked &&
           snapshot.counters(rank).activity == activity;
}

bool stands_still(const Snapshot &before, const Snapshot &after, int rank) {
    return before.common(rank).run_state == RunState::blocked &&
           is_blocked_in(after, rank, before.counters(rank).activity);
}

bool any_stands_still(const Snapshot &before, const Snapshot &after) {
    return std::ranges::any_of(after.ranks(),
                               [&](int rank) { return stands_still(before, after, rank); });
}

// A rank that was stopped could not move, so snapshots from before that are no evidence of a stall.
// A proof that rests on a death needs two snapshots from after it.
bool any_dropped_out(const Snapshot &before, const Snapshot &after) {
    return std::ranges::any_of(after.ranks(), [&](int rank) {
        const RankState &earlier = before.common(rank);
        const RankState &state = after.common(rank);
        return (state.died && !earlier.died) || ((state.run_state == RunState::unwatched ||
                                                  state.run_state == RunState::unreachable) &&
                                                 earlier.run_state == RunState::blocked);
    });
}

bool any_newly_blocked(const Snapshot *before, const Snapshot &after) {
    return std::ranges::any_of(after.ranks(), [&](int rank) {
        return after.common(rank).run_state == RunState::blocked &&
               (before == nullptr || !stands_still(*before, after, rank));
    });
}

bool all_finished(const Snapshot &snapshot) {
    return std::ranges::all_of(snapshot.commons(), [](const RankState &state) {
        return state.run_state == RunState::exited || state.run_state == RunState::unwatched;
    });
}

auto standstill_of(const Snapshot &snapshot, const Findings &findings) {
    std::vector<std::pair<int, std::uint64_t>> ranks;
    ranks.reserve(findings.stuck.size());
    for (const int rank : findings.stuck)
        ranks.emplace_back(rank, snapshot.counters(rank).activity);
    return ranks;
}

// A hang counts as reported while any of its ranks stays in the same call, even if more have
// joined.
bool overlap(const auto &reported, const auto &current) {
    return std::ranges::any_of(
        current, [&](const auto &rank) { return std::ranges::binary_search(reported, rank); });
}

int count_in(const Snapshot &snapshot, RunState state) {
    int count = 0;
    for (const AlikeRanks &run : snapshot.runs())
        count += run.common.run_state == state ? run.count : 0;
    return count;
}

void log_snapshot(const SubtreeState &subtree, const Snapshot &snapshot, bool suspicious) {
    if (!report::debug_log_enabled()) return;
    debug_log("took a snapshot, since ",
              subtree.exiting ? "a rank is exiting"
              : subtree.news  ? "a rank has begun to wait"
                              : "ranks still wait",
              ": ", count_in(snapshot, RunState::blocked), " of ", snapshot.size(),
              " ranks are blocked, ", count_in(snapshot, RunState::exited), " exited, ",
              count_in(snapshot, RunState::unwatched), " unwatched and ",
              count_in(snapshot, RunState::unreachable), " unreachable; it ",
              suspicious ? "looks" : "does not look", " like a new deadlock");
}

const char *verdict_name(const Findings &findings) {
    if (proven(findings)) return findings.verdict == Verdict::deadlock ? "deadlock" : "mismatch";
    return findings.verdict == Verdict::none ? "none" : "stall";
}

SubtreeState with_events_of(SubtreeState subtree, const SubtreeState &other) {
    subtree.news |= other.news;
    subtree.hurry |= other.hurry;
    subtree.exiting |= other.exiting;
    return subtree;
}

} // namespace

Coordinator::Coordinator(Job &job, Resolver &resolver, Settings settings)
    : job_(job), settings_(std::move(settings)), schedule_(settings_.watch_delay),
      resolver_(resolver) {}

Time Coordinator::look_due(const SubtreeState &subtree) const {
    const Time next = std::min(schedule_.next_look(subtree),
                               subtree.waiting ? standstill_watch_.look_due() : never);
    if (baselines_.empty() || !subtree.waiting) return next;
    return std::min(next, baselines_.front()->finished + settings_.stall);
}

Time Coordinator::due(const SubtreeState &subtree) const {
    if (standstill_watch_.must_release_sigterm(subtree)) return Time(0);
    const SubtreeState all = with_events_of(subtree, unserved_);
    const bool hurries = all.hurry && settings_.on_deadlock == OnDeadlock::defer;
    return std::min(look_due(all), hurries ? schedule_.next_hurry() : never);
}

void Coordinator::step(const SubtreeState &subtree) {
    unserved_ = with_events_of(subtree, unserved_);
    if (standstill_watch_.must_release_sigterm(subtree)) {
        standstill_watch_.release_sigterm(subtree);
    } else if (job_.now() >= look_due(unserved_)) {
        look(std::exchange(unserved_, {.hurry = unserved_.hurry}));
    } else if (job_.now() >= due(subtree)) {
        unserved_.hurry = false;
        hurry();
    }
}

bool Coordinator::looks_like_new_deadlock(const Snapshot &snapshot) const {
    return looks_deadlocked(snapshot) &&
           std::ranges::none_of(reported_proof_, [&](const auto &rank) {
               return is_blocked_in(snapshot, rank.first, rank.second);
           });
}

// A snapshot may show that it needs more: first the objects of its waits, then all messages. If the
// waits keep changing, some stay missing. That only loses a proof, and such waits have yet to stand
// still for one.
Coordinator::Look Coordinator::take_narrow_look() {
    constexpr int most_tries = 3;
    Snapshot snapshot;
    for (int tries = 0; tries < most_tries; tries++) {
        snapshot = take_snapshot(job_, scope_);
        if (std::exchange(scope_, CaptureScope::of_waits(snapshot)).covers(scope_)) break;
    }
    return {std::move(snapshot), job_.now()};
}

Coordinator::Look Coordinator::take_whole_look() {
    Snapshot snapshot = take_snapshot(job_);
    return {std::move(snapshot), job_.now(), true};
}

void Coordinator::look(const SubtreeState &subtree) {
    const Time began = job_.now();
    const Time cpu_before = job_.cpu_used();
    const auto latest =
        std::make_shared<const Look>(previous_ ? take_whole_look() : take_narrow_look());
    const bool suspicious = looks_like_new_deadlock(latest->snapshot);
    log_snapshot(subtree, latest->snapshot, suspicious);
    const Time cost = job_.cpu_used() - cpu_before;
    schedule_.looked(subtree, suspicious, latest->finished, cost);
    if (subtree.exiting && all_finished(latest->snapshot)) {
        debug_log("no rank need linger: all have exited or finalized");
        job_.ask({.topic = Topic::all_exiting});
        return;
    }

    std::erase_if(baselines_, [&](const LookPointer &old) {
        return !any_stands_still(old->snapshot, latest->snapshot) ||
               any_dropped_out(old->snapshot, latest->snapshot);
    });
    const auto older_than = [&](const LookPointer &old, Time age) {
        return old && began - old->finished >= age;
    };
    // The oldest snapshot is compared first: the further apart two are, the surer it is that ranks
    // on overloaded cores have had time to make progress.
    std::vector<LookPointer> earlier = baselines_;
    if (std::ranges::count(earlier, previous_) == 0) earlier.push_back(previous_);
    for (const LookPointer &old : earlier) {
        const bool ripe = settings_.stall > Time(0) && older_than(old, settings_.stall);
        if (ripe) std::erase(baselines_, old);
        if ((ripe || (suspicious && older_than(old, settings_.watch_delay))) &&
            compare(*old, *latest, began))
            break;
    }
    if (!suspicious)
        previous_.reset();
    else if (!previous_ || older_than(previous_, settings_.watch_delay))
        previous_ = latest;
    remember(latest);
    standstill_watch_.looked(latest->snapshot, began, cost);
}

void Coordinator::remember(const LookPointer &latest) {
    const Snapshot *newest = baselines_.empty() ? nullptr : &baselines_.back()->snapshot;
    if (settings_.stall == Time(0) || !any_newly_blocked(newest, latest->snapshot)) return;
    if (baselines_.size() == 2) baselines_.pop_back();
    baselines_.push_back(latest);
}

// Analyses two snapshots and acts on the verdict. Returns whether there was one.
bool Coordinator::compare(const Look &before, const Look &after, Time began) {
    EXEUNT_ASSERT(before.snapshot.size() == after.snapshot.size());
    const Time apart = began - before.finished;
    const bool find_stall = settings_.stall > Time(0) && apart >= settings_.stall;
    const Findings findings =
        analyse(before.snapshot, after.snapshot, {.apart = in_ms(apart), .find_stall = find_stall});
    // A narrow snapshot shows only that a whole one is worth taking.
    if (findings.verdict != Verdict::none && !after.is_whole)
        return compare(before, take_whole_look(), began);
    const Time waited = apart + settings_.watch_delay;
    debug_log("verdict: ", verdict_name(findings), ", from snapshots ", apart, " apart in which ",
              findings.stuck.size(), " ranks are stuck",
              findings.partial ? " and a node is unreachable" : "",
              "; runs of alike ranks: ", after.snapshot.runs().size());
    if (proven(findings))
        on_proof(after.snapshot, findings, waited);
    else if (findings.verdict == Verdict::stall)
        on_stall(after.snapshot, findings, waited);
    return findings.verdict != Verdict::none;
}

void Coordinator::on_proof(const Snapshot &snapshot, const Findings &findings, Time waited) {
    EXEUNT_ASSERT(proven(findings) && std::ranges::is_sorted(findings.stuck));
    if (settings_.on_deadlock == OnDeadlock::report) {
        debug_log("the job runs on: EXEUNT_ON_DEADLOCK is report");
        Standstill standstill = standstill_of(snapshot, findings);
        if (!overlap(reported_proof_, standstill))
            report(snapshot, findings, Outcome::goes_on, waited);
        reported_proof_ = std::move(standstill);
        return;
    }
    const Relief relief = settings_.on_deadlock == OnDeadlock::defer
                              ? resolver_.relieve(job_, snapshot, findings, waited)
                              : Relief::no_free;
    if (relief == Relief::deferred) {
        undecided_deferrals_ = 0;
        return;
    }
    if (relief == Relief::undecided && ++undecided_deferrals_ < most_undecided_deferrals)
        return debug_log("the job runs on for now: the vote on a deferred free was undecided");
    report(snapshot, findings,
           relief == Relief::no_free ? Outcome::ends : Outcome::deferral_refused, waited);
}

// A silent node may only be stopped, as by a debugger, so a partial stall ends nothing.
void Coordinator::on_stall(const Snapshot &snapshot, const Findings &findings, Time waited) {
    const bool ends = settings_.on_stall == OnStall::abort && !findings.partial;
    Standstill standstill = standstill_of(snapshot, findings);
    if (overlap(reported_proof_, standstill))
        return debug_log("no stall is reported: its ranks were reported as deadlocked");
    if (ends || !overlap(reported_stall_, standstill))
        report(snapshot, findings, ends ? Outcome::ends : Outcome::goes_on, waited);
    else
        debug_log("the stall is not reported again: its ranks have not moved");
    reported_stall_ = std::move(standstill);
}

void Coordinator::report(const Snapshot &snapshot, const Findings &findings, Outcome outcome,
                         Time waited) {
    const bool ends = outcome != Outcome::goes_on;
    debug_log(ends ? "reporting, and ending the job: " : "reporting, and the job runs on: ",
              proven(findings) ? "the hang is proved"
                               : "a stall is a guess, and EXEUNT_ON_STALL decides");
    if (ends) job_.ask({.topic = Topic::flush, .patience_ms = patience::step_ms});
    const auto details = describe(job_, ranks_to_describe(snapshot, findings));
    job_.publish(compose(snapshot, findings, details, outcome, in_ms(waited)));
    if (ends) job_.end();
}

// Looks for a free to defer. The standard's rules alone show that such a free is stuck, so the two
// snapshots need no time between them for the engine to make progress.
void Coordinator::hurry() {
    const Time cpu_before = job_.cpu_used();
    const Snapshot before = take_narrow_look().snapshot;
    Relief relief = Relief::no_free;
    Time cost = job_.cpu_used() - cpu_before;
    if (looks_deadlocked(before)) {
        const Snapshot after = take_snapshot(job_);
        const Findings findings = analyse(before, after, {.rules_only = true});
        cost = job_.cpu_used() - cpu_before;
        if (proven(findings)) relief = resolver_.relieve(job_, after, findings, Time(0));
    }
    if (relief == Relief::no_free)
        debug_log("a rank waits on in MPI_Win_free: it is in no deadlock");
    if (relief == Relief::deferred) undecided_deferrals_ = 0;
    schedule_.hurried(relief == Relief::deferred, job_.now(), cost);
}

std::string Coordinator::status(const SubtreeState &subtree) {
    unserved_ = with_events_of(subtree, unserved_);
    const Snapshot snapshot = take_snapshot(job_);
    const Findings none;
    const auto details = describe(job_, ranks_to_describe(snapshot, none));
    return report::to_json(compose(snapshot, none, details, Outcome::goes_on, milliseconds(0)));
}

} // namespace exeunt::watch::agent
