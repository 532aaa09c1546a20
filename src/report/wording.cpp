#include "report/wording.hpp"

#include "report/folding.hpp"
#include "report/schema.hpp"

#include <algorithm>
#include <cstdlib>

namespace exeunt::report {
namespace {

std::string offset_text(std::int64_t offset) {
    return (offset < 0 ? "r-" : "r+") + std::to_string(std::abs(offset));
}

std::string shifted_text(const Group &group) {
    if (group.offsets == std::vector{1}) return "each waits for the next rank";
    if (group.offsets == std::vector{-1}) return "each waits for the rank before it";
    std::vector<std::string> peers;
    peers.reserve(group.offsets.size());
    for (const int offset : group.offsets) peers.push_back(offset_text(offset));
    return "each rank r waits for " + listed(peers);
}

std::string request_text(const Group &group, const Request &request) {
    std::string subject = request.count == 1 ? "request" : counted(request.count, "request");
    if (!group.same_requests) subject += " of rank " + std::to_string(group.example);
    return subject + ": " + call_text(request.begun, request.arguments);
}

std::string callers_text(const Group &group, const BlockedCall &call, std::size_t most) {
    const std::string callers = folded_frames(call.callers, most);
    // A script's top level needs no name.
    const bool names_function = !call.site.at.file.empty() && !call.site.at.function.empty() &&
                                call.site.at.function != "<module>";
    if (call.callers.empty() || (callers.empty() && !names_function)) return {};
    std::string text = "called from ";
    if (!group.same_callers) text = "on rank " + std::to_string(group.example) + ", " + text;
    if (names_function) text += call.site.at.function + (callers.empty() ? "" : ", ");
    return text + callers;
}

} // namespace

std::string counted(std::uint64_t count, std::string_view noun) {
    return std::to_string(count) + " " + std::string(noun) + (count == 1 ? "" : "s");
}

std::string listed(const std::vector<std::string> &items) {
    std::string text;
    for (std::size_t index = 0; index < items.size(); index++) {
        if (index > 0) text += index + 1 == items.size() ? " and " : ", ";
        text += items[index];
    }
    return text;
}

std::string duration_text(std::uint64_t milliseconds) {
    const std::uint64_t seconds = milliseconds / 1000;
    const std::uint64_t minutes = seconds / 60;
    if (minutes >= 120) return std::to_string(minutes / 60) + " h";
    if (seconds >= 120) return std::to_string(minutes) + " min";
    if (milliseconds < 100) return std::to_string(milliseconds) + " ms";
    const std::uint64_t tenths = seconds < 10 ? milliseconds % 1000 / 100 : 0;
    return std::to_string(seconds) + (tenths > 0 ? "." + std::to_string(tenths) : "") + " s";
}

std::string label(const Report &report) {
    if (!report.job || report.job->fate == Fate::free_deferred)
        return std::string(schema::word(report.severity));
    const bool is_guess = report.topic == "stall" || report.topic == "straggler";
    return report.topic + (is_guess ? " (a guess)" : "");
}

std::string short_place(const symbolize::SourceFrame &frame) {
    if (frame.file.empty() && frame.function.empty() && frame.module.empty()) return {};
    return place(frame);
}

std::string call_text(const CallSite &site, std::string_view arguments) {
    std::string text = site.call;
    if (!arguments.empty()) text += "(" + std::string(arguments) + ")";
    return short_place(site.at).empty() ? text : symbolize::call_at(text, site.at);
}

std::string frame_text(const symbolize::SourceFrame &frame) {
    if (frame.file.empty() || frame.function.empty()) return short_place(frame);
    return frame.function + " at " + short_place(frame);
}

std::string standing_text(const Group &group) {
    switch (group.standing) {
    case Standing::blocked:
        return "in a blocking call";
    case Standing::running:
        return "running, in no blocking call";
    case Standing::exited:
        if (!group.died) return "exited without MPI_Finalize";
        if (group.last_call.call.empty()) return "died";
        return "died; " +
               (group.ranks.count == 1 ? "its" : "rank " + std::to_string(group.example) + "'s") +
               " last blocking call was " + call_text(group.last_call);
    case Standing::unwatched:
        return "not seen: stopped, in a debugger, or past MPI_Finalize";
    case Standing::unreachable:
        return "not seen: no answer from the node";
    case Standing::various:
        break;
    }
    return "in various other places";
}

std::string waiting_text(const Group &group) {
    const std::string verb = group.ranks.count == 1 ? "waits" : "wait";
    if (group.role == Role::suspect) return verb + " only for the engine";
    if (group.waits_for.count == 0) return {};
    if (group.pattern == Pattern::shifted) return shifted_text(group);
    if (group.pattern == Pattern::any) return verb + " for any of " + to_text(group.waits_for);
    const bool mutual = group.waits_for == group.ranks && group.ranks.count > 1;
    std::string text = verb + " for ";
    if (mutual)
        text += "each other";
    else
        text += (group.pattern == Pattern::same ? "" : "some of ") + to_text(group.waits_for);
    if (group.pattern == Pattern::same || group.example_waits_for.count == 0) return text;
    return text + " (rank " + std::to_string(group.example) + " for " +
           to_text(group.example_waits_for, 4) + ")";
}

std::string call_prefix(const Group &group, const BlockedCall &call) {
    const bool first = &call == group.calls.data();
    if (call.polls) return first ? "polling with " : "also polling with ";
    return first ? "" : "another thread: ";
}

std::vector<std::string> call_notes(const Group &group, const BlockedCall &call,
                                    std::size_t most_items) {
    std::vector<std::string> notes;
    std::int64_t left_out = 0;
    for (const Request &request : call.requests) {
        if (notes.size() < most_items)
            notes.push_back(request_text(group, request));
        else
            left_out += request.count;
    }
    if (left_out > 0 && !notes.empty())
        notes.back() += ", and " + std::to_string(left_out) + " more";
    if (call.matched_requests > 0 && !notes.empty())
        notes.back() += "; " + counted(call.matched_requests, "other") +
                        (call.matched_requests == 1 ? " is" : " are") + " matched";
    if (!call.inside.call.empty())
        notes.push_back("in a callback run by " + call_text(call.inside));
    notes.push_back(exception_note(call.exception));
    notes.push_back(library_frames_text(call, most_items));
    notes.push_back(callers_text(group, call, most_items));
    std::erase(notes, "");
    return notes;
}

std::string locks_text(const Group &group) {
    if (group.locks.empty()) return {};
    const std::string subject =
        group.ranks.count == 1 ? "" : "rank " + std::to_string(group.example) + " ";
    return subject + "holds " + listed(group.locks);
}

std::string divergence_text(const Divergence &divergence) {
    return std::string("first divergence: ") + (divergence.at_or_before ? "at or before " : "") +
           "collective " + std::to_string(divergence.ordinal) + " on " + divergence.object;
}

std::string side_text(const Divergence &divergence, const Divergence::Side &side) {
    if (side.site.call.empty()) return "did not call it";
    return (divergence.at_or_before ? "went on to " : "called ") +
           call_text(side.site, side.arguments);
}

std::string object_text(const Object &object) {
    return object.label + " was made by " + call_text(object.made);
}

std::string live_text(const LiveObjects &live) {
    return counted(live.count, live.kind) + " made by " + call_text(live.made);
}

std::string batch_text(const BatchJob &job) {
    if (job.id.empty()) return {};
    return "batch job " + job.id + (job.array_task.empty() ? "" : " (" + job.array_task + ")") +
           (job.step.empty() ? "" : ", step " + job.step);
}

std::string locality_text(const DescribedRank &rank) {
    const symbolize::Locality &where = rank.locality;
    std::string text = where.host.empty() ? "" : where.host + ", ";
    text += "pid " + std::to_string(rank.pid);
    if (where.pid_namespace != 0)
        text += " in PID namespace " + std::to_string(where.pid_namespace);
    if (where.package >= 0) text += ", package " + std::to_string(where.package);
    if (where.core >= 0) text += ", core " + std::to_string(where.core);
    return text;
}

} // namespace exeunt::report
