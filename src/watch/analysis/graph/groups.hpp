// The shared nodes for the members of an object, each made on first use.
#pragma once

#include "watch/analysis/graph/graph.hpp"
#include "watch/analysis/objects.hpp"

#include <array>
#include <optional>

namespace exeunt::watch::analysis {

class Groups {
public:
    Groups(const Objects &objects, Graph &graph);

    // Any listed member of that side, or of either with side 0.
    Node any_member(const Object &object, std::uint8_t side = 0);

    // The node for all listed members that have not entered that collective, if there are any.
    // A member's free counts as entering it only if the waiter is in a free too.
    std::optional<Node> missing(const Object &object, std::uint64_t ordinal, bool freeing);

    static std::uint64_t entered(const ObjectState &member, bool freeing);

private:
    // The node for the members that have entered at most `entered` collectives. It has the level
    // below as a child, so ranks in many different collectives still cost one edge for each member.
    struct Level {
        std::uint64_t entered = 0;
        Node node = 0;
    };

    struct Ladder {
        std::uint32_t first = 0;
        std::uint32_t count = 0;
        bool built = false;
    };

    struct Nodes {
        std::array<std::optional<Node>, 3> by_side;
        std::array<Ladder, 2> by_freeing;
    };

    Ladder build_ladder(const Object &object, bool freeing);

    const Objects &objects_;
    Graph &graph_;
    std::vector<Nodes> nodes_; // by object
    std::vector<Level> levels_;
    std::vector<Members> behind_; // scratch
    std::vector<Node> children_;  // scratch
};

} // namespace exeunt::watch::analysis
