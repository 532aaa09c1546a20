#include "watch/analysis/graph/graph.hpp"

#include "watch/analysis/buckets.hpp"

#include <algorithm>

namespace exeunt::watch::analysis {

std::vector<int> ranks_in(const Flags &flags) {
    std::vector<int> ranks;
    ranks.reserve(flags.size() - std::ranges::count(flags, 0));
    for (std::size_t rank = 0; rank < flags.size(); ++rank) {
        if (flags[rank] != 0) ranks.push_back(static_cast<int>(rank));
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

std::span<const Node> Graph::children(Node node) const {
    const Junction &junction = junctions_[node - ranks_];
    return std::span(children_).subspan(junction.first, junction.count);
}

Flags Graph::solve(const Edges &edges, Rule rule) const {
    const Buckets<Node> parents(size(), [&](auto add) {
        for (Node rank = 0; rank < ranks_; ++rank) add(edges[rank], rank);
        for (Node node = ranks_; node < size(); ++node) {
            for (const Node child : children(node)) add(child, node);
        }
    });
    std::vector<std::uint32_t> lacking(size(), 1);
    if (rule == Rule::strict) {
        std::ranges::transform(junctions_, lacking.begin() + ranks_, &Junction::required);
    }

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
