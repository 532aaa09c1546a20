// The JSON format, stated once for the writer and the reader. doc/reports.md describes it.
// Within one version, fields may be added but never renamed, removed or given a new meaning.
#pragma once

#include "report/report.hpp"

#include <array>
#include <concepts>
#include <string_view>

namespace exeunt::report::schema {

constexpr std::string_view format_name = "exeunt-report";
constexpr int format_version = 1;

// The words for each enumeration, in the order of its enumerators.
constexpr auto words(Severity /*of*/) {
    return std::to_array<std::string_view>({"note", "warning", "error"});
}
constexpr auto words(Standing /*of*/) {
    return std::to_array<std::string_view>(
        {"blocked", "running", "exited", "unwatched", "unreachable", "various"});
}
constexpr auto words(Role /*of*/) {
    return std::to_array<std::string_view>({"cause", "suspect", "held-up", "bystander"});
}
constexpr auto words(Pattern /*of*/) {
    return std::to_array<std::string_view>({"same", "shifted", "irregular", "any"});
}
constexpr auto words(ThreadActivity /*of*/) {
    return std::to_array<std::string_view>(
        {"computes", "sleeps", "io", "thread", "child", "system-call"});
}
constexpr auto words(Fate /*of*/) {
    return std::to_array<std::string_view>({"ends", "goes-on", "free-deferred"});
}

constexpr auto words(symbolize::Exception::State /*of*/) {
    return std::to_array<std::string_view>({"none", "unwinding", "handled", "uncaught"});
}
template <class Choice>
constexpr std::string_view word(Choice choice) {
    return words(choice).at(static_cast<std::size_t>(choice));
}

// Const for the writer, and not for the reader.
template <class Given, class Record>
concept is = std::same_as<const Given, const Record>;

void fields(is<RankRun> auto &run, auto &&field) {
    field("first", run.first);
    field("last", run.last);
    field("step", run.step);
}

void fields(is<RankSet> auto &set, auto &&field) {
    field("count", set.count);
    field("runs", set.runs);
}

void fields(is<symbolize::SourceFrame> auto &frame, auto &&field) {
    field("function", frame.function);
    field("file", frame.file);
    field("line", frame.line);
    field("module", frame.module);
    field("offset", frame.offset);
    field("via", frame.via);
}

void fields(is<symbolize::Exception> auto &exception, auto &&field) {
    field("state", exception.state);
    field("type", exception.type);
    field("message", exception.message);
    field("at", exception.at);
}

void fields(is<symbolize::Locality> auto &locality, auto &&field) {
    field("host", locality.host);
    field("package", locality.package);
    field("core", locality.core);
    field("allowed_cores", locality.allowed_cores);
    field("host_cores", locality.host_cores);
    field("pid_namespace", locality.pid_namespace);
}

void fields(is<CallSite> auto &site, auto &&field) {
    field("call", site.call);
    field("at", site.at);
}

void fields(is<Request> auto &request, auto &&field) {
    field("begun", request.begun);
    field("arguments", request.arguments);
    field("count", request.count);
}

void fields(is<BlockedCall> auto &call, auto &&field) {
    field("site", call.site);
    field("arguments", call.arguments);
    field("callers", call.callers);
    field("inside", call.inside);
    field("requests", call.requests);
    field("matched_requests", call.matched_requests);
    field("polls", call.polls);
    field("library_frames", call.library_frames);
    field("exception", call.exception);
}

void fields(is<Group> auto &group, auto &&field) {
    field("ranks", group.ranks);
    field("standing", group.standing);
    field("role", group.role);
    field("calls", group.calls);
    field("example", group.example);
    field("same_callers", group.same_callers);
    field("same_requests", group.same_requests);
    field("pattern", group.pattern);
    field("waits_for", group.waits_for);
    field("example_waits_for", group.example_waits_for);
    field("offsets", group.offsets);
    field("waits_for_groups", group.waits_for_groups);
    field("locks", group.locks);
    field("died", group.died);
    field("last_call", group.last_call);
}

void fields(is<Divergence::Side> auto &side, auto &&field) {
    field("ranks", side.ranks);
    field("site", side.site);
    field("arguments", side.arguments);
}

void fields(is<Divergence> auto &divergence, auto &&field) {
    field("object", divergence.object);
    field("ordinal", divergence.ordinal);
    field("at_or_before", divergence.at_or_before);
    field("sides", divergence.sides);
}

void fields(is<Object> auto &object, auto &&field) {
    field("label", object.label);
    field("made", object.made);
}

void fields(is<LiveObjects> auto &live, auto &&field) {
    field("kind", live.kind);
    field("made", live.made);
    field("count", live.count);
}

void fields(is<ThreadStack> auto &stack, auto &&field) {
    field("activity", stack.activity);
    field("file", stack.file);
    field("library_call", stack.library_call);
    field("frames", stack.frames);
}

void fields(is<DescribedRank> auto &rank, auto &&field) {
    field("rank", rank.rank);
    field("group", rank.group);
    field("pid", rank.pid);
    field("locality", rank.locality);
    field("last_calls", rank.last_calls);
    field("live", rank.live);
    field("stacks", rank.stacks);
}

void fields(is<Job> auto &job, auto &&field) {
    field("ranks", job.ranks);
    field("nodes", job.nodes);
    field("proven", job.proven);
    field("partial", job.partial);
    field("fate", job.fate);
    field("waited_ms", job.waited_ms);
    field("divergence", job.divergence);
    field("groups", job.groups);
    field("objects", job.objects);
    field("described", job.described);
}

void fields(is<BatchJob> auto &batch, auto &&field) {
    field("id", batch.id);
    field("step", batch.step);
    field("array_task", batch.array_task);
}

void fields(is<Origin> auto &origin, auto &&field) {
    field("version", origin.version);
    field("program", origin.program);
    field("host", origin.host);
    field("pid", origin.pid);
    field("time", origin.time);
    field("batch", origin.batch);
    field("ranks", origin.ranks);
    field("started", origin.started);
}

void fields(is<Report> auto &report, auto &&field) {
    field("severity", report.severity);
    field("topic", report.topic);
    field("headline", report.headline);
    field("origin", report.origin);
    field("ranks", report.ranks);
    field("job", report.job);
    field("details", report.details);
    field("advice", report.advice);
}

} // namespace exeunt::report::schema
