#include "watch/agent/tree/introductions.hpp"

#include "util/job.hpp"
#include "watch/agent/tree/tree.hpp"

#include <algorithm>
#include <system_error>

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

std::unique_ptr<Liveness> connect_sole_ranks(Bootstrap &bootstrap, const Token &token,
                                             const std::string &devices) {
    const Bootstrap::Layout layout = bootstrap.layout();
    const Tree tree{layout.nodes};
    const auto overseer_of = [&](int node) {
        return node == root_node ? deputy_node : tree.parent(node);
    };
    std::vector<int> neighbours = tree.children(layout.node);
    if (layout.node != root_node) neighbours.push_back(tree.parent(layout.node));

    // An engine that tolerates faults tells the program of a death, so the watch need not know.
    const bool is_sole = layout.local_ranks == 1 && !job().ranks_may_fail;
    std::size_t overseen = 0;
    std::erase_if(neighbours, [&](int node) {
        const bool connects = is_sole && overseer_of(layout.node) == node;
        const bool is_overseen = bootstrap.exchange(node, connects ? "+" : "-") == "+";
        overseen += is_overseen ? 1 : 0;
        return !connects && !is_overseen;
    });
    if (neighbours.empty()) return nullptr;

    std::unique_ptr<Liveness> liveness;
    try {
        liveness = std::make_unique<Liveness>(token, devices, overseen);
    } catch (const std::system_error &) { // NOLINT(bugprone-empty-catch): the others still wait
    }
    const std::string own = encode(liveness ? liveness->endpoints() : std::vector<Endpoint>());
    for (const int node : neighbours) {
        const auto theirs = decode<std::vector<Endpoint>>(bootstrap.exchange(node, own));
        if (liveness && theirs && is_sole && node == overseer_of(layout.node))
            liveness->connect(*theirs, {layout.node, layout.rank});
    }
    return liveness;
}

} // namespace exeunt::watch::agent
