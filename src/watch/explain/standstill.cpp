#include "watch/explain/standstill.hpp"

#include "report/wording.hpp"
#include "util/exit_status.hpp"

#include <algorithm>
#include <array>

namespace exeunt::watch {

namespace {

// In the order of ThreadActivity.
constexpr std::array straggler_advice = {
    "If it has no such work to do, look there for a loop whose end never comes.",
    "Look there for a loop that sleeps until something happens that never does.",
    "Check the other end: a file system, a pipe or a socket. Only rank 0 gets standard input.",
    "Look for the thread that holds the lock, or that is to wake this one.",
    "Check what the child process is doing.",
    "Check what that call waits for.",
};

// The last stack is that of the thread which does the work.
const report::ThreadStack *stack_of(int rank, std::span<const RankDetail> details) {
    const auto detail = std::ranges::find(details, rank, &RankDetail::rank);
    const bool known =
        detail != details.end() && !detail->stacks.empty() && !detail->stacks.back().frames.empty();
    return known ? &detail->stacks.back() : nullptr;
}

std::string fate_text(const report::Job &job) {
    if (job.fate == report::Fate::ends)
        return "It may be at work. The job ends with status " + std::to_string(exit_status::hang) +
               " because EXEUNT_ON_STRAGGLER=abort.";
    if (job.partial) return "It may be at work, and a node is silent, so the job goes on.";
    return "It may be at work, so the job goes on. EXEUNT_ON_STRAGGLER=abort would end it.";
}

} // namespace

report::Report compose_straggler(const Snapshot &snapshot, const Findings &findings,
                                 std::span<const RankDetail> details, Outcome outcome,
                                 std::chrono::milliseconds waited) {
    report::Report report = compose(snapshot, findings, details, Outcome::goes_on, waited);
    report::Job &job = report.job.value(); // NOLINT(bugprone-unchecked-optional-access)
    const bool ends = outcome == Outcome::ends;
    const bool one = findings.culprits.size() == 1;
    job.fate = ends ? report::Fate::ends : report::Fate::goes_on;
    report.severity = ends ? report::Severity::error : report::Severity::warning;
    report.topic = "straggler";
    report.headline = to_text(report::RankSet::of(findings.culprits), 2) +
                      (one ? " has" : " have") + " kept " +
                      report::counted(findings.stuck.size() - findings.culprits.size(), "rank") +
                      " waiting for " + report::duration_text(job.waited_ms) + ", outside MPI";
    if (const report::ThreadStack *stack = stack_of(findings.culprits.front(), details))
        report.advice.emplace_back(straggler_advice.at(static_cast<std::size_t>(stack->activity)));
    report.advice.push_back(fate_text(job));
    return report;
}

report::Report compose_last_words(const Snapshot &snapshot, std::span<const RankDetail> details,
                                  std::chrono::milliseconds waited) {
    report::Report report = compose(snapshot, {}, details, Outcome::goes_on, waited);
    report::Job &job = report.job.value(); // NOLINT(bugprone-unchecked-optional-access)
    job.fate = report::Fate::ends;
    report.severity = report::Severity::warning;
    report.topic = "terminated";
    report.headline = "SIGTERM came when the job had stood still for at least " +
                      report::duration_text(job.waited_ms);
    report.advice = {
        "Start with the ranks that others wait for. They may only have been slow.",
        "The signal now ends the job. EXEUNT_ON_SIGTERM=quiet leaves this report out."};
    return report;
}

} // namespace exeunt::watch
