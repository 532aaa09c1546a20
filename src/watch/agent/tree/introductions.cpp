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

Introduction exchange(Bootstrap &bootstrap, int node, const Introduction &ours) {
    return decode<Introduction>(bootstrap.exchange(node, encode(ours))).value_or(Introduction{});
}

} // namespace

std::vector<NodeRanks> introduce(Bootstrap &bootstrap, Channel &channel,
                                 std::span<const int> ranks) {
    const Bootstrap::Layout layout = bootstrap.layout();
    const Tree tree{layout.nodes};
    const Contact own{layout.node, channel.address()};
    const NodeRanks own_entry{layout.node, as_runs(ranks)};
    const auto meet = [&](const Introduction &theirs) {
        for (const Contact &contact : theirs.contacts) channel.add_contact(contact);
    };

    // Upwards, from the leaves: each node brings its children's addresses and its subtree's rolls.
    Introduction upwards{{own}, {own_entry}};
    for (const int child : tree.children(layout.node)) {
        Introduction ours{{own}};
        if (child == deputy_node) ours.node_ranks = {own_entry};
        Introduction theirs = exchange(bootstrap, child, ours);
        meet(theirs);
        if (!theirs.contacts.empty()) upwards.contacts.push_back(theirs.contacts.front());
        std::ranges::move(theirs.node_ranks, std::back_inserter(upwards.node_ranks));
    }
    if (layout.node == root_node) return upwards.node_ranks;
    const Introduction parent = exchange(bootstrap, tree.parent(layout.node), upwards);
    meet(parent);

    // Downwards: each node passes on its parent's address.
    if (layout.node != deputy_node) meet(exchange(bootstrap, tree.parent(layout.node), {}));
    for (const int child : tree.children(layout.node))
        exchange(bootstrap, child, {parent.contacts});

    if (layout.node != deputy_node) return {};
    std::ranges::copy(parent.node_ranks, std::back_inserter(upwards.node_ranks));
    return upwards.node_ranks;
}

} // namespace exeunt::watch::agent
