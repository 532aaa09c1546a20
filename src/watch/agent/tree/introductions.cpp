#include "watch/agent/tree/introductions.hpp"

#include "watch/agent/tree/tree.hpp"

#include <algorithm>

namespace exeunt::watch::agent {

namespace {

// Launchers deal ranks out in blocks or in turn, so a node's ranks are usually one run.
std::vector<RankRun> as_runs(std::span<const int> ranks) {
    std::vector<RankRun> runs;
    for (const int rank : ranks) {
        RankRun *last = runs.empty() ? nullptr : &runs.back();
        if (last != nullptr && last->count == 1) last->step = rank - last->first;
        if (last != nullptr && rank == last->first + last->count * last->step)
            last->count++;
        else
            runs.push_back({.first = rank});
    }
    return runs;
}

} // namespace

std::optional<std::vector<NodeRanks>> introduce(Bootstrap &bootstrap, Channel &channel,
                                                std::span<const int> ranks) {
    const Bootstrap::Layout layout = bootstrap.layout();
    const Tree tree{layout.nodes};
    const Contact own{layout.node, channel.address()};
    const NodeRanks own_entry{layout.node, as_runs(ranks)};
    // A node of another release must not keep this one from the exchanges that others wait for.
    bool understood = true;
    const auto exchange = [&](int node, const Introduction &ours) {
        const auto theirs = decode<Introduction>(bootstrap.exchange(node, encode(ours)));
        understood &= theirs.has_value();
        return theirs.value_or(Introduction{});
    };
    const auto result = [&](std::vector<NodeRanks> all) {
        return understood ? std::optional(std::move(all)) : std::nullopt;
    };
    const auto meet = [&](const Introduction &theirs) {
        for (const Contact &contact : theirs.contacts) channel.add_contact(contact);
    };

    // Upwards, from the leaves: each node brings its children's addresses and its subtree's ranks.
    Introduction upwards{{own}, {own_entry}};
    for (const int child : tree.children(layout.node)) {
        Introduction ours{{own}};
        if (child == deputy_node) ours.node_ranks = {own_entry};
        Introduction theirs = exchange(child, ours);
        meet(theirs);
        if (!theirs.contacts.empty()) upwards.contacts.push_back(theirs.contacts.front());
        std::ranges::move(theirs.node_ranks, std::back_inserter(upwards.node_ranks));
    }
    if (layout.node == root_node) return result(upwards.node_ranks);
    const Introduction parent = exchange(tree.parent(layout.node), upwards);
    meet(parent);

    // Downwards: each node passes on its parent's address.
    if (layout.node != deputy_node) meet(exchange(tree.parent(layout.node), {}));
    for (const int child : tree.children(layout.node)) exchange(child, {parent.contacts});

    if (layout.node != deputy_node) return result({});
    std::ranges::copy(parent.node_ranks, std::back_inserter(upwards.node_ranks));
    return result(upwards.node_ranks);
}

} // namespace exeunt::watch::agent
