// Who waits for whom, as an AND/OR graph. Nodes 0 to ranks - 1 are the ranks. The others combine
// ranks, and are shared: a collective is one node, however many wait in it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace exeunt::watch::analysis {

using Node = std::uint32_t;

// By rank: the one node that it waits for. Several such views share a graph.
using Edges = std::vector<Node>;

// By rank or by node. Bytes, since std::vector<bool> is slow.
using Flags = std::vector<std::uint8_t>;

// Ascending.
std::vector<int> ranks_in(const Flags &flags);

class Graph {
public:
    enum class Rule : std::uint8_t {
        strict,  // a node holds as it was defined to
        any_edge // a node holds if any child does
    };

    explicit Graph(std::size_t ranks);

    [[nodiscard]] Node always() const { return ranks_; }
    [[nodiscard]] Node never() const { return ranks_ + 1; }
    [[nodiscard]] bool is_rank(Node node) const { return node < ranks_; }
    [[nodiscard]] std::size_t size() const { return ranks_ + junctions_.size(); }

    Node all_of(std::span<const Node> nodes);
    Node any_of(std::span<const Node> nodes);
    Node never_for(std::span<const Node> nodes); // it never holds, and they are why

    // Of a node that is not a rank.
    [[nodiscard]] std::span<const Node> children(Node node) const;

    // The nodes that hold in the least fixed point.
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
