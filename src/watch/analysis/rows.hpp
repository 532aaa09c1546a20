// Rows of consecutive stuck ranks that each wait for both neighbours, as in a halo exchange. A row
// lies in one cycle, so a search can take its first rank for all of it.
#pragma once

#include "watch/analysis/graph/graph.hpp"

#include <map>

namespace exeunt::watch::analysis {

class Rows {
public:
    struct Row {
        Node first = 0;
        Node end = 0;
        std::vector<Node> awaited = {}; // by any of its ranks, with one rank for each row
    };

    Rows(const Graph &graph, const Edges &awaited, const Flags &stuck);

    // Null if the rank is in none.
    [[nodiscard]] const Row *of(Node rank) const {
        return in_row_[rank] != 0 ? &by_end_.upper_bound(rank)->second : nullptr;
    }

private:
    Flags in_row_;
    std::map<Node, Row> by_end_;
};

} // namespace exeunt::watch::analysis
