// The ranks that stand in the way of a window lock.
#pragma once

#include "watch/analysis/graph/graph.hpp"
#include "watch/schema/snapshot.hpp"

#include <tuple>

namespace exeunt::watch::analysis {

class Locks {
public:
    Locks(const Snapshot &snapshot, Graph &graph) : snapshot_(snapshot), graph_(graph) {}

    // All other ranks with a conflicting lock; Graph::always() if there is none.
    Node holders(int rank, const Dependency &lock, bool granted_only);

private:
    using Group = std::tuple<ObjectId, int, bool, bool>; // window, target, exclusive, granted

    // With these, "all of the group but one" is two nodes, whichever one it is.
    struct Holder {
        Group group;
        int rank = 0;
        Node up_to_here = 0;
        Node from_here = 0;
    };

    void build();
    [[nodiscard]] std::pair<Node, Node> others(const Group &group, int rank) const;

    const Snapshot &snapshot_;
    Graph &graph_;
    std::vector<Holder> holders_; // by group, then rank
    bool built_ = false;
};

} // namespace exeunt::watch::analysis
