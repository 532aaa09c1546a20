#include "watch/explain/compose.hpp"

#include "report/wording.hpp"
#include "watch/explain/calls.hpp"
#include "watch/explain/peers.hpp"
#include "watch/explain/summary.hpp"

#include <algorithm>
#include <set>

namespace exeunt::watch {
namespace {

using namespace explain;
using report::Group;
using report::RankSet;
using report::Role;
using report::Standing;

constexpr std::size_t most_described = 64;
constexpr std::size_t most_sides_described = 16;
constexpr std::size_t most_stacks = 4; // told apart within one cluster

bool can_answer(const RankState &state) {
    return state.run_state == RunState::blocked || state.run_state == RunState::running ||
           state.died;
}

std::vector<int> described_members(const Cluster &cluster, const Names &names) {
    std::vector<int> members;
    for (const auto &[rank, detail] : names.described())
        if (std::ranges::binary_search(cluster.ranks, rank)) members.push_back(rank);
    return members;
}

// Addresses differ between builds of one program, so the words are compared.
std::string stack_text(const RankDetail &detail) {
    std::string text;
    for (const WaitDetail &wait : detail.waits) {
        for (const symbolize::SourceFrame &frame : wait.frames)
            text += report::frame_text(frame) + "\n";
        text += call_text(to_site(wait.inside)) + "\n" + wait.exception.type + "\n";
    }
    return text;
}

// Splits a cluster whose ranks reached their call through different callers. Only described ranks
// have a stack, so the others stay with the commonest one.
std::vector<Cluster> split_by_stack(Cluster cluster, const Names &names) {
    std::map<std::string, std::vector<int>> by_stack;
    if (cluster.standing == Standing::blocked)
        for (const int rank : described_members(cluster, names))
            by_stack[stack_text(*names.detail(rank))].push_back(rank);
    std::vector<Cluster> parts;
    if (by_stack.size() > 1 && by_stack.size() <= most_stacks) {
        for (auto &[stack, ranks] : by_stack)
            parts.push_back({std::move(ranks), cluster.standing, cluster.role, cluster.alike});
        std::ranges::sort(parts, {}, [](const Cluster &part) {
            return std::pair(part.ranks.size(), part.ranks.front());
        });
        parts.pop_back();
        for (const Cluster &part : parts)
            std::erase_if(cluster.ranks,
                          [&](int rank) { return std::ranges::binary_search(part.ranks, rank); });
    }
    parts.push_back(std::move(cluster));
    return parts;
}

bool any_peer_is_enough(const RankState &state) {
    if (state.waits.size() != 1 || state.waits[0].dependencies.empty()) return false;
    const Wait &wait = state.waits[0];
    const auto is_message = [](const Dependency &dependency) {
        return dependency.kind == DependencyKind::receive ||
               dependency.kind == DependencyKind::send;
    };
    return std::ranges::all_of(wait.dependencies, is_message) &&
           (wait.any_dependency ||
            (wait.dependencies.size() == 1 && wait.dependencies[0].peer == any_rank));
}

Group describe_group(const Cluster &cluster, const Snapshot &snapshot, const WaitsFor &waits,
                     Names &names) {
    const std::vector<int> described = described_members(cluster, names);
    Group group;
    group.ranks = RankSet::of(cluster.ranks);
    group.standing = cluster.standing;
    group.role = cluster.role;
    group.example = described.empty() ? cluster.ranks.front() : described.front();
    group.died = cluster.standing == Standing::exited && snapshot.common(group.example).died;
    if (group.died && !described.empty() && !names.detail(group.example)->last_calls.empty())
        group.last_call = to_site(names.detail(group.example)->last_calls.back());
    if (cluster.standing != Standing::blocked) return group;
    group.same_requests = cluster.alike == Alike::peers;
    group.same_callers =
        described.size() == cluster.ranks.size() && std::ranges::all_of(described, [&](int rank) {
            return stack_text(*names.detail(rank)) == stack_text(*names.detail(group.example));
        });
    const RankState example = snapshot.state(group.example);
    group.calls = describe_calls(example, waits, cluster.alike, names);
    group.locks = describe_locks(example, names);
    return group;
}

report::DescribedRank describe_rank(const RankDetail &detail, std::span<const Cluster> clusters) {
    const auto home = std::ranges::find_if(clusters, [&](const Cluster &cluster) {
        return std::ranges::binary_search(cluster.ranks, detail.rank);
    });
    report::DescribedRank rank = {detail.rank, static_cast<int>(home - clusters.begin()),
                                  detail.pid,  detail.locality,
                                  {},          {}};
    rank.stacks = detail.stacks;
    for (const CallAt &call : detail.last_calls) rank.last_calls.push_back(to_site(call));
    for (const LiveObjects &live : detail.live)
        rank.live.push_back({std::string(noun(live.kind)), to_site(live.made), live.count});
    return rank;
}

void add_groups(report::Job &job, const Snapshot &snapshot, const Findings &findings,
                const WaitsFor &waits, Names &names) {
    std::vector<Cluster> clusters;
    for (Cluster &cluster : cluster_ranks(snapshot, findings))
        for (Cluster &part : split_by_stack(std::move(cluster), names))
            clusters.push_back(std::move(part));
    for (const Cluster &cluster : clusters)
        job.groups.push_back(describe_group(cluster, snapshot, waits, names));
    link_groups(job.groups, clusters, waits);
    for (Group &group : job.groups)
        if (group.pattern == report::Pattern::same && group.waits_for.count > 1 &&
            any_peer_is_enough(snapshot.common(group.example)))
            group.pattern = report::Pattern::any;
    for (const auto &[rank, detail] : names.described())
        job.described.push_back(describe_rank(*detail, clusters));
}

report::Fate fate_of(Outcome outcome) {
    if (outcome == Outcome::deferred) return report::Fate::free_deferred;
    return outcome == Outcome::goes_on ? report::Fate::goes_on : report::Fate::ends;
}

std::pair<report::Severity, const char *> kind_of(Verdict verdict, Outcome outcome) {
    using report::Severity;
    if (outcome == Outcome::deferred) return {Severity::warning, "deferral"};
    if (verdict == Verdict::none) return {Severity::note, "status"};
    if (verdict == Verdict::stall)
        return {outcome == Outcome::goes_on ? Severity::warning : Severity::error, "stall"};
    return {Severity::error, verdict == Verdict::mismatch ? "mismatch" : "deadlock"};
}

} // namespace

std::vector<int> ranks_to_describe(const Snapshot &snapshot, const Findings &findings) {
    std::set<int> chosen;
    const auto choose = [&](int rank) {
        if (chosen.size() < most_described && can_answer(snapshot.common(rank)))
            chosen.insert(rank);
    };
    const std::vector<Cluster> clusters = cluster_ranks(snapshot, findings);
    for (const Cluster &cluster : clusters) choose(cluster.ranks.front());
    if (findings.divergence) {
        const std::span sides = findings.divergence->sides;
        for (const Divergence::Side &side :
             sides.first(std::min(sides.size(), most_sides_described)))
            if (!side.ranks.empty()) choose(side.ranks.front());
    }
    for (std::size_t turn = 1; turn < most_described; turn++)
        for (const Cluster &cluster : clusters)
            if (turn < cluster.ranks.size()) choose(cluster.ranks[turn]);
    return {chosen.begin(), chosen.end()};
}

report::Report compose(const Snapshot &snapshot, const Findings &findings,
                       std::span<const RankDetail> details, Outcome outcome,
                       std::chrono::milliseconds waited) {
    Names names(details, snapshot.size());
    report::Report report;
    report::Job &job = report.job.emplace();
    job.ranks = snapshot.size();
    job.nodes = snapshot.nodes();
    job.proven = findings.verdict >= Verdict::deadlock && outcome != Outcome::deferred;
    job.fate = findings.verdict == Verdict::none ? report::Fate::goes_on : fate_of(outcome);
    job.waited_ms = static_cast<std::uint64_t>(std::max<std::int64_t>(waited.count(), 0));
    if (findings.divergence) job.divergence = describe_divergence(*findings.divergence, names);
    const WaitsFor fresh = findings.waits ? WaitsFor{} : waits_for(snapshot);
    const WaitsFor &waits = findings.waits ? *findings.waits : fresh;
    add_groups(job, snapshot, findings, waits, names);
    job.partial = findings.partial || std::ranges::count(job.groups, report::Standing::unreachable,
                                                         &Group::standing) > 0;

    const ReportInput input = {snapshot, findings, waits, job, outcome};
    std::tie(report.severity, report.topic) = kind_of(findings.verdict, outcome);
    report.origin = report::Origin::here_and_now();
    report.ranks = RankSet::of(findings.stuck);
    report.headline = headline(input);
    report.details = hints(input, names);
    // One rank's stands for all. It comes first, since it is likely to be the cause.
    const auto failed = std::ranges::find_if(
        details, [](const RankDetail &one) { return !one.last_error.empty(); });
    if (failed != details.end() && findings.verdict != Verdict::none &&
        outcome != Outcome::deferred) {
        // The text may have no room for the last details, so the error's own come after the hints.
        report.details.insert(report.details.begin(), failed->last_error.front());
        report.details.insert(report.details.end(), failed->last_error.begin() + 1,
                              failed->last_error.end());
    }
    if (waits.abridged)
        report.details.emplace_back("some ranks wait for more ranks than are named");
    report.advice = advice(input);
    job.objects = names.mentioned();
    return report;
}

report::Notice compose_warning(const Divergence &divergence, std::span<const RankDetail> details) {
    constexpr std::size_t most_sides_shown = 8;
    Names names(details);
    const report::Divergence described = describe_divergence(divergence, names);
    report::Notice notice = {report::Severity::warning, "mismatch",
                             divergence_headline(divergence, described)};
    notice.details.push_back(divergence_text(described));
    const std::size_t shown = std::min(described.sides.size(), most_sides_shown);
    for (const report::Divergence::Side &side : std::span(described.sides).first(shown))
        notice.details.push_back("  " + to_text(side.ranks) + " " + side_text(described, side));
    if (shown < divergence.sides.size()) notice.details.back() += "; others differ too";
    for (const report::Object &object : names.mentioned())
        notice.details.push_back(object_text(object));
    notice.advice = {divergence_advice(divergence),
                     "It did not hang this time, but the results may be wrong."};
    return notice;
}

} // namespace exeunt::watch
