#include "watch/analysis/rows.hpp"

#include <algorithm>

namespace exeunt::watch::analysis {
namespace {

bool has_both_neighbours(const Graph &graph, Node node) {
    const auto has = [&](int distance) {
        return std::ranges::count(graph.children(node), static_cast<Node>(distance)) > 0;
    };
    return graph.is_relative(node) && has(-1) && has(1);
}

} // namespace

Rows::Rows(const Graph &graph, const Edges &awaited, const Flags &stuck) : in_row_(stuck.size()) {
    for (Node first = 0, end = 0; first < stuck.size(); first = end) {
        while (end < stuck.size() && awaited[end] == awaited[first] && stuck[end] == stuck[first])
            ++end;
        if (stuck[first] == 0 || !has_both_neighbours(graph, awaited[first])) continue;
        std::fill(in_row_.begin() + first, in_row_.begin() + end, 1);
        by_end_.emplace(end, Row{first, end});
    }
    for (auto &[end, row] : by_end_) {
        for (const Node distance : graph.children(awaited[row.first])) {
            for (Node rank = row.first + distance; rank < end + distance;) {
                const Row *other = of(rank);
                row.awaited.push_back(other != nullptr ? other->first : rank);
                rank = other != nullptr ? other->end : rank + 1;
            }
        }
    }
}

} // namespace exeunt::watch::analysis
