#include "watch/analysis/blame.hpp"

#include "watch/analysis/rows.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

namespace exeunt::watch::analysis {
namespace {

using Collective = std::pair<ObjectId, std::uint64_t>;

constexpr Collective no_collective = {no_object, 0};

Collective collective_of(const RankState &rank) {
    for (const Wait &wait : rank.waits) {
        for (const Dependency &dependency : wait.dependencies) {
            if (dependency.kind == DependencyKind::collective)
                return {dependency.object, dependency.ordinal};
        }
    }
    return no_collective;
}

// Where most of a cycle waits in one collective, it is the others that went astray.
void drop_majority(const Snapshot &snapshot, const std::vector<Collective> &by_run,
                   std::vector<Node> &ranks) {
    const auto collective_at = [&](Node rank) {
        return by_run[snapshot.run_index(static_cast<int>(rank))];
    };
    if (ranks.size() < 3 || by_run.empty()) return;
    Collective leader = no_collective;
    std::size_t lead = 0;
    for (const Node rank : ranks) { // Boyer and Moore's vote
        const Collective collective = collective_at(rank);
        if (lead == 0) leader = collective;
        lead = collective == leader ? lead + 1 : lead - 1;
    }
    if (leader == no_collective) return;
    const auto follows = [&](Node rank) { return collective_at(rank) == leader; };
    const auto crowd = static_cast<std::size_t>(std::ranges::count_if(ranks, follows));
    if (crowd * 2 > ranks.size() && crowd < ranks.size()) std::erase_if(ranks, follows);
}

// Tarjan's strongly connected components, with a stack of its own since a chain may be long.
class Search {
public:
    Search(const Snapshot &snapshot, const Graph &graph, const Edges &awaited, Flags &stuck)
        : snapshot_(snapshot), graph_(graph), awaited_(awaited), stuck_(stuck),
          rows_(graph, awaited, stuck), low_(graph.size()), leads_to_rank_(graph.size()),
          guilty_(stuck.size()) {
        for (const RankState &state : snapshot.commons())
            collectives_.push_back(collective_of(state));
        if (std::ranges::count(collectives_, no_collective) == std::ssize(collectives_))
            collectives_.clear();
        path_.reserve(graph.size());
        open_.reserve(graph.size());
        ranks_.reserve(stuck.size());
    }

    void run() {
        for (Node rank = 0; rank < stuck_.size();) {
            if (stuck_[rank] != 0) run_from(rank);
            const Rows::Row *row = rows_.of(rank);
            rank = row != nullptr ? row->end : rank + 1;
        }
    }

    [[nodiscard]] const Flags &guilty() const { return guilty_; }

private:
    static constexpr Node no_child = std::numeric_limits<Node>::max();
    static constexpr std::uint32_t unseen = 0;
    static constexpr std::uint32_t done = std::numeric_limits<std::uint32_t>::max();

    struct Visit {
        Node node;
        std::uint32_t height; // of `open_`, with this node on top
        std::uint32_t child;
    };

    void run_from(Node start) {
        if (low_[start] == unseen) enter(start);
        while (!path_.empty()) {
            if (const Node child = next_unseen_child(path_.back()); child != no_child)
                enter(child);
            else
                leave();
        }
    }

    // And the rank that they are relative to.
    [[nodiscard]] std::pair<std::span<const Node>, Node> children(Node node) const {
        if (!graph_.is_rank(node)) return {graph_.children(node), 0};
        if (const Rows::Row *row = rows_.of(node))
            return {node == row->first ? std::span(row->awaited) : std::span(&row->first, 1), 0};
        if (graph_.is_relative(awaited_[node])) return {graph_.children(awaited_[node]), node};
        return {std::span(&awaited_[node], 1), 0};
    }

    [[nodiscard]] bool matters(Node node) const {
        if (!graph_.is_rank(node) || stuck_[node] != 0) return true;
        const RankState &state = snapshot_.common(static_cast<int>(node));
        return state.dormant || state.run_state == RunState::exited;
    }

    // Takes account of the children before it.
    Node next_unseen_child(Visit &visit) {
        const Node node = visit.node;
        const auto [all, origin] = children(node);
        std::uint32_t lowest = low_[node];
        Node found = no_child;
        std::uint32_t index = visit.child;
        for (; index < all.size(); ++index) {
            const Node child = origin + all[index];
            const std::uint32_t low = low_[child];
            if (low == done) {
                leads_to_rank_[node] |= leads_to_rank_[child];
            } else if (low != unseen) {
                lowest = std::min(lowest, low);
            } else if (matters(child)) {
                found = child;
                break;
            }
        }
        visit.child = index;
        low_[node] = lowest;
        return found;
    }

    void enter(Node node) {
        if (graph_.is_rank(node)) stuck_[node] = 1;
        open_.push_back(node);
        low_[node] = static_cast<std::uint32_t>(open_.size());
        path_.push_back({node, low_[node], 0});
    }

    void add_ranks_of(Node rank) {
        const Rows::Row *row = rows_.of(rank);
        if (row == nullptr) return ranks_.push_back(rank);
        if (rank != row->first) return;
        ranks_.resize(ranks_.size() + (row->end - rank));
        std::iota(ranks_.end() - (row->end - rank), ranks_.end(), rank);
    }

    void leave() {
        const Visit visit = path_.back();
        path_.pop_back();
        if (low_[visit.node] != visit.height) return;

        const auto component = std::span(open_).subspan(visit.height - 1);
        ranks_.clear();
        bool leads_on = false;
        for (const Node node : component) {
            leads_on = leads_on || leads_to_rank_[node] != 0;
            if (graph_.is_rank(node)) add_ranks_of(node);
        }
        for (const Node node : component) {
            low_[node] = done;
            leads_to_rank_[node] = leads_on || !ranks_.empty() ? 1 : 0;
        }
        open_.resize(visit.height - 1);
        if (leads_on) return;
        drop_majority(snapshot_, collectives_, ranks_);
        for (const Node rank : ranks_) guilty_[rank] = 1;
    }

    const Snapshot &snapshot_;
    const Graph &graph_;
    const Edges &awaited_;
    Flags &stuck_;
    Rows rows_;
    std::vector<std::uint32_t> low_;
    Flags leads_to_rank_;
    Flags guilty_;
    std::vector<Collective> collectives_; // by run; empty if no rank waits in one
    std::vector<Visit> path_;
    std::vector<Node> open_;
    std::vector<Node> ranks_; // scratch
};

} // namespace

[[gnu::flatten]] std::vector<int> find_culprits(const Snapshot &snapshot, const Graph &graph,
                                                const Edges &awaited, Flags &stuck) {
    Search search(snapshot, graph, awaited, stuck);
    search.run();
    return ranks_in(search.guilty());
}

} // namespace exeunt::watch::analysis
