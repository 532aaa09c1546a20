// Which ranks of a run must have the same standing as the one before them. A rule that reads more
// of a rank than its common state and those of its peers has to be named here.
#include "watch/analysis/graph/graph_builder.hpp"

#include <algorithm>

namespace exeunt::watch::analysis {

Stretch WaitForGraphBuilder::stretch_from(int rank) {
    const AlikeRanks &run = snapshot_.run_of(rank);
    const Stretch alone = {rank, rank + 1};
    if (run.end() == alone.end || run.common.waits.size() != 1 || !dead_.empty()) return alone;
    const std::vector<Dependency> &dependencies = run.common.waits[0].dependencies;
    if (std::ranges::count(dependencies, DependencyKind::collective, &Dependency::kind) ==
        std::ssize(dependencies))
        return {rank, run.end()};

    int end = run.end();
    std::vector<std::pair<Dependency, bool>> sends; // and whether each may be buffered
    for (const Dependency &common : dependencies) {
        const Dependency own = snapshot_.own(rank, common);
        if (!has_shifting_peer(own) || !is_rank(own.peer)) return alone;
        end = std::min(end, rank + (snapshot_.run_of(own.peer).end() - own.peer));
        if (own.kind == DependencyKind::send) sends.emplace_back(own, may_be_buffered(rank, own));
    }
    for (int next = alone.end; next < end && !sends.empty(); ++next) {
        for (auto &[send, buffered] : sends) {
            ++send.peer;
            if (may_be_buffered(next, send) != buffered) end = next;
        }
    }
    return {rank, end, end > alone.end};
}

void WaitForGraphBuilder::begin_stretch(int rank) {
    const std::size_t mismatched = mismatched_.size();
    standing_ = of_waits(rank);
    // Those are listed rank by rank.
    stretches_.push_back(mismatched_.size() > mismatched ? Stretch{rank, rank + 1}
                                                         : stretch_from(rank));
    if (!stretches_.back().is_relative) return;
    for (Node *node : {&standing_.proof, &standing_.awaited, &standing_.excuse})
        *node = graph_.relative_to(rank, *node);
}

} // namespace exeunt::watch::analysis
