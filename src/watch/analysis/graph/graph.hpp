// Who waits for whom, as an AND/OR graph. Nodes 0 to ranks - 1 are the ranks. The others combine
// ranks, and are shared: a collective is one node, however many wait in it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace exeunt::watch::analysis {

using Node = std::uint32_t;

// For each rank, the one node that it waits for. Proof, stall and blame each have their own edges
// over the same graph.
using Edges = std::vector<Node>;

// One flag for each rank or node. They are bytes, since std::vector<bool> is slow.
using Flags = std::vector<std::uint8_t>;

// The ranks whose flag is set, in ascending order.
std::vector<int> ranks_in(const Flags &flags);

class Graph {
public:
    enum class Rule : std::uint8_t {
        strict,  // an all_of node needs every child to hold, and an any_of node needs one
        any_edge // a node holds if any child does
    };

    explicit Graph(std::size_t ranks);

    [[nodiscard]] Node always() const { return ranks_; }
    [[nodiscard]] Node never() const { return ranks_ + 1; }
    [[nodiscard]] bool is_rank(Node node) const { return node < ranks_; }
    [[nodiscard]] std::size_t size() const { return ranks_ + junctions_.size(); }

    Node all_of(std::span<const Node> nodes);
    Node any_of(std::span<const Node> nodes);
    // A node that never holds. It keeps its children so that a report can name them.
    Node never_for(std::span<const Node> nodes);

    // The node must not be a rank.
    [[nodiscard]] std::span<const Node> children(Node node) const;

    // Starts from always(), and marks each node whose children allow it until nothing changes.
    // A rank's node holds if the node at its edge does, which means that the rank can move.
    [[nodiscard]] Flags solve(const Edges &edges, Rule rule) const;

private:
    struct Junction {
        std::uint32_t first = 0;
        std::uint32_t count = 0;
        std::uint32_t required = 0;
    };

    Node combine(std::span<const Node> nodes, Node neutral, Node decisive);
    Node close_junction(std::size_t first, std::size_t required);

    Node ranks_;
    std::vector<Junction> junctions_;
    std::vector<Node> children_;
};

} // namespace exeunt::watch::analysis
