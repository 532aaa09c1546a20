// The last lines of a report: what to do, and what becomes of the job.
#include "util/exit_status.hpp"
#include "util/job.hpp"
#include "watch/analysis/objects.hpp"
#include "watch/explain/summary.hpp"
#include "watch/schema/call_class.hpp"

#include <algorithm>

namespace exeunt::watch::explain {
namespace {

using Lines = std::vector<std::string>;

constexpr const char *window_rule =
    "MPI_Win_free is collective: every rank must free the same windows in the same order.";

constexpr const char *order_rule =
    "All members must call the same collectives in the same order. Look for a branch on the rank.";

Lines on_windows(Outcome outcome) {
    if (outcome == Outcome::deferral_refused)
        return {window_rule, "The free could not be put off, since a peer might still reach this "
                             "window's memory."};
    return {window_rule,
            "A destructor or a garbage collector often breaks that. See EXEUNT_ON_DEADLOCK=defer."};
}

Lines on_receives(const ReportInput &input, bool mutual) {
    Lines lines = {
        "Check that each receive has a send with its destination, tag and communicator."};
    const auto any_in_collective = [&](report::Role role) {
        return std::ranges::count(doings_of(input, role), Activity::collective, &Doing::activity) >
               0;
    };
    if (mutual)
        lines.emplace_back(
            "If every rank receives before it sends, use MPI_Sendrecv, or MPI_Isend first.");
    else if (any_in_collective(report::Role::cause) || any_in_collective(report::Role::held_up))
        lines.emplace_back("A rank that waits in a collective sends nothing until that returns.");
    return lines;
}

Lines on_causes(const ReportInput &input) {
    if (const report::Group *leavers = missed_leavers(input.job))
        return {
            leavers->died
                ? "It was killed, crashed or called _exit. Look for a core file, or for a lack of "
                  "memory in the system's log."
                : "Every rank must call MPI_Finalize. On an error path, call MPI_Abort, not exit."};
    if (dormant_culprits(input).count > 0)
        return {"Each thread there waits for a lock, a condition or a thread, with no time limit.",
                "Look for a path that returns with a mutex held, or locks taken in two orders."};
    const std::vector<Doing> doings = doings_of(input, report::Role::cause);
    if (doings.empty()) return {};
    // Only then is the order of sends and receives the fault.
    const bool mutual = doings.size() == 1 && waits_for_causes(input, doings.front());
    switch (std::ranges::min(doings, {}, &Doing::activity).activity) {
    case Activity::freeing_window:
        return on_windows(input.outcome);
    case Activity::closing_file:
        return {"MPI_File_close is collective: every rank must close the same files in the same "
                "order."};
    case Activity::finalizing:
        return {"A rank in MPI_Finalize takes no further part in the calls that others wait in.",
                "Look for an early return or an exception there. To give up alone, call "
                "MPI_Abort."};
    case Activity::locking:
        return {"Unlock a window before waiting for a rank that needs the lock, and take locks in "
                "one order."};
    case Activity::synchronizing:
        return {"Each MPI_Win_start needs its targets' MPI_Win_post, and each MPI_Win_wait its "
                "origins' MPI_Win_complete."};
    case Activity::sending:
        return {"A send may block until its receive is posted, even if smaller messages did not.",
                mutual ? "Post the receives first with MPI_Irecv, or use MPI_Sendrecv."
                       : "Check that each send has a receive with its source, tag and "
                         "communicator."};
    case Activity::receiving:
        return on_receives(input, mutual);
    case Activity::collective:
        return {"Ranks that share communicators, windows or files must call their collectives in "
                "one order."};
    case Activity::other:
        break;
    }
    return {};
}

Lines on_finding(const ReportInput &input) {
    const Findings &findings = input.findings;
    if (!findings.engine_suspects.empty())
        return {"No rank holds that call up. Unless it has that much work to do, try another "
                "engine or transport, and send this report to the engine's maintainers."};
    if (threads_raced(input))
        return {"Threads must not call collectives on one communicator at once, and MPI_Comm_dup "
                "is one.",
                "Make a communicator for each thread before the threads start."};
    if (findings.verdict == Verdict::stall && explains_wait(input))
        return {divergence_advice(*findings.divergence)};
    if (findings.verdict != Verdict::mismatch || !findings.divergence) return on_causes(input);
    const auto frees = [](const Divergence::Side &side) {
        return has_class(side.args.call, CallClass::frees) &&
               has_class(side.args.call, CallClass::on_window);
    };
    if (std::ranges::any_of(findings.divergence->sides, frees)) return {window_rule};
    if (can_hang(*findings.divergence)) return {divergence_advice(*findings.divergence)};
    return {order_rule, divergence_advice(*findings.divergence)};
}

// The first call of that class that ranks of that role wait in, or whose request they wait for.
std::string awaited_call(const ReportInput &input, report::Role role, CallClass wanted) {
    // An exchange may be waiting for its receive.
    const bool may_be_direct =
        wanted != CallClass::may_buffer ||
        std::ranges::count(doings_of(input, role), Activity::sending, &Doing::activity) > 0;
    for (const report::Group &group : input.job.groups)
        for (const report::BlockedCall &call : group.calls) {
            if (group.role != role) continue;
            if (may_be_direct && has_class(call.site.call, wanted)) return call.site.call;
            for (const report::Request &request : call.requests)
                if (has_class(request.begun.call, wanted)) return request.begun.call;
        }
    return {};
}

// For waits that the checking mode has made longer than the engine would.
Lines on_checking_mode(const ReportInput &input) {
    if (!job().is_checked || input.findings.verdict == Verdict::mismatch) return {};
    const bool some_finalize = std::ranges::count(doings_of(input, report::Role::cause),
                                                  Activity::finalizing, &Doing::activity) > 0;
    const auto awaited = [&](CallClass wanted) {
        const std::string call = awaited_call(input, report::Role::cause, wanted);
        return call.empty() && some_finalize ? awaited_call(input, report::Role::held_up, wanted)
                                             : call;
    };
    const std::string cause =
        "If the job finishes without EXEUNT_CHECK=on, the checking mode caused this wait: ";
    Lines lines;
    if (const std::string send = awaited(CallClass::may_buffer); !send.empty())
        lines = {
            cause + "it makes " + send + " synchronous.",
            "A program that relies on buffering is unsafe (MPI-4.1, 3.5): it hangs with larger "
            "messages, or on another machine."};
    if (const std::string call = awaited(CallClass::may_return_early); !call.empty()) {
        lines.push_back((lines.empty() ? cause + "it" : "It also") + " makes " + call +
                        " synchronize all members.");
        lines.emplace_back("A program that relies on a collective's early return is unsafe "
                           "(MPI-4.1, 6.14): it hangs with more data, or on another machine.");
    }
    return lines;
}

std::string on_fate(const ReportInput &input) {
    const std::string ends = "The job ends with status " + std::to_string(exit_status::hang);
    if (input.job.partial) return "There is no proof while a node is silent, so the job goes on.";
    if (input.findings.verdict == Verdict::stall)
        return input.job.fate == report::Fate::ends
                   ? "There is no proof. " + ends + " because EXEUNT_ON_STALL=abort."
                   : "There is no proof, so the job goes on. EXEUNT_ON_STALL=abort would end it.";
    return input.job.fate == report::Fate::ends
               ? ends + ". EXEUNT_ON_DEADLOCK=report would keep it for a debugger."
               : "The job cannot finish. It is left running, so that you can attach a debugger.";
}

} // namespace

std::vector<std::string> advice(const ReportInput &input) {
    if (input.outcome == Outcome::deferred)
        return {"The job goes on. The window is freed once every rank has asked, or in "
                "MPI_Finalize.",
                "Until then, access to a rank that has freed it is an error.", window_rule};
    if (input.findings.verdict == Verdict::none) return {};
    Lines lines = on_checking_mode(input);
    std::ranges::move(on_finding(input), std::back_inserter(lines));
    lines.push_back(on_fate(input));
    return lines;
}

std::string divergence_advice(const Divergence &divergence) {
    const auto differs = [&](const Divergence::Side &side) {
        return side.args.call != divergence.sides.front().args.call;
    };
    if (divergence.forgotten || std::ranges::any_of(divergence.sides, differs)) return order_rule;
    return "All members must pass the same root, operator and amount of data to a collective.";
}

} // namespace exeunt::watch::explain
