// The shape of the agents' tree. Node 0 is the root. Its only child is node 1, the deputy, which
// therefore can speak for the whole job if the root is lost. Below that the tree is k-ary.
#pragma once

#include <vector>

namespace exeunt::watch::agent {

constexpr int root_node = 0;
constexpr int deputy_node = 1;
constexpr int no_node = -1;

struct Tree {
    int nodes = 1;
    int fan_out = 16;

    [[nodiscard]] int parent(int node) const {
        return node <= deputy_node ? node - 1 : (node - 2) / fan_out + 1;
    }

    [[nodiscard]] std::vector<int> children(int node) const {
        const long first = first_child(node);
        const long end = first + (node == root_node ? 1 : fan_out);
        std::vector<int> found;
        for (long child = first; child < end && child < nodes; child++)
            found.push_back(static_cast<int>(child));
        return found;
    }

    // Levels below the node.
    [[nodiscard]] int height(int node) const {
        int levels = 0;
        for (long below = first_child(node); below < nodes; below = first_child(below)) levels++;
        return levels;
    }

    // Whether `lower` is a child or a grandchild of `upper`. Only such pairs talk.
    [[nodiscard]] bool oversees(int upper, int lower) const {
        if (upper < 0 || lower <= upper || lower >= nodes) return false;
        return parent(lower) == upper || parent(parent(lower)) == upper;
    }

private:
    [[nodiscard]] long first_child(long node) const {
        return node == root_node ? deputy_node : (node - 1) * fan_out + 2;
    }
};

} // namespace exeunt::watch::agent
