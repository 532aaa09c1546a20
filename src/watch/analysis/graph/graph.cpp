#include "watch/analysis/graph/graph.hpp"

#include "watch/analysis/buckets.hpp"

#include <algorithm>
#include <utility>

namespace exeunt::watch::analysis {

std::vector<int> ranks_in(const Flags &flags) {
    std::vector<int> ranks;
    for (auto next = flags.begin(); (next = std::find(next, flags.end(), 1)) != flags.end();) {
        const auto first = std::exchange(next, std::find(next, flags.end(), 0));
        ranks.resize(ranks.size() + (next - first));
        std::iota(ranks.end() - (next - first), ranks.end(),
                  static_cast<int>(first - flags.begin()));
    }
    return ranks;
}

Graph::Graph(std::size_t ranks)
    : ranks_(static_cast<Node>(ranks)), junctions_{Junction{0, 0, 0}, Junction{0, 0, 1}} {}

Node Graph::all_of(std::span<const Node> nodes) {
    return combine(nodes, always(), never());
}

Node Graph::any_of(std::span<const Node> nodes) {
    return combine(nodes, never(), always());
}

Node Graph::never_for(std::span<const Node> nodes) {
    const std::size_t first = children_.size();
    children_.insert(children_.end(), nodes.begin(), nodes.end());
    return close_junction(first, nodes.size() + 1);
}

Node Graph::combine(std::span<const Node> nodes, Node neutral, Node decisive) {
    if (nodes.size() == 1) return nodes[0];
    if (std::ranges::find(nodes, decisive) != nodes.end()) return decisive;
    const std::size_t first = children_.size();
    for (const Node node : nodes) {
        const bool repeated = children_.size() > first && children_.back() == node;
        if (node != neutral && !repeated) children_.push_back(node);
    }
    const std::size_t count = children_.size() - first;
    if (count > 1) return close_junction(first, neutral == always() ? count : 1);
    const Node only = count == 1 ? children_.back() : neutral;
    children_.resize(first);
    return only;
}

Node Graph::close_junction(std::size_t first, std::size_t required) {
    junctions_.push_back({static_cast<std::uint32_t>(first),
                          static_cast<std::uint32_t>(children_.size() - first),
                          static_cast<std::uint32_t>(required)});
    return static_cast<Node>(size() - 1);
}

Node Graph::relative_to(Node rank, Node node) {
    if (node == always() || node == never()) return node;
    const std::size_t first = children_.size();
    if (is_rank(node)) children_.push_back(node - rank);
    for (std::size_t index = 0; !is_rank(node) && index < children(node).size(); ++index) {
        children_.push_back(children(node)[index] - rank);
    }
    const Node relative =
        close_junction(first, is_rank(node) ? 1 : required_by(node, Rule::strict));
    junctions_.back().is_relative = true;
    return relative;
}

inline std::uint32_t Graph::required_by(Node node, Rule rule) const {
    return rule == Rule::strict || node == always() ? junctions_[node - ranks_].required : 1;
}

inline bool Graph::is_met(Node node, Node origin, const Flags &holds, Rule rule) const {
    std::uint32_t met = 0;
    for (const Node child : children(node)) met += holds[origin + child];
    return met >= required_by(node, rule);
}

// A node is made after its children.
void Graph::evaluate(Flags &holds, Rule rule) const {
    holds.resize(size());
    for (Node node = ranks_; node < size(); ++node) {
        holds[node] = !is_relative(node) && is_met(node, 0, holds, rule) ? 1 : 0;
    }
}

// A deadlock of all ranks takes one sweep, and a wait for a straggler three. A sweep reads the
// graph in order and allocates nothing, but only `propagate` is linear on a chain.
Flags Graph::solve(const Edges &edges, Rule rule) const {
    constexpr int most_sweeps = 3;
    Flags holds;
    for (int sweep = 0; sweep < most_sweeps; ++sweep) {
        evaluate(holds, rule);
        bool changed = false;
        for (Node rank = 0; rank < ranks_; ++rank) {
            const Node edge = edges[rank];
            const bool any_holds = changed || sweep > 0;
            if (holds[rank] != 0 ||
                (any_holds && is_relative(edge) ? !is_met(edge, rank, holds, rule)
                                                : holds[edge] == 0))
                continue;
            holds[rank] = 1;
            changed = true;
        }
        if (!changed) return holds;
    }
    return propagate(edges, rule);
}

Flags Graph::propagate(const Edges &edges, Rule rule) const {
    std::vector<std::uint32_t> lacking(size(), 1);
    const Buckets<Node> parents(size(), [&](auto add) {
        const auto add_children = [&](Node parent, Node junction, Node origin) {
            lacking[parent] = required_by(junction, rule);
            for (const Node child : children(junction)) add(origin + child, parent);
        };
        for (Node rank = 0; rank < ranks_; ++rank) {
            if (is_relative(edges[rank]))
                add_children(rank, edges[rank], rank);
            else
                add(edges[rank], rank);
        }
        for (Node node = ranks_; node < size(); ++node) {
            if (!is_relative(node)) add_children(node, node, 0);
        }
    });

    Flags holds(size());
    holds[always()] = 1;
    for (std::vector<Node> fresh = {always()}; !fresh.empty();) {
        const Node node = fresh.back();
        fresh.pop_back();
        for (const Node parent : parents[node]) {
            if (holds[parent] != 0 || --lacking[parent] != 0) continue;
            holds[parent] = 1;
            fresh.push_back(parent);
        }
    }
    return holds;
}

} // namespace exeunt::watch::analysis
