#include "watch/analysis/blame.hpp"

#include <algorithm>
#include <limits>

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
void drop_majority(const Snapshot &snapshot, std::vector<Node> &ranks) {
    if (ranks.size() < 3) return;
    Collective leader = no_collective;
    std::size_t lead = 0;
    for (const Node rank : ranks) { // Boyer and Moore's vote
        const Collective collective = collective_of(snapshot.ranks[rank]);
        if (lead == 0) leader = collective;
        lead = collective == leader ? lead + 1 : lead - 1;
    }
    if (leader == no_collective) return;
    const auto follows = [&](Node rank) { return collective_of(snapshot.ranks[rank]) == leader; };
    const auto crowd = static_cast<std::size_t>(std::ranges::count_if(ranks, follows));
    if (crowd * 2 > ranks.size() && crowd < ranks.size()) std::erase_if(ranks, follows);
}

// Tarjan's strongly connected components, with a stack of its own since a chain may be long.
class Search {
public:
    Search(const Snapshot &snapshot, const Graph &graph, const Edges &awaited, Flags &stuck)
        : snapshot_(snapshot), graph_(graph), awaited_(awaited), stuck_(stuck), low_(graph.size()),
          leads_to_rank_(graph.size()), guilty_(stuck.size()) {}

    void run_from(Node start) {
        if (low_[start] == unseen) enter(start);
        while (!path_.empty()) {
            Visit &visit = path_.back();
            const std::span<const Node> next = children(visit.node);
            if (visit.child == next.size()) {
                leave();
            } else if (const Node child = next[visit.child]; !matters(child)) {
                ++visit.child;
            } else if (low_[child] == unseen) {
                enter(child);
            } else {
                ++visit.child;
                low_[visit.node] = std::min(low_[visit.node], low_[child]);
                if (low_[child] == done) leads_to_rank_[visit.node] |= leads_to_rank_[child];
            }
        }
    }

    [[nodiscard]] const Flags &guilty() const { return guilty_; }

private:
    static constexpr std::uint32_t unseen = 0;
    static constexpr std::uint32_t done = std::numeric_limits<std::uint32_t>::max();

    struct Visit {
        Node node;
        std::uint32_t height; // of `open_`, with this node on top
        std::uint32_t child;
    };

    [[nodiscard]] std::span<const Node> children(Node node) const {
        return graph_.is_rank(node) ? std::span(&awaited_[node], 1) : graph_.children(node);
    }

    [[nodiscard]] bool matters(Node node) const {
        return !graph_.is_rank(node) || stuck_[node] != 0 || snapshot_.ranks[node].dormant ||
               snapshot_.ranks[node].run_state == RunState::exited;
    }

    void enter(Node node) {
        if (graph_.is_rank(node)) stuck_[node] = 1;
        open_.push_back(node);
        low_[node] = static_cast<std::uint32_t>(open_.size());
        path_.push_back({node, low_[node], 0});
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
            if (graph_.is_rank(node)) ranks_.push_back(node);
        }
        for (const Node node : component) {
            low_[node] = done;
            leads_to_rank_[node] = leads_on || !ranks_.empty() ? 1 : 0;
        }
        open_.resize(visit.height - 1);
        if (leads_on) return;
        drop_majority(snapshot_, ranks_);
        for (const Node rank : ranks_) guilty_[rank] = 1;
    }

    const Snapshot &snapshot_;
    const Graph &graph_;
    const Edges &awaited_;
    Flags &stuck_;
    std::vector<std::uint32_t> low_;
    Flags leads_to_rank_;
    Flags guilty_;
    std::vector<Visit> path_;
    std::vector<Node> open_;
    std::vector<Node> ranks_; // scratch
};

} // namespace

std::vector<int> find_culprits(const Snapshot &snapshot, const Graph &graph, const Edges &awaited,
                               Flags &stuck) {
    Search search(snapshot, graph, awaited, stuck);
    for (Node rank = 0; rank < stuck.size(); ++rank) {
        if (stuck[rank] != 0) search.run_from(rank);
    }
    return ranks_in(search.guilty());
}

} // namespace exeunt::watch::analysis
