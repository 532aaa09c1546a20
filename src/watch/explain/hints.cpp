// Facts beside the finding that often explain it.
#include "report/folding.hpp"
#include "report/wording.hpp"
#include "watch/explain/call_sites.hpp"
#include "watch/explain/calls.hpp"
#include "watch/explain/summary.hpp"

#include <algorithm>

namespace exeunt::watch::explain {
namespace {

using report::counted;
using report::Group;
using report::RankSet;
using Lines = std::vector<std::string>;

constexpr std::size_t most_of_a_kind = 2;
// Bounds on the search for stray messages, which is not worth more than linear time.
constexpr std::size_t most_receives_checked = 16;
constexpr int most_wildcard_senders = 4096;

std::string rank_text(int rank) {
    return "rank " + std::to_string(rank);
}

bool is_unreceived(const LedgerLine &sent, int sender, const RankState &receiver) {
    for (const PostedReceive &posted : receiver.posted)
        if (posted.object == sent.object && (posted.peer == sender || posted.peer == any_rank) &&
            (posted.tag == sent.tag || posted.tag == any_tag))
            return false;
    bool counted_apart = !receiver.is_limited(LimitScope::unlisted_peers);
    for (const LedgerLine &line : receiver.ledger) {
        if (line.peer != sender) continue;
        if (line.object == sent.object && line.tag == sent.tag) return line.received < sent.sent;
        if (line.object == no_object) counted_apart = false;
    }
    return counted_apart;
}

// A message from the awaited sender that differs only in its tag, or only in its communicator.
std::string stray_message(const Dependency &dependency, const RankState &receiver,
                          const Snapshot &snapshot, int source, Names &names) {
    const RankState &sender = snapshot.common(source);
    if (sender.is_limited(LimitScope::messages, {.peer = receiver.rank}) ||
        receiver.is_limited(LimitScope::messages, {.peer = source}))
        return {};
    for (const LedgerLine &line : sender.ledger) {
        if (snapshot.own_peer(source, line.peer) != receiver.rank || line.object == no_object ||
            line.sent == 0)
            continue;
        const bool same_tag = line.tag == dependency.tag || dependency.tag == any_tag;
        const ObjectState *object = object_on(sender, line.object);
        if (same_tag == (line.object == dependency.object) ||
            (object != nullptr && object->kind != Kind::comm) ||
            !is_unreceived(line, source, receiver))
            continue;
        const std::string sent = "a message from " + rank_text(source) + " to " +
                                 rank_text(receiver.rank) + " is under way, but ";
        if (same_tag)
            return sent + "on " + names.mention(line.object, "another communicator") + ", not " +
                   names.mention(dependency.object, "this one");
        return sent + "with tag " + std::to_string(line.tag) + ", not " +
               std::to_string(dependency.tag);
    }
    return {};
}

std::string stray_message(const ReportInput &input, const RankState &receiver, Names &names) {
    const Snapshot &snapshot = input.snapshot;
    std::size_t checked = 0;
    for (std::size_t wait = 0; wait < receiver.waits.size(); wait++)
        for (const Dependency *unmatched : unmatched_dependencies(receiver, wait, input.waits)) {
            const Dependency &dependency = *unmatched;
            const ObjectState *object = object_on(receiver, dependency.object);
            if (dependency.kind != DependencyKind::receive || dependency.is_limited() ||
                (object != nullptr && object->kind != Kind::comm))
                continue;
            if (checked++ == most_receives_checked) return {};
            for (const int sender :
                 snapshot.has(dependency.peer)
                     ? std::views::iota(dependency.peer, dependency.peer + 1)
                     : std::views::iota(0, std::min(snapshot.size(), most_wildcard_senders)))
                if (auto hint = stray_message(dependency, receiver, snapshot, sender, names);
                    !hint.empty())
                    return hint;
        }
    return {};
}

void add_stray_messages(Lines &lines, const ReportInput &input, Names &names) {
    std::size_t added = 0;
    for (const Group &group : input.job.groups) {
        if (group.role != report::Role::cause || added == most_of_a_kind) continue;
        std::string hint = stray_message(input, input.snapshot.state(group.example), names);
        if (hint.empty()) continue;
        lines.push_back(std::move(hint));
        added++;
    }
}

void add_deferrals(Lines &lines, const Names &names) {
    struct Site {
        const Deferral *first;
        std::vector<int> ranks;
    };
    std::vector<Site> sites;
    for (const auto &[rank, detail] : names.described())
        for (const Deferral &deferral : detail->deferrals) {
            auto site = std::ranges::find_if(sites, [&](const Site &known) {
                return known.first->freed.at == deferral.freed.at;
            });
            if (site == sites.end()) site = sites.insert(site, {&deferral, {}});
            if (site->ranks.empty() || site->ranks.back() != rank) site->ranks.push_back(rank);
        }
    for (const auto &[first, ranks] : sites)
        lines.push_back("earlier, " + call_text(to_site(first->freed), first->window) +
                        " was put off on " + to_text(RankSet::of(ranks)) +
                        (first->count > 1 ? " (" + counted(first->count, "time") + ")" : ""));
}

bool lacks_lines(const Group &group) {
    return std::ranges::any_of(group.calls, [](const report::BlockedCall &call) {
        return call.site.at.file.empty() && !call.site.at.module.empty();
    });
}

void add_silent_nodes(Lines &lines, const Snapshot &snapshot) {
    std::vector<int> nodes;
    for (const int rank : snapshot.ranks())
        if (const int node = snapshot.counters(rank).node;
            snapshot.common(rank).run_state == RunState::unreachable &&
            (nodes.empty() || nodes.back() != node))
            nodes.push_back(node);
    std::ranges::sort(nodes);
    const auto silent = std::unique(nodes.begin(), nodes.end()) - nodes.begin();
    if (silent > 0)
        lines.push_back(std::to_string(silent) + " of " + counted(snapshot.nodes(), "node") +
                        " did not answer, so this report is partial and proves nothing");
}

std::string crowded_host(const Snapshot &snapshot, const Names &names) {
    std::map<int, int> ranks_on_node;
    for (const auto &[rank, detail] : names.described())
        ranks_on_node[snapshot.counters(rank).node];
    for (const int rank : snapshot.ranks())
        if (const auto node = ranks_on_node.find(snapshot.counters(rank).node);
            node != ranks_on_node.end())
            node->second++;
    for (const auto &[rank, detail] : names.described()) {
        const symbolize::Locality &where = detail->locality;
        const int ranks = ranks_on_node[snapshot.counters(rank).node];
        if (where.host_cores > 0 && ranks > where.host_cores)
            return counted(ranks, "rank") + " outnumber the " + counted(where.host_cores, "core") +
                   " of " + where.host;
    }
    return {};
}

// Ranks that are free to move may have met on a core by chance, so only bound ones count.
std::string shared_core(const Names &names) {
    std::map<std::pair<std::string_view, int>, std::vector<int>> bound;
    for (const auto &[rank, detail] : names.described())
        if (detail->locality.core >= 0 && detail->locality.allowed_cores == 1)
            bound[{detail->locality.host, detail->locality.core}].push_back(rank);
    for (const auto &[core, ranks] : bound)
        if (ranks.size() > 1)
            return to_text(RankSet::of(ranks)) + " share core " + std::to_string(core.second) +
                   " of " + std::string(core.first);
    return {};
}

void add_crowding(Lines &lines, const Snapshot &snapshot, const Names &names) {
    std::vector<std::string> facts = {crowded_host(snapshot, names), shared_core(names)};
    std::erase(facts, "");
    if (facts.size() == 2) facts.front() += ",";
    if (!facts.empty()) lines.push_back(report::listed(facts) + ", so the job may only be slow");
}

} // namespace

std::vector<std::string> hints(const ReportInput &input, Names &names) {
    Lines lines;
    if (input.job.partial) add_silent_nodes(lines, input.snapshot);
    if (input.outcome == Outcome::deferred) return lines;
    const bool is_stall = input.findings.verdict == Verdict::stall;
    if (is_stall) std::ranges::move(why_unproven(input, names), std::back_inserter(lines));
    for (const auto hint : {racing_threads_hint, different_lines_hint})
        if (std::string line = hint(input, names); !line.empty()) lines.push_back(std::move(line));
    if (is_stall) add_crowding(lines, input.snapshot, names);
    add_deferrals(lines, names);
    add_stray_messages(lines, input, names);
    if (std::ranges::any_of(input.job.groups, lacks_lines))
        lines.emplace_back(report::how_to_get_lines);
    return lines;
}

} // namespace exeunt::watch::explain
