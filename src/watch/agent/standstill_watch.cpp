#include "watch/agent/standstill_watch.hpp"

#include "report/debug_log.hpp"
#include "report/output.hpp"
#include "watch/explain/standstill.hpp"

#include <algorithm>

namespace exeunt::watch::agent {

namespace {

using namespace std::chrono_literals;
using std::chrono::duration_cast;
using std::chrono::milliseconds;

// A handler shows in the program's own calls of sigaction, so short waits install none.
constexpr Time shortest_standstill = 400ms;
constexpr int delays_to_catch_sigterm = 2;
// As in SnapshotSchedule, a look is followed by a gap of at least this many times its cost.
constexpr int cost_factor = 200;

} // namespace

Time StandstillWatch::time_to_catch_sigterm() const {
    return std::max<Time>(shortest_standstill, settings_.watch_delay * delays_to_catch_sigterm);
}

void StandstillWatch::looked(const Snapshot &snapshot, Time began, Time cost) {
    standstills_.update(snapshot, began, job_.now());
    look_due_ = never;
    if (settings_.straggler > Time(0)) {
        look_due_ = standstills_.next_to_reach(settings_.straggler);
        report_stragglers(snapshot);
    }
    if (settings_.on_sigterm == OnSigterm::report)
        catch_sigterm(standstills_.duration_of_job() >= time_to_catch_sigterm());
    look_due_ = std::max(look_due_, job_.now() + cost * cost_factor);
}

void StandstillWatch::report_stragglers(const Snapshot &snapshot) {
    const Findings findings = standstills_.find_new_stragglers(snapshot, settings_.straggler);
    if (findings.culprits.empty()) return;
    Time waited = never;
    for (const int rank : findings.stuck) waited = std::min(waited, standstills_.duration(rank));
    // As with a stall, a silent node may only be stopped by a debugger.
    const bool ends = settings_.on_straggler == OnStall::abort && !findings.partial;
    report::debug_log("rank ", findings.culprits.front(),
                      " is a straggler: it has made no MPI call while others waited for ", waited);

    if (ends) job_.ask({.topic = Topic::flush, .patience_ms = patience::step_ms});
    const auto details = describe(job_, ranks_to_describe(snapshot, findings));
    job_.publish(compose_straggler(snapshot, findings, details,
                                   ends ? Outcome::ends : Outcome::goes_on,
                                   duration_cast<milliseconds>(waited)));
    if (ends) job_.end();
}

void StandstillWatch::catch_sigterm(bool catches) {
    if (std::exchange(catches_sigterm_, catches) == catches) return;
    report::debug_log(catches ? "SIGTERM is caught from now on: the job stands still"
                              : "SIGTERM is no longer caught: it has come, or the job has moved");
    job_.ask({.topic = catches ? Topic::catch_sigterm : Topic::release_sigterm});
}

void StandstillWatch::release_sigterm(const SubtreeState &subtree) {
    if (subtree.terminating) report_last_words();
    catch_sigterm(false);
}

// A launcher also sends SIGTERM when a rank has died. That is a change, so nothing is said then.
void StandstillWatch::report_last_words() {
    const Time began = job_.now();
    const Snapshot snapshot = take_snapshot(job_);
    standstills_.update(snapshot, began, job_.now());
    const Time waited = standstills_.duration_of_job();
    if (waited < time_to_catch_sigterm()) {
        report::debug_log("SIGTERM gets no report: the job has moved since the last snapshot");
        return;
    }
    const auto details =
        describe(job_, ranks_to_describe(snapshot, {}), patience::describe_at_sigterm_ms);
    job_.publish(compose_last_words(snapshot, details, duration_cast<milliseconds>(waited)));
    report::let_launcher_read();
}

} // namespace exeunt::watch::agent
