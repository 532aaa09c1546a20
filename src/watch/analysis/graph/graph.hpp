// Who waits for whom, as an AND/OR graph. Nodes 0 to ranks - 1 are the ranks. The others combine
// ranks, and are shared: a collective is one node, however many wait in it, and so is "both of my
// neighbours".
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

// The ranks whose flag is 1, in ascending order.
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

    // A node that is to each rank what `node` is to `rank`: its children are distances from the
    // rank whose edge it is. `node` may name only ranks, and the result can only be an edge.
    Node relative_to(Node rank, Node node);
    [[nodiscard]] bool is_relative(Node node) const {
        return !is_rank(node) && junctions_[node - ranks_].is_relative;
    }

    // The node must not be a rank.
    [[nodiscard]] std::span<const Node> children(Node node) const {
        const Junction &junction = junctions_[node - ranks_];
        return {children_.data() + junction.first, junction.count};
    }

    // Given the flags of the ranks, sets those of all other nodes. A relative one gets 0.
    void evaluate(Flags &holds, Rule rule) const;

    // Starts from always(), and marks each node whose children allow it until nothing changes.
    // A rank's node holds if the node at its edge does, which means that the rank can move.
    [[nodiscard]] Flags solve(const Edges &edges, Rule rule) const;

private:
    struct Junction {
        std::uint32_t first = 0;
        std::uint32_t count = 0;
        std::uint32_t required = 0;
        bool is_relative = false;
    };

    [[nodiscard]] std::uint32_t required_by(Node node, Rule rule) const;
    [[nodiscard]] bool is_met(Node node, Node origin, const Flags &holds, Rule rule) const;
    [[nodiscard]] Flags propagate(const Edges &edges, Rule rule) const;

    Node combine(std::span<const Node> nodes, Node neutral, Node decisive);
    Node close_junction(std::size_t first, std::size_t required);

    Node ranks_;
    std::vector<Junction> junctions_;
    std::vector<Node> children_;
};

} // namespace exeunt::watch::analysis
